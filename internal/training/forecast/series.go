// Package forecast turns the rows of time series into windows of past and future values.
// It proposes their lags, fits the linear part of a forecast, and calibrates its band.
package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Series is values at even steps, from the first that is known to the last. A gap is NaN.
type Series struct {
	Name   string
	Values []float64

	points    []table.Point // the known ones, in order
	places    []int         // of each in Values
	every     desc.Spacing
	monthEnds bool
}

// Line is that of the last value in the file.
func (s *Series) Line() int { return s.points[len(s.points)-1].Line }

// at gives the time of a place, which may lie beyond the end. Without a clock that is its number from 1.
func (s *Series) at(place int) table.Point {
	if s.every.Count == 0 {
		return table.Point{Number: float64(place + 1)}
	}
	i, known := slices.BinarySearch(s.places, place)
	if known {
		return s.points[i]
	}
	return after(s.points[i-1], s.every, place-s.places[i-1], s.monthEnds)
}

// arrangement is the state of Arrange.
type arrangement struct {
	*table.Tracks
	clock         string
	every         desc.Spacing
	gaps, repeats struct{ count, line int }
}

// Arrange puts each track's points at their steps, by the column clock. With a zero spacing, each point is a step.
// It leaves out the tracks without a value.
func Arrange(tracks *table.Tracks, clock string, every desc.Spacing) (all []*Series, notes []string, err error) {
	a := &arrangement{Tracks: tracks, clock: diag.Quote(clock), every: every}
	for _, track := range tracks.Tracks {
		s, err := a.series(track)
		if err != nil {
			return nil, nil, err
		} else if s.Values != nil {
			all = append(all, s)
		}
	}
	if all == nil {
		return nil, nil, fmt.Errorf("%s: no row has a target", tracks.Path)
	}
	notes = tracks.Notes
	if a.gaps.count > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s without a value, such as before line %d; a straight line bridges each gap, and it is not scored",
			a.Path, table.Count(a.gaps.count, "step"), a.gaps.line))
	}
	if a.repeats.count > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s with the time of another, such as line %d; their values are averaged",
			a.Path, table.Count(a.repeats.count, "row"), a.repeats.line))
	}
	return all, notes, nil
}

func (a *arrangement) series(track table.Track) (*Series, error) {
	const (
		slack       = 0.25 // of a step, by which a clock may be off
		mostRepeats = 100  // rows for each, as when summer time ends
		mostSteps   = 3    // for each row
	)
	s, points := &Series{Name: track.Name, every: a.every, monthEnds: true}, track.Points
	slices.SortStableFunc(points, func(p, q table.Point) int { return cmp.Compare(instant(p), instant(q)) })
	lastRow, repeats, alike := 0, 0, 1.0
	for row, p := range points {
		if math.IsNaN(p.Value) {
			continue
		}
		steps, last := 1.0, p
		if s.points != nil {
			steps, last = float64(row-lastRow), s.points[len(s.points)-1]
		}
		if s.points != nil && a.every.Count > 0 {
			steps = (position(p, a.every.Unit) - position(last, a.every.Unit)) / a.every.Count
		}
		switch whole := math.Round(steps); {
		case steps == 0 && instant(p) == instant(last):
			repeats, alike = repeats+1, alike+1
			if mostRepeats*repeats > len(points) {
				return nil, a.repeated(p, last)
			}
			a.repeats.count, a.repeats.line = a.repeats.count+1, cmp.Or(a.repeats.line, p.Line)
			s.Values[len(s.Values)-1] += (p.Value - s.Values[len(s.Values)-1]) / alike
			continue
		case whole == 0 || math.Abs(steps-whole) > slack:
			return nil, diag.Errorf(a.Path, p.Line, "%s is %.3g steps of %v after line %d, but a forecast needs even steps; %s", a.clock, steps, a.every, last.Line, a.evenMend())
		case float64(len(s.Values))+whole > float64(mostSteps*len(points)):
			return nil, diag.Errorf(a.Path, p.Line, "%s is %.0f steps of %v after line %d, and most steps would have no row; correct it, %s", a.clock, whole, a.every, last.Line, a.evenMend())
		case whole > 1:
			a.gaps.count, a.gaps.line = a.gaps.count+int(whole)-1, cmp.Or(a.gaps.line, p.Line)
			s.Values = append(s.Values, slices.Repeat([]float64{math.NaN()}, int(whole)-1)...)
		}
		s.points, s.places, s.Values = append(s.points, p), append(s.places, len(s.Values)), append(s.Values, p.Value)
		s.monthEnds = s.monthEnds && p.Time.AddDate(0, 0, 1).Day() == 1
		lastRow, alike = row, 1
	}
	return s, nil
}

func (a *arrangement) evenMend() string {
	return "resample the table, or take each row for a step by nngen init --ignore " + a.clock
}

func (a *arrangement) repeated(p, other table.Point) error {
	mend := "tell the series apart by --group, or put the whole time in one column"
	if a.Grouped {
		mend = "keep one row for each group and time"
	}
	return diag.Errorf(a.Path, p.Line, "%s is the same as on line %d, but a series has one value at a time; %s; "+
		"or take each row for a step by nngen init --ignore %[1]s", a.clock, other.Line, mend)
}
