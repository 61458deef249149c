// Package calendar reads dates as tables spell them, and turns them into a network's inputs.
package calendar

import (
	_ "embed" // for Source
	"math"
	"slices"
	"strings"
	"time"
)

//go:embed encode.go
var source string

// Source is the file that encodes a time, for the package pkg. Generated packages get this copy,
// so that they encode as training did. It must build with Go 1.22.
func Source(pkg string) string {
	return strings.Replace(strings.ReplaceAll(source, "\r\n", "\n"), "package calendar", "package "+pkg, 1)
}

// Feature is something about a time that a network may learn from.
type Feature string

// The features.
const (
	Trend   Feature = "trend"   // days since the origin
	Hour    Feature = "hour"    // waves of the time of day
	Weekday Feature = "weekday" // a value for each day from Monday
	Year    Feature = "year"    // waves of the time of year
)

// Features lists the features in the order in which they fill the input.
var Features = []Feature{Trend, Hour, Weekday, Year}

var widths = map[Feature]int{Trend: 1, Hour: 2 * nnDayHarmonics, Weekday: 7, Year: 2 * nnYearHarmonics}

// Encoding says how the times of a column become input values. Its JSON holds all that weights depend on.
type Encoding struct {
	Features []Feature `json:"features"`
	Origin   string    `json:"origin,omitempty"` // of the trend, as Parse reads it; empty for 1970
	Zone     string    `json:"zone,omitempty"`   // as ParseZone reads it; empty to read each time by its own clock
	Order    Order     `json:"-"`
	// Horizon is the most days from the origin that the trend counts, or 0 for no limit. Without one, a
	// network takes whatever slope it has seen, or only imagined, ever further.
	Horizon int `json:"-"`
}

// Has reports whether f is among the features.
func (e *Encoding) Has(f Feature) bool { return slices.Contains(e.Features, f) }

// Width is the number of values that a time fills.
func (e *Encoding) Width() (width int) {
	for _, f := range e.Features {
		width += widths[f]
	}
	return width
}

// OriginSeconds is the origin in seconds since 1970, by the clock.
func (e *Encoding) OriginSeconds() int64 {
	origin, err := Parse(e.Origin, "", time.UTC)
	if err != nil {
		return 0
	}
	return onClock(origin).Unix()
}

// Location is the zone, or nil if there is none.
func (e *Encoding) Location() *time.Location {
	zone, _ := ParseZone(e.Zone)
	return zone
}

// Encoder returns the function that fills x with the features of t.
func (e *Encoding) Encoder() func(x []float64, t time.Time) {
	c := &nnCalendar{e.Has(Trend), e.Has(Hour), e.Has(Weekday), e.Has(Year), e.OriginSeconds(), float64(e.Horizon), e.Location()}
	return func(x []float64, t time.Time) { nnEncodeTime(x, t, c) }
}

// AtHorizon reports whether the encoded time x is one at which the trend stands still.
func (e *Encoding) AtHorizon(x []float64) bool {
	return e.Horizon > 0 && e.Has(Trend) && math.Abs(x[0]) == float64(e.Horizon)
}

// onClock is the time in UTC at which a clock shows the same as at t.
func onClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}
