package sequence

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/table"
)

// times are the values of a clock in some order of the rows, without those that are missing.
type times []float64

func timesOf(c *table.Clue, rows []int) (ts times) {
	for _, row := range rows {
		if v := c.Values[row]; !math.IsNaN(v) {
			ts = append(ts, v)
		}
	}
	return ts
}

// moves counts the steps that go forward and back in time.
func (ts times) moves() (forward, back int) {
	for i := 1; i < len(ts); i++ {
		if ts[i] > ts[i-1] {
			forward++
		} else if ts[i] < ts[i-1] {
			back++
		}
	}
	return forward, back
}

// oneWay reports whether the times never turn round.
func (ts times) oneWay() bool {
	forward, back := ts.moves()
	return forward == 0 || back == 0
}

// distinct gives each time once, in order.
func (ts times) distinct() times { return slices.Compact(slices.Sorted(slices.Values(ts))) }

func (ts times) unique() bool { return len(ts.distinct()) == len(ts) }

// even reports whether the different times mostly lie one interval apart.
func (ts times) even() bool {
	var intervals []float64
	distinct := ts.distinct()
	for i := 1; i < len(distinct); i++ {
		intervals = append(intervals, distinct[i]-distinct[i-1])
	}
	if len(intervals) < 2 {
		return false
	}
	slices.Sort(intervals)
	return intervals[3*len(intervals)/4] < 1.1*intervals[0]
}

// shares reports whether most of the shorter of two stretches, which ascend, lies within the other.
func (ts times) shares(other times) bool {
	if len(other) < len(ts) {
		ts, other = other, ts
	}
	slack := (other[len(other)-1] - other[0]) / float64(2*len(other))
	within := func(ts times, from, to float64) int {
		first, _ := slices.BinarySearch(ts, from-slack)
		end, _ := slices.BinarySearch(ts, math.Nextafter(to+slack, math.Inf(1)))
		return end - first
	}
	return 4*min(within(ts, other[0], other[len(other)-1]), within(other, ts[0], ts[len(ts)-1])) >= 3*len(ts)
}

// slipsTo reports whether a step back from the last of some ascending times is only a clock being set, as when summer time ends.
func (ts times) slipsTo(next float64, dated bool) bool {
	const hour = 60 * 60
	last := ts[len(ts)-1]
	return dated && last-next <= hour || last-next <= 3*(last-ts[0])/float64(len(ts))
}

// Dates gives the column of dates that best orders a table's rows, or nil. One in whose order the rows stand comes
// first, and then the one with the fewest gaps. One with open ends tells until when a row holds, and not when it was taken.
func Dates(clues []*table.Clue) (best *table.Clue) {
	most := 0
	for _, c := range ofKind(clues, table.Chosen, table.Dates) {
		ts := timesOf(c, count(len(c.Values)))
		merit := len(ts)
		switch forward, back := ts.moves(); {
		case c.Kind == table.Chosen:
			return c
		case 2*len(ts) <= len(c.Values), forward+back == 0:
			continue
		case forward == 0 || back == 0:
			merit += len(c.Values)
		case c.Open:
			continue
		}
		if merit > most {
			best, most = c, merit
		}
	}
	return best
}

// Spreads reports whether a clock parts the rows finely enough to hold out the latest ones, and for some folds.
func Spreads(c *table.Clue) bool {
	const leastTimes = 6
	ts := timesOf(c, count(len(c.Values)))
	slices.Sort(ts)
	return len(ts.distinct()) >= leastTimes && ts[len(ts)/2] < ts[len(ts)-1]
}

func count(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}
