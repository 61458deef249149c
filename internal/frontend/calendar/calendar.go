// Package calendar describes how a column's dates become a network's inputs, and proposes that from the dates themselves.
package calendar

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/cells"
)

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

var widths = map[Feature]int{Trend: 1, Hour: 2 * cells.DayHarmonics, Weekday: 7, Year: 2 * cells.YearHarmonics}

// Counts lists the ways to write a date as a number.
var Counts = []cells.Count{cells.Compact, cells.Spreadsheet, cells.Unix, cells.UnixMillis}

// Encoding is a [cells.Calendar] as a description states it. Its JSON holds all that weights depend on.
type Encoding struct {
	Features []Feature `json:"features"`
	Origin   string    `json:"origin,omitempty"` // of the trend; empty for 1970
	Zone     string    `json:"zone,omitempty"`   // as IsZone takes it; empty to read each time by its own clock
	// EarlierOffsets are times in RFC 3339 that ascend. Until each, the zone had the offset that it shows.
	EarlierOffsets []string `json:"earlier_offsets,omitempty"`
	NoStart        int      `json:"no_start,omitempty"`
	NoEnd          int      `json:"no_end,omitempty"`

	Order    cells.Order `json:"-"`
	Century  int         `json:"-"`
	Numbers  cells.Count `json:"-"`
	ZoneName string      `json:"-"`
	// Horizon is the most days from the origin that the trend counts, or 0 for no limit. Without one, a
	// network takes whatever slope it has seen, or only imagined, ever further.
	Horizon int `json:"-"`
}

// Has reports whether f is among the features.
func (e *Encoding) Has(f Feature) bool { return slices.Contains(e.Features, f) }

// FeatureWidth is the number of values that the features fill.
func (e *Encoding) FeatureWidth() (width int) {
	for _, f := range e.Features {
		width += widths[f]
	}
	return width
}

// Width also counts the flags of placeholders, which follow the features.
func (e *Encoding) Width() int { return e.FeatureWidth() + min(e.NoStart, 1) + min(e.NoEnd, 1) }

// Calendar reads and encodes times as e says.
func (e *Encoding) Calendar() *cells.Calendar {
	c := &cells.Calendar{
		DayOrder: e.Order, Century: e.Century, Numbers: e.Numbers, Zone: e.location(), ZoneName: e.ZoneName,
		Trend: e.Has(Trend), Hour: e.Has(Hour), Weekday: e.Has(Weekday), Year: e.Has(Year),
		Horizon: float64(e.Horizon), NoStart: e.NoStart, NoEnd: e.NoEnd,
	}
	if origin, err := cells.Scan(e.Origin, ""); err == nil {
		c.Origin = origin.Day.Add(origin.Clock).Unix()
	}
	return c
}

// AtHorizon reports whether the encoded time x is one at which the trend stands still.
func (e *Encoding) AtHorizon(x []float64) bool {
	return e.Horizon > 0 && e.Has(Trend) && math.Abs(x[0]) == float64(e.Horizon)
}
