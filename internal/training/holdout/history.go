package holdout

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// History is the trainings that some weights have had. Weights files keep it as JSON.
type History []Record

// Record tells which rows a training learnt from: all of a table's, but for those that Draw or Cut held out.
type Record struct {
	Rows int    `json:"rows"`
	Sum  uint64 `json:"sum,string"` // of their hashes
	// Witnesses are part of the least hashes. Any table that has many of the rows has some of these.
	Witnesses []uint32 `json:"witnesses"`

	Draw *Draw `json:"draw,omitempty"`
	Cut  *Cut  `json:"cut,omitempty"`
}

// Draw holds out the groups of at most Largest rows whose key is below that of their class or, if they have names, their stratum.
type Draw struct {
	Seed    uint64   `json:"seed,string"`
	Grain   Grain    `json:"grain"`
	Largest int      `json:"largest"`
	Below   []uint64 `json:"below"`
	Spared  []uint64 `json:"spared,omitempty"` // the keys of groups that were learnt from all the same
}

// Cut holds out the rows from a time on.
type Cut struct {
	Clock string  `json:"column"`
	From  float64 `json:"from"`
}

// record is that of a training on all rows.
func (t *Table) record() Record {
	const witnesses = 24
	r, hashes := Record{Rows: t.Len(), Sum: sum(t.rows)}, slices.Compact(slices.Sorted(slices.Values(t.rows)))
	for _, hash := range hashes[:min(witnesses, len(hashes))] {
		r.Witnesses = append(r.Witnesses, uint32(hash))
	}
	return r
}

func sum(hashes []uint64) (sum uint64) {
	for _, hash := range hashes {
		sum += hash
	}
	return sum
}

// Whole is the history of weights that may have learnt from any of the rows.
func (t *Table) Whole() History { return History{t.record()} }

// Seen marks the rows that a history may have learnt from, and the others of their named groups.
func (t *Table) Seen(h History) []bool {
	seen, groups := make([]bool, t.Len()), map[Grain][]group{}
	for _, r := range h {
		start, end := t.locate(r)
		mark := func(row int, learnt bool) { seen[row] = seen[row] || learnt && start <= row && row < end }
		if r.Draw == nil {
			dated := r.Cut != nil && r.Cut.Clock == t.Clock && t.Times != nil
			for row := start; row < end; row++ {
				mark(row, !dated || cmp.Less(t.Times[row], r.Cut.From))
			}
			continue
		}
		if r.Draw.Grain == sameName {
			for row, learnt := range t.Pick(t.All()[start:end]).learntByName(r.Draw) {
				mark(start+row, learnt)
			}
			continue
		}
		if groups[r.Draw.Grain] == nil {
			groups[r.Draw.Grain] = t.groups(r.Draw.Grain)
		}
		for _, g := range groups[r.Draw.Grain] {
			for _, row := range g.rows {
				class := t.class(row)
				mark(row, len(g.rows) > r.Draw.Largest || class >= len(r.Draw.Below) || g.key(r.Draw.Seed) >= r.Draw.Below[class])
			}
		}
	}
	t.spreadOverGroups(seen)
	return seen
}

// locate gives the rows that may have been in a record's table. If that has only grown at one end, they are known
// exactly. If it has changed otherwise they are all, and of quite another table none.
func (t *Table) locate(r Record) (start, end int) {
	if extra := t.Len() - r.Rows; extra >= 0 && r.Rows >= 0 {
		if sum(t.rows[:r.Rows]) == r.Sum {
			return 0, r.Rows
		}
		if sum(t.rows[extra:]) == r.Sum {
			return extra, t.Len()
		}
	}
	if slices.ContainsFunc(t.rows, func(hash uint64) bool { return slices.Contains(r.Witnesses, uint32(hash)) }) {
		return 0, t.Len()
	}
	return 0, 0
}

// ByPlace is the split of the weights files that have no History: a shuffle of the rows' numbers, class by class.
func (t *Table) ByPlace(share float64, seed uint64) Split {
	order := rand.New(rand.NewPCG(seed, 2)).Perm(t.Len())
	slices.SortStableFunc(order, func(a, b int) int { return t.class(a) - t.class(b) })
	held, count := make([]bool, t.Len()), 0
	for i, row := range order {
		if i > 0 && t.class(order[i-1]) == t.class(row) && count < rounded(share, i+1) {
			held[row] = true
			count++
		}
	}
	return splitBy(held)
}
