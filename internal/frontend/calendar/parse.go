package calendar

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Order is that of day, month and year in a date such as 01/02/2024. It is empty if it is not known.
type Order string

// Orders lists the orders.
var Orders = []Order{"dmy", "mdy", "ymd"}

// Why a text is not read. Each goes on a sentence that begins with the text.
var (
	ErrNotDate   = errors.New("is not a date")
	ErrAmbiguous = errors.New("may have its day or its month first")
)

const zoneLayout = "Z07:00"

// unstated is the zone of a time that gives none.
var unstated = time.FixedZone("", 0)

var (
	clockAtEnd = regexp.MustCompile(`(?i)(?:^|T|,? +(?:at )?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?(?: UTC)?$`)
	dayName    = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	ordinal    = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	numeric    = regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d{1,2})([-/.]) ?(\d{1,4})$`)
	ordered    = regexp.MustCompile(`^\D*\d\d?[-/.] ?\d\d?[-/.]`)
	yearMonth  = regexp.MustCompile(`^(?:((?:19|20)\d\d)[-/](\d\d)|(\d\d?)/((?:19|20)\d\d))$`)
	marks      = strings.NewReplacer("-", " ", "/", " ", ",", " ", ".", " ", "Sept ", "Sep ")

	// These are the dates that name their month, once their marks have become spaces.
	namedLayouts = []string{
		"Jan 2 2006", "2 Jan 2006", "January 2 2006", "2 January 2006", "2006 Jan 2", "2006 January 2",
		"2 Jan 06", "Jan 2 06", "Jan 2006", "January 2006", "2006 Jan",
	}
)

// ParseZone reads "Z" or an offset such as "+02:00".
func ParseZone(text string) (*time.Location, bool) {
	t, err := time.Parse(zoneLayout, text)
	if err != nil {
		return nil, false
	}
	_, offset := t.Zone()
	return time.FixedZone("", offset), true
}

// Parse reads a date, a time of day or both. A time that states no zone is in the given one, which may be nil.
// Without an order, a date must have only one reading.
func Parse(text string, order Order, zone *time.Location) (time.Time, error) {
	if !strings.ContainsAny(text, "0123456789") {
		return time.Time{}, ErrNotDate
	}
	text = strings.Join(strings.Fields(text), " ")
	clock := time.Date(0, 1, 1, 0, 0, 0, 0, cmp.Or(zone, unstated))
	if m := clockAtEnd.FindStringSubmatch(text); m != nil {
		var err error
		if clock, err = parseClock(m[1], m[2], m[3], clock.Location()); err != nil {
			return time.Time{}, ErrNotDate
		}
		if text = strings.TrimSuffix(text, m[0]); text == "" {
			return clock, nil
		}
	}
	date, err := parseDate(dayName.ReplaceAllString(text, ""), order)
	if err != nil {
		return time.Time{}, err
	}
	return time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location()), nil
}

func parseClock(digits, half, offset string, zone *time.Location) (time.Time, error) {
	layout := "15:04"
	if half != "" {
		layout = "3:04"
	}
	if strings.Count(digits, ":") == 2 {
		layout += ":05"
	}
	if half != "" {
		layout += "PM"
	}
	switch {
	case offset == "":
	case offset[0] == '+' || offset[0] == '-':
		hours, _ := strconv.Atoi(offset[:3])
		minutes, _ := strconv.Atoi(offset[:1] + strings.TrimPrefix(offset[3:], ":"))
		zone = time.FixedZone("", 3600*hours+60*minutes)
	default:
		zone = time.UTC
	}
	return time.ParseInLocation(layout, digits+strings.ToUpper(half), zone)
}

func parseDate(text string, order Order) (time.Time, error) {
	if m := numeric.FindStringSubmatch(text); m != nil && m[2] == m[4] {
		return parseNumeric(m[1], m[3], m[5], order)
	}
	if m := yearMonth.FindStringSubmatch(text); m != nil {
		return parseNumeric(m[1]+m[4], m[2]+m[3], "1", "ymd")
	}
	text = strings.Join(strings.Fields(marks.Replace(ordinal.ReplaceAllString(text, "$1"))), " ")
	for _, layout := range namedLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date, nil
		}
	}
	return time.Time{}, ErrNotDate
}

func parseNumeric(a, b, c string, order Order) (date time.Time, err error) {
	if len(a) == 4 {
		order = "ymd"
	}
	err = ErrNotDate
	for _, o := range Orders {
		if order != "" && o != order {
			continue
		}
		fields := map[Order][3]string{"dmy": {c, b, a}, "mdy": {c, a, b}, "ymd": {a, b, c}}[o]
		layout := "2006 1 2"
		if len(fields[0]) == 2 {
			layout = "06 1 2"
		}
		switch reading, wrong := time.Parse(layout, strings.Join(fields[:], " ")); {
		case wrong != nil:
		case err == nil && !reading.Equal(date):
			return time.Time{}, ErrAmbiguous
		default:
			date, err = reading, nil
		}
	}
	return date, err
}

// NeedsOrder reports whether text is of a form that is read by an Order.
func NeedsOrder(text string) bool { return ordered.MatchString(text) }
