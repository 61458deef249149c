package sequence

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chooseClock gives the column that orders the rows of each series, or nil.
func chooseClock(clues []*table.Clue, series [][]int) *table.Clue {
	dates := Dates(clues)
	if dates != nil && dates.Kind == table.Chosen {
		return dates
	}
	for _, c := range slices.Concat(ofKind(clues, table.Clock), ofKind(clues, table.Cycle)) {
		forward, back := movesIn(c, series)
		switch turns := min(forward, back) > 0; {
		case !keepsTime(c, series), turns && c.GoesRound():
		case dates == nil, turns && 3*min(forward, back) <= forward+back && !startsEachDay(c, dates):
			return c
		}
	}
	return dates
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

// startsEachDay reports whether a clock starts again just where the date changes, as a time of day does.
func startsEachDay(clock, dates *table.Clue) bool {
	const day = 24 * 60 * 60
	forward, back := movesIn(clock, [][]int{count(len(clock.Values))})
	ts, days := filled(clock), filled(dates)
	for i := 1; i < len(ts); i++ {
		again := ts[i] != ts[i-1] && ts[i] < ts[i-1] == (forward >= back)
		if again && math.Floor(days[i]/day) == math.Floor(days[i-1]/day) {
			return false
		}
	}
	return true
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
