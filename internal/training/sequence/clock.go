package sequence

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chooseClock gives the column that orders the rows of each series, or nil. One that starts again comes before
// one that runs on, such as a count of all rows, unless it only divides that one's days.
func chooseClock(clues []*table.Clue, series [][]int) *table.Clue {
	steady := Dates(clues)
	if steady != nil && steady.Kind == table.Chosen {
		return steady
	}
	var turning []*table.Clue
	for _, c := range slices.Concat(ofKind(clues, table.Clock), ofKind(clues, table.Cycle)) {
		switch forward, back := movesIn(c, series); {
		case !keepsTime(c, series):
		case min(forward, back) == 0:
			steady = cmp.Or(steady, c)
		case !c.GoesRound():
			turning = append(turning, c)
		}
	}
	for _, c := range turning {
		if forward, back := movesIn(c, series); steady == nil || 3*min(forward, back) <= forward+back && !divides(c, steady) {
			return c
		}
	}
	return steady
}

func movesIn(c *table.Clue, series [][]int) (forward, back int) {
	for _, rows := range series {
		f, b := timesOf(c, rows).moves()
		forward, back = forward+f, back+b
	}
	return forward, back
}

// keepsTime tells a clock from a measurement under a like name, such as a lap's time or a temperature t.
func keepsTime(c *table.Clue, series [][]int) bool {
	ts := timesOf(c, slices.Concat(series...))
	forward, back := movesIn(c, series)
	steady := forward+back > 0 && 3*min(forward, back) <= forward+back
	unique := !slices.ContainsFunc(series, func(rows []int) bool { return !timesOf(c, rows).unique() })
	if c.Input { // a signal may well go one way for long, but not by even steps, and without a pause
		return ts.even() && (steady && 10*(forward+back) >= 9*(len(ts)-len(series)) || unique)
	}
	return steady || ts.even() && unique
}

// divides reports whether a clock starts again only where a coarser one moves on, as a time of day does with the date.
func divides(clock, coarse *table.Clue) bool {
	const day = 24 * 60 * 60
	all, ts, periods := count(len(clock.Values)), filled(clock), filled(coarse)
	if coarse.Dated {
		for i := range periods {
			periods[i] = math.Floor(periods[i] / day)
		}
	}
	forward, back := timesOf(clock, all).moves()
	for i := 1; i < len(ts); i++ {
		if again := ts[i] != ts[i-1] && ts[i] < ts[i-1] == (forward >= back); again && periods[i] == periods[i-1] {
			return false
		}
	}
	return !times(periods).unique()
}

// finerClock gives a column that tells apart all the rows of one time, as the hour does those of a date, or nil.
func finerClock(clock *table.Clue, clues []*table.Clue, series [][]int) *table.Clue {
	tells := func(clues ...*table.Clue) bool {
		ids := combine(clues, len(clock.Values))
		return !slices.ContainsFunc(series, func(rows []int) bool {
			return len(slices.Compact(slices.Sorted(slices.Values(holdout.Pick(ids, rows))))) < len(rows)
		})
	}
	if forward, back := movesIn(clock, series); tells(clock) || !clock.Dated && min(forward, back) > 0 {
		return nil
	}
	for _, c := range ofKind(clues, table.Clock, table.Cycle) {
		if c != clock && (c.Kind == table.Cycle || keepsTime(c, series)) && tells(clock, c) {
			return c
		}
	}
	return nil
}
