package calendar

import (
	"math"
	"strings"
	"time"
)

// Span sums up the times of a column. Its zero value has none.
type Span struct {
	Count       int
	first, last time.Time // by the clock

	sample                     time.Time // the first that was added
	clocks, weekdays, yearDays bool      // some time differs from the sample in these
	zones                      bool
}

// Add takes in a time that Parse has read without a zone of the caller's.
func (s *Span) Add(t time.Time) {
	clock := onClock(t)
	if s.Count++; s.Count == 1 {
		s.sample, s.first, s.last = t, clock, clock
	}
	if clock.Before(s.first) {
		s.first = clock
	} else if clock.After(s.last) {
		s.last = clock
	}
	s.clocks = s.clocks || clock.Sub(onClock(s.sample))%day != 0
	s.weekdays = s.weekdays || t.Weekday() != s.sample.Weekday()
	s.yearDays = s.yearDays || t.Month() != s.sample.Month() || t.Day() != s.sample.Day()
	s.zones = s.zones || zoneOf(t) != zoneOf(s.sample)
}

const day = 24 * time.Hour

// Encoding proposes the trend, and each cycle that the times go round. It has no features if all times are equal.
func (s *Span) Encoding(order Order) *Encoding {
	e := &Encoding{Order: order}
	if !s.zones {
		e.Zone = zoneOf(s.sample)
	}
	if s.last.Year() == 0 { // times of day, without a date
		if s.clocks {
			e.Features = []Feature{Hour}
		}
		return e
	}
	span := s.last.Sub(s.first)
	covers := func(cycle time.Duration) bool { return span >= cycle/6*5 } // a week's last row is 6 days after its first
	// Rows a month or more apart fall on weekdays by chance.
	frequent := span/time.Duration(s.Count) < 25*day
	wanted := map[Feature]bool{
		Trend:   span > 0,
		Hour:    s.clocks && covers(day),
		Weekday: s.weekdays && covers(7*day) && frequent,
		Year:    s.yearDays && covers(365*day),
	}
	for _, f := range Features {
		if wanted[f] {
			e.Features = append(e.Features, f)
		}
	}
	e.Origin = strings.TrimSuffix(s.first.Format(time.DateTime), " 00:00:00")
	e.Horizon = int(math.Ceil(1.5 * float64(s.last.Unix()-s.first.Unix()) / day.Seconds())) // a Duration ends at 292 years
	return e
}

// zoneOf spells the zone that a time stated, if it did.
func zoneOf(t time.Time) string {
	if t.Location() == unstated {
		return ""
	}
	return t.Format(zoneLayout)
}
