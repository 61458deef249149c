package holdout

import (
	"cmp"
	"math"
	"slices"
)

// Split is the ascending numbers of the rows to learn from, and of those to judge by.
type Split struct{ Train, Held []int }

func splitBy(held []bool) (s Split) {
	for row, isHeld := range held {
		if isHeld {
			s.Held = append(s.Held, row)
		} else {
			s.Train = append(s.Train, row)
		}
	}
	return s
}

func rounded(share float64, rows int) int { return int(math.Round(share * float64(rows))) }

// ByContent holds out a share of each class, but never all of it, and no row that is marked as seen.
func (t *Table) ByContent(share float64, seed uint64, seen []bool) (Split, Record) {
	held, record := make([]bool, t.Len()), t.record()
	if share == 0 {
		return splitBy(held), record
	}
	if t.names != nil {
		return t.byName(share, seed, seen)
	}
	draw := &Draw{Seed: seed, Grain: t.grain()}
	groups := t.shuffled(draw.Grain, seed)
	draw.Largest = t.largestGroup(share, len(groups))
	left := t.classSizes()
	wanted, full := quotas(left, share), make([]bool, len(left))
	draw.Below = make([]uint64, len(left))
	for _, g := range groups {
		if len(g.rows) > draw.Largest || slices.ContainsFunc(g.rows, func(row int) bool { return seen[row] }) {
			continue
		}
		// Each class gives its first groups and no later one, so that one key tells them from the rest.
		taken := !slices.ContainsFunc(g.rows, func(row int) bool {
			class := t.class(row)
			return full[class] || wanted[class] <= 0 || left[class] <= len(g.rows)
		})
		for _, row := range g.rows {
			if class := t.class(row); taken {
				held[row], draw.Below[class] = true, g.key(seed)+1
				wanted[class]--
				left[class]--
			} else {
				full[class] = true
			}
		}
	}
	record.Draw = draw
	return splitBy(held), record
}

// quotas divides a share of all rows among the classes.
func quotas(sizes []int, share float64) (quotas []int) {
	before := 0
	for _, size := range sizes {
		quotas = append(quotas, rounded(share, before+size)-rounded(share, before))
		before += size
	}
	return quotas
}

// largestGroup keeps a row that is very common, such as one of zeros, from being most of what is held out.
func (t *Table) largestGroup(share float64, groups int) int {
	return max(rounded(share, t.Len())/2, 4*t.Len()/max(groups, 1))
}

// Steady is the split for a caller that keeps no Record: a row's own content decides, whichever others there are.
// So the share is met only on average. Unless it is 0, neither side is left empty if there are two groups.
func (t *Table) Steady(share float64, seed uint64) Split {
	held := make([]bool, t.Len())
	if share == 0 {
		return splitBy(held)
	}
	grain := t.grain()
	if grain == sameInputs { // which a table comes to as it grows, and whose keys are others
		grain = sameValues
	}
	groups := t.shuffled(grain, seed)
	largest, some := t.largestGroup(share, len(groups)), false
	for i, g := range groups {
		if some && float64(g.key(seed)) >= share*0x1p53 || i == len(groups)-1 {
			break
		}
		if len(g.rows) <= largest {
			for _, row := range g.rows {
				held[row], some = true, true
			}
		}
	}
	return splitBy(held)
}

// ByTime holds out the latest rows: a share of the scored ones, and at least so many rows if that is any.
// They all come after every row that is marked as seen.
func (t *Table) ByTime(share float64, least int, seen []bool) (Split, Record) {
	order := t.inTimeOrder()
	var scored []int // places in order
	earliest := 1
	for at, row := range order {
		if t.Unscored == nil || !t.Unscored[row] {
			scored = append(scored, at)
		}
		if seen[row] {
			earliest = at + 1
		}
	}
	cut := len(order)
	if count := min(rounded(share, len(scored)), len(scored)-1); count > 0 {
		cut = t.newMoment(order, min(scored[len(scored)-count], len(order)-least), earliest)
	}
	if len(scored) == 0 || cut > scored[len(scored)-1] {
		cut = len(order)
	}
	s, record := splitAt(order, cut), t.record()
	switch {
	case t.Times == nil:
		record = t.Pick(s.Train).record()
	case len(s.Held) > 0:
		record.Cut = &Cut{t.Clock, t.Times[order[cut]]}
	}
	return s, record
}

func splitAt(order []int, cut int) Split {
	return Split{slices.Sorted(slices.Values(order[:cut])), slices.Sorted(slices.Values(order[cut:]))}
}

func (t *Table) inTimeOrder() []int {
	rows := t.All()
	if t.Times != nil {
		slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(t.Times[a], t.Times[b]) })
	}
	return rows
}

// newMoment moves a place in rows, which are in time order, so that it parts no rows of one time and is not before
// the earliest. It takes the nearer side of those rows, unless no row would come after that.
func (t *Table) newMoment(rows []int, at, earliest int) int {
	if at = max(at, earliest); t.Times == nil || at >= len(rows) {
		return min(at, len(rows))
	}
	now := func(place int) bool { return cmp.Compare(t.Times[rows[place]], t.Times[rows[at]]) == 0 }
	first, next := at, at
	for first > 0 && now(first-1) {
		first--
	}
	for next < len(rows) && now(next) {
		next++
	}
	if first >= earliest && (at-first <= next-at || next == len(rows)) {
		return first
	}
	return next
}
