// Package sequence finds the order in time of a table's rows, and the runs that they make up.
package sequence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Order is how a network with state steps through the rows.
type Order struct {
	Runs  [][]int     // row numbers; each run starts from the zero state
	Clock *table.Clue // nil unless it tells which steps are the latest, better than their order does

	by, named []*table.Clue // what put the rows in order, and what told the runs apart
	keys      [][]float64   // the values of by, with their gaps filled
}

// Find orders so many rows by their clues. It fails only if their times fit no order.
func Find(clues []*table.Clue, rows int) (*Order, error) {
	all, o := count(rows), &Order{}
	series := o.namedRuns(clues, all)
	clock := chooseClock(clues, series)
	if clock == nil {
		if o.named == nil {
			series = o.unitsInBlocks(clues, all)
		}
		o.Runs = series
		return o, nil
	}
	o.by = []*table.Clue{clock}
	if finer := finerClock(clock, clues, series); finer != nil {
		o.by = append(o.by, finer)
	} else if o.named == nil {
		series = o.sideBySide(clock, clues, all)
	}
	for _, c := range o.by {
		o.keys = append(o.keys, filled(c))
	}
	for _, rows := range series {
		runs, ok := o.inOrder(rows)
		if !ok {
			return nil, fmt.Errorf("the rows are not one sequence, nor runs that each start afresh: %s goes back and forth, and repeats; "+
				`sort the rows, or tell the runs apart in a column "run"`, diag.Quote(clock.Name))
		}
		o.Runs = append(o.Runs, runs...)
	}
	if len(o.Runs) == 1 && timesOf(clock, all).unique() || len(o.Runs) > 1 && clock.Dated && Spreads(clock) {
		o.Clock = clock
	}
	return o, nil
}

// Rows lists the rows of one run after another.
func (o *Order) Rows() []int { return slices.Concat(o.Runs...) }

// Times gives the Clock's value in each row, or that of the row above where it has none.
func (o *Order) Times() []float64 { return o.keys[0] }

// Note tells how the order differs from the file's. It is empty if it does not.
func (o *Order) Note() string {
	names := func(clues []*table.Clue) (names []string) {
		for _, c := range clues {
			names = append(names, c.Name)
		}
		return names
	}
	var parts []string
	if len(o.Runs) > 1 && o.named != nil {
		parts = append(parts, fmt.Sprintf("as %d runs by %s, each from the zero state", len(o.Runs), diag.Join(names(o.named), "and")))
	} else if len(o.Runs) > 1 {
		parts = append(parts, fmt.Sprintf("as %d runs, each from the zero state where %s starts again", len(o.Runs), diag.Quote(o.by[0].Name)))
	}
	if slices.ContainsFunc(o.Runs, func(run []int) bool { return !slices.IsSorted(run) }) {
		parts = append(parts, "in the order of "+diag.Join(names(o.by), "and"))
	}
	if parts == nil {
		return ""
	}
	return "the rows are taken " + strings.Join(parts, ", and ")
}

func ofKind(clues []*table.Clue, kinds ...table.ClueKind) []*table.Clue {
	return slices.DeleteFunc(slices.Clone(clues), func(c *table.Clue) bool { return !slices.Contains(kinds, c.Kind) })
}

// namedRuns parts the rows by the columns that name their runs. A name that comes again after others is
// another run, as with the trials of each subject, unless the runs' rows take turns.
func (o *Order) namedRuns(clues []*table.Clue, all []int) [][]int {
	if groups := table.GroupsIn(clues); groups != nil {
		o.named = []*table.Clue{groups}
		return byID(combine(o.named, len(all)))
	}
	names := ofKind(clues, table.RunNames)
	ids := combine(names, len(all))
	runs := stretches(all, func(a, b int) bool { return ids[a] != ids[b] })
	if 2*len(runs) > len(all) {
		runs = byID(ids)
	}
	if len(runs) <= 1 || 2*len(runs) > len(all) {
		return [][]int{all}
	}
	o.named = names
	return runs
}

// unitsInBlocks parts the rows by the first column, such as "subject", that has all rows of each name together.
func (o *Order) unitsInBlocks(clues []*table.Clue, all []int) [][]int {
	for names := range slices.Chunk(ofKind(clues, table.UnitNames), 1) {
		if ids := combine(names, len(all)); slices.IsSorted(ids) && 3*len(byID(ids)) <= len(all) && ids[len(ids)-1] > 0 {
			o.named = names
			return byID(ids)
		}
	}
	return [][]int{all}
}

// sideBySide parts the rows by any names, such as those of shops, under each of which no time comes twice.
// It does so only where many times do in the whole table, or where the clock turns round between the names.
func (o *Order) sideBySide(clock *table.Clue, clues []*table.Clue, all []int) [][]int {
	ts := timesOf(clock, all)
	repeats := 4*len(ts.distinct()) <= 3*len(ts)
	if !repeats && ts.oneWay() {
		return [][]int{all}
	}
	names := ofKind(clues, table.UnitNames, table.OtherNames)
	for _, tried := range append(slices.Collect(slices.Chunk(names, 1)), names) {
		series := byID(combine(tried, len(all)))
		strays := slices.ContainsFunc(series, func(rows []int) bool {
			own, scattered := timesOf(clock, rows), rows[len(rows)-1]-rows[0] >= len(rows)
			return !own.unique() || !repeats && (scattered || !own.oneWay())
		})
		if !strays && 3*len(series) <= len(all) {
			o.named = tried
			return series
		}
	}
	return [][]int{all}
}

// combine numbers the combinations of some clues' values in the order in which they come.
// A row without a value belongs with the one above, as in a sheet that names each run once.
func combine(clues []*table.Clue, rows int) []int {
	type pair struct {
		id    int
		value float64
	}
	ids := make([]int, rows)
	for _, c := range clues {
		numbers := map[pair]int{}
		for row, value := range filled(c) {
			key := pair{ids[row], value}
			if _, known := numbers[key]; !known {
				numbers[key] = len(numbers)
			}
			ids[row] = numbers[key]
		}
	}
	return ids
}

// filled gives a clue's values, with the one above in each gap, or else the first that there is.
func filled(c *table.Clue) []float64 {
	values, last := slices.Clone(c.Values), 0.0
	if at := slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) }); at >= 0 {
		last = values[at]
	}
	for i, v := range values {
		if !math.IsNaN(v) {
			last = v
		}
		values[i] = last
	}
	return values
}

func byID(ids []int) (groups [][]int) {
	for row, id := range ids {
		if id == len(groups) {
			groups = append(groups, nil)
		}
		groups[id] = append(groups[id], row)
	}
	return groups
}

// stretches cuts the rows between each two that are apart.
func stretches(rows []int, apart func(a, b int) bool) (parts [][]int) {
	for start, end := 0, 1; start < len(rows); end++ {
		if end == len(rows) || apart(rows[end-1], rows[end]) {
			parts, start = append(parts, rows[start:end]), end
		}
	}
	return parts
}

// inOrder puts the rows of one series in time order, and cuts them where the clock starts again.
func (o *Order) inOrder(rows []int) (runs [][]int, ok bool) {
	rows, clock := slices.Clone(rows), o.by[0]
	forward, back := timesOf(clock, rows).moves()
	if back > forward {
		slices.Reverse(rows)
	}
	if len(o.by) > 1 && back > 0 {
		o.sort(rows)
	}
	if len(o.by) > 1 || min(forward, back) == 0 {
		return [][]int{rows}, true
	}
	ts := timesOf(clock, rows)
	rising := stretches(rows, func(a, b int) bool { return o.keys[0][b] < o.keys[0][a] })
	runs = [][]int{slices.Clone(rising[0])}
	overlaps := 0
	for i, stretch := range rising[1:] {
		before, after := o.times(rising[i]), o.times(stretch)
		shares := before.shares(after)
		if shares {
			overlaps++
		}
		if shares || !before.slipsTo(after[0], clock.Dated) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], stretch...)
	}
	const seldom = 10 // rows for each step back
	orderly := overlaps == len(rising)-1 && 2*len(rising) <= len(rows) || seldom*len(rising) <= len(rows)
	if ts.unique() && (overlaps == 0 || !orderly || clock.Dated || ts.even()) {
		o.sort(rows)
		return [][]int{rows}, true
	}
	return runs, orderly
}

func (o *Order) times(rows []int) times { return holdout.Pick(o.keys[0], rows) }

func (o *Order) sort(rows []int) {
	slices.SortStableFunc(rows, func(a, b int) (order int) {
		for _, key := range o.keys {
			order = cmp.Or(order, cmp.Compare(key[a], key[b]))
		}
		return order
	})
}
