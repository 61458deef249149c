package cells

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Order is that of day, month and year in a date such as 01/02/2024. It is empty if it is not known.
type Order string

// Orders lists the orders.
var Orders = []Order{"dmy", "mdy", "ymd"}

// Why a text is not read as a date. Each goes on a sentence that begins with the text.
var (
	ErrNotDate     = errors.New("is not a date")
	ErrOpenOrder   = errors.New("may have its day or its month first")
	ErrOpenCentury = errors.New("does not tell its century")
	ErrLoneMonth   = errors.New("may be a month of some year, or a day without its year")
	ErrZoneName    = errors.New("names a zone whose offset is not known")
	ErrOnlyClock   = errors.New("is only a time of day")
)

// UsualCentury is the first of the hundred years that two digits stand for, unless a column has its own.
const UsualCentury = 1969

// Stamp is a date, a time of day or both, as a cell spells them.
type Stamp struct {
	Day   time.Time     // midnight in UTC; in the year 0 for a time of day alone, and zero for a missing date
	Clock time.Duration // up to 24 hours

	ShortYear bool // the year has two digits, and is taken to be in the UsualCentury
	LoneMonth bool // and no day stands beside it, as in Jan-18
	Ordered   bool // the date is of a form that is read by an Order

	HasOffset bool
	Offset    int    // seconds east of UTC
	ZoneName  string // if the cell has a name, and no offset
}

// InCentury moves a year of two digits into the hundred years from first.
func (s Stamp) InCentury(first int) Stamp {
	if s.ShortYear {
		s.Day = s.Day.AddDate(first+(s.Day.Year()%100+100-first%100)%100-s.Day.Year(), 0, 0)
	}
	return s
}

// Scan reads a cell. Without an order, a date must have only one reading.
func Scan(cell string, order Order) (Stamp, error) {
	const longest = 200
	switch {
	case strings.EqualFold(cell, "infinity"): // PostgreSQL's open ends
		return Stamp{Day: time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)}, nil
	case strings.EqualFold(cell, "-infinity"):
		return Stamp{}, nil
	case len(cell) > longest || !strings.ContainsAny(cell, "0123456789") || IsNumber(cell):
		return Stamp{}, ErrNotDate
	}
	var s Stamp
	date := piecesOf(cell)
	if at := clockStart(date); at >= 0 {
		year, ok := s.scanClock(date[at:])
		if _, known := OffsetOf(s.ZoneName); !ok || at == 0 && s.ZoneName != "" && !known { // such as "12:30 lunch"
			return Stamp{}, ErrNotDate
		}
		for date = date[:at]; len(date) > 0 && date[len(date)-1].is(" ", ",", ":", "_", "t", "at"); {
			date = date[:len(date)-1]
		}
		if date = slices.Concat(date, year); len(date) == 0 {
			s.Day = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
			return s, nil
		}
	}
	err := s.scanDay(date, order)
	return s, err
}

var (
	monthNames = strings.Fields("january february march april may june july august september october november december")
	dayNames   = strings.Fields("mon tue wed thu fri sat sun")
)

// fieldsOf gives the numbers of a date, and its form: the digits in each number, with M for a month's name and Q for a quarter.
// Those two become the number of a month.
func fieldsOf(date []piece) (fields []int, form string, marks []piece) {
	for i, t := range date {
		word := strings.ToLower(string(t))
		month := slices.IndexFunc(monthNames, func(name string) bool {
			return word == name || word == name[:3] || word == "sept" && name == "september"
		})
		switch n, err := strconv.Atoi(word); {
		case err == nil && i > 0 && date[i-1].is("q") && 1 <= n && n <= 4:
			fields, form = append(fields, 3*n-2), form+"Q"
		case err == nil && len(word) < 10:
			fields, form = append(fields, n), form+strconv.Itoa(len(word))
		case month >= 0:
			fields, form = append(fields, month+1), form+"M"
		case t.is("-", "/", ".", ",", "'", "年", "月", "日"):
			marks = append(marks, t)
		case t.is(" ", "of"), t.is("q") && i+1 < len(date) && date[i+1].is("1", "2", "3", "4"):
		case i > 0 && IsDigits(string(date[i-1])) && t.is("st", "nd", "rd", "th"):
		default:
			return nil, "", nil
		}
	}
	return fields, form, marks
}

func (s *Stamp) scanDay(date []piece, order Order) error {
	if len(date[0]) >= 3 && date[0][:3].is(dayNames...) {
		for date = date[1:]; len(date) > 0 && date[0].is(".", ",", " "); {
			date = date[1:]
		}
	}
	f, form, marks := fieldsOf(date)
	isRecent := func(year int) bool { return 1900 <= year && year < 2100 } // others are likelier codes
	between := func(allowed ...string) bool {
		return len(marks) == len(f)-1 && marks[0].is(allowed...) && len(slices.Compact(marks)) == 1
	}
	switch form {
	case "M14", "M24", "M12", "M22":
		return s.setDay(f[2], f[0], f[1], form[2])
	case "1M4", "2M4", "1M2", "2M2":
		return s.setDay(f[2], f[1], f[0], form[2])
	case "4M1", "4M2":
		return s.setDay(f[0], f[1], f[2], '4')
	case "M4", "Q4", "M2":
		s.LoneMonth = form == "M2"
		return s.setDay(f[1], f[0], 1, form[1])
	case "4M", "4Q", "2M":
		s.LoneMonth = form == "2M"
		return s.setDay(f[0], f[1], 1, form[0])
	case "42", "41":
		if isRecent(f[0]) && (form == "42" && between("-", "/") || slices.Contains(date, "年")) {
			return s.setDay(f[0], f[1], 1, '4')
		}
	case "14", "24":
		if isRecent(f[1]) && between("/") {
			return s.setDay(f[1], f[0], 1, '4')
		}
	case "8":
		if len(marks) == 0 {
			return s.setDay(f[0]/10000, f[0]/100%100, f[0]%100, '4')
		}
	default:
		if len(f) == 3 && strings.Trim(form, "124") == "" && form[1] != '4' && (between("-", "/", ".") || slices.Contains(date, "年")) {
			return s.scanNumeric(f, form, order)
		}
	}
	return ErrNotDate
}

func (s *Stamp) scanNumeric(f []int, form string, order Order) error {
	s.Ordered = form[0] != '4'
	if !s.Ordered {
		order = "ymd"
	}
	err := ErrNotDate
	for _, o := range Orders {
		y, m, d := strings.IndexByte(string(o), 'y'), strings.IndexByte(string(o), 'm'), strings.IndexByte(string(o), 'd')
		reading := *s
		switch {
		case order != "" && o != order || form[d] == '4' || reading.setDay(f[y], f[m], f[d], form[y]) != nil:
		case err == nil && !reading.Day.Equal(s.Day):
			return ErrOpenOrder
		default:
			*s, err = reading, nil
		}
	}
	return err
}

func (s *Stamp) setDay(year, month, day int, yearDigits byte) error {
	if year == 0 && month == 0 && day == 0 && yearDigits == '4' { // MySQL's missing date
		s.Day = time.Time{}
		return nil
	}
	s.ShortYear = yearDigits == '2'
	if s.ShortYear {
		year = UsualCentury + (year+100-UsualCentury%100)%100
	}
	s.Day = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if yearDigits == '1' || int(s.Day.Month()) != month || s.Day.Day() != day {
		return ErrNotDate
	}
	return nil
}
