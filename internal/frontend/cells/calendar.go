package cells

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// How many multiples of a cycle's frequency get a sine and a cosine. A day needs more, for its rush hours.
const (
	DayHarmonics  = 4
	YearHarmonics = 2
)

// Count is a way to write a date as a number.
type Count string

// The counts.
const (
	Compact     Count = "yyyymmdd"
	Spreadsheet Count = "spreadsheet" // days since 1899-12-30
	Unix        Count = "unix"
	UnixMillis  Count = "unix_ms"
)

// NoCentury is the century of a column that spans more than one.
const NoCentury = -1

// Calendar says how the cells of a column become times, and which features of a time fill the input.
type Calendar struct {
	DayOrder Order
	Century  int            // the first of the years that two digits stand for; 0 for the usual ones
	Numbers  Count          // empty if a number is no date
	Zone     *time.Location // nil to read each time by its own clock
	ZoneName string         // what the cells call that zone

	Trend, Hour, Weekday, Year bool
	Origin                     int64   // of the trend, in seconds since 1970 by the clock
	Horizon                    float64 // the most days from the origin that the trend counts; 0 for no limit
	NoStart, NoEnd             int     // dates up to the one year and from the other are placeholders; 0 for none
}

// stamp reads a number as the date that it counts.
func (c Count) stamp(v float64) (s Stamp, err error) {
	const day, limit = 24 * 60 * 60, 1e12 // seconds
	seconds := map[Count]float64{Spreadsheet: (v - 25569) * day, Unix: v, UnixMillis: v / 1000}[c]
	switch n := int(max(0, min(v, 1e9))); {
	case v == 0: // a date that was never set
		return s, nil
	case c == Compact && float64(n) == v && 1e7 <= n && n < 1e8:
		err = s.setDay(n/10000, n/100%100, n%100, '4')
		return s, err
	case c == Compact && float64(n) == v && 1e5 <= n && n < 1e6: // a month
		err = s.setDay(n/100, n%100, 1, '4')
		return s, err
	case c == Compact || math.Abs(seconds) > limit:
		return s, ErrNotDate
	}
	t := time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
	if c == Spreadsheet {
		t = t.Round(time.Second) // its fractions are saved with few digits
	}
	s.Day, s.HasOffset = t.Truncate(day*time.Second), c != Spreadsheet
	s.Clock = t.Sub(s.Day)
	return s, nil
}

// Read reads a cell as far as it speaks for itself.
func (c *Calendar) Read(cell string) (Stamp, error) {
	if c.Numbers == "" || !IsNumber(cell) {
		return Scan(cell, c.DayOrder)
	}
	v, err := cmp.Or(MarkOf(cell), Point).Parse(cell)
	if err != nil {
		return Stamp{}, ErrNotDate
	}
	return c.Numbers.stamp(v)
}

// Parse reads a cell. It gives the zero Time for a missing date.
func (c *Calendar) Parse(cell string) (time.Time, error) {
	if IsMissing(cell) {
		return time.Time{}, nil
	}
	s, err := c.Read(cell)
	switch {
	case err != nil:
		return time.Time{}, err
	case s.LoneMonth && (c.Hour || c.Weekday):
		return time.Time{}, ErrLoneMonth
	case s.ShortYear && c.Century == NoCentury:
		return time.Time{}, ErrOpenCentury
	case s.Day.Year() == 0 && (c.Trend || c.Weekday || c.Year):
		return time.Time{}, ErrOnlyClock
	}
	return c.Time(s)
}

// Time places a stamp in its century and its zone. The location is time.UTC only if neither s nor c has a zone.
func (c *Calendar) Time(s Stamp) (time.Time, error) {
	if s.Day.IsZero() {
		return time.Time{}, nil
	}
	zone := cmp.Or(c.Zone, time.UTC)
	if s.HasOffset {
		zone = time.FixedZone("", s.Offset)
	} else if s.ZoneName != "" && !strings.EqualFold(s.ZoneName, c.ZoneName) {
		offset, known := OffsetOf(s.ZoneName)
		if !known {
			return time.Time{}, ErrZoneName
		}
		zone = time.FixedZone("", offset)
	}
	t := s.InCentury(cmp.Or(c.Century, UsualCentury)).Day.Add(s.Clock)
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone), nil
}

// Dated reports whether t is a date, and neither a missing one nor a placeholder.
func (c *Calendar) Dated(t time.Time) bool {
	return !t.IsZero() && !c.isBeforeAll(t) && !c.isAfterAll(t)
}

func (c *Calendar) isBeforeAll(t time.Time) bool {
	return c.NoStart != 0 && !t.IsZero() && t.UTC().Year() <= c.NoStart
}

func (c *Calendar) isAfterAll(t time.Time) bool { return c.NoEnd != 0 && t.UTC().Year() >= c.NoEnd }

// EncodeTime fills x with the features of t, and then a flag for each kind of placeholder that c has.
// It reports whether t has any features; if not, their place in x is left as it is.
func EncodeTime[T float32 | float64](x []T, t time.Time, c *Calendar) bool {
	if c.NoEnd != 0 {
		x[len(x)-1] = Flag[T](c.isAfterAll(t))
		x = x[:len(x)-1]
	}
	if c.NoStart != 0 {
		x[len(x)-1] = Flag[T](c.isBeforeAll(t))
	}
	if !c.Dated(t) {
		return false
	}
	const day = 24 * 60 * 60
	if c.Zone != nil {
		t = t.In(c.Zone)
	}
	_, offset := t.Zone()
	hour, minute, second := t.Clock()
	fraction := float64(t.Nanosecond()) / 1e9
	ofDay := (float64(3600*hour+60*minute+second) + fraction) / day
	if c.Trend {
		days := (float64(t.Unix()+int64(offset)-c.Origin) + fraction) / day
		if c.Horizon > 0 {
			days = max(-c.Horizon, min(days, c.Horizon))
		}
		x[0], x = T(days), x[1:]
	}
	if c.Hour {
		x = waves(x, ofDay, DayHarmonics)
	}
	if c.Weekday {
		clear(x[:7])
		x[(t.Weekday()+6)%7], x = 1, x[7:] // Monday is first
	}
	if c.Year {
		days := time.Date(t.Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay()
		waves(x, (float64(t.YearDay()-1)+ofDay)/float64(days), YearHarmonics)
	}
	return true
}

// waves puts sines and cosines of a share of a turn at the start of x, and returns the rest of x.
// They are rounded, so that sin π is 0 and not a noise that scaling would magnify.
func waves[T float32 | float64](x []T, turn float64, harmonics int) []T {
	for k := 1; k <= harmonics; k++ {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) * turn)
		x[0], x[1], x = T(math.Round(sin*1e9)/1e9), T(math.Round(cos*1e9)/1e9), x[2:]
	}
	return x
}
