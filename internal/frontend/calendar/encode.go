package calendar

import (
	"math"
	"time"
)

// How many multiples of a cycle's frequency get a sine and a cosine. A day needs more, for its rush hours.
const (
	nnDayHarmonics  = 4
	nnYearHarmonics = 2
)

// nnCalendar says which features of a time fill the input.
type nnCalendar struct {
	trend, hour, weekday, year bool
	origin                     int64          // of the trend, in seconds since 1970 by the clock
	horizon                    float64        // the most days from the origin that the trend counts; 0 for no limit
	zone                       *time.Location // nil to read each time by its own clock
}

// nnEncodeTime fills x with the features of t.
func nnEncodeTime[T float32 | float64](x []T, t time.Time, c *nnCalendar) {
	const day = 24 * 60 * 60
	if c.zone != nil {
		t = t.In(c.zone)
	}
	_, offset := t.Zone()
	hour, minute, second := t.Clock()
	fraction := float64(t.Nanosecond()) / 1e9
	ofDay := (float64(3600*hour+60*minute+second) + fraction) / day
	if c.trend {
		days := (float64(t.Unix()+int64(offset)-c.origin) + fraction) / day
		if c.horizon > 0 {
			days = max(-c.horizon, min(days, c.horizon))
		}
		x[0], x = T(days), x[1:]
	}
	if c.hour {
		x = nnWaves(x, ofDay, nnDayHarmonics)
	}
	if c.weekday {
		clear(x[:7])
		x[(t.Weekday()+6)%7], x = 1, x[7:] // Monday is first
	}
	if c.year {
		days := time.Date(t.Year(), time.December, 31, 0, 0, 0, 0, time.UTC).YearDay()
		nnWaves(x, (float64(t.YearDay()-1)+ofDay)/float64(days), nnYearHarmonics)
	}
}

// nnWaves puts sines and cosines of a share of a turn at the start of x, and returns the rest of x.
// They are rounded, so that sin π is 0 and not a noise that scaling would magnify.
func nnWaves[T float32 | float64](x []T, turn float64, harmonics int) []T {
	for k := 1; k <= harmonics; k++ {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) * turn)
		x[0], x[1], x = T(math.Round(sin*1e9)/1e9), T(math.Round(cos*1e9)/1e9), x[2:]
	}
	return x
}
