package holdout

import (
	"cmp"
	"slices"
)

// Folds deals the rows into n folds, those of each class alike. Each split holds out one of them.
func (t *Table) Folds(n int, seed uint64) []Split {
	groups := t.shuffled(t.grain(), seed)
	// Large groups go first, so that the small ones can even the folds out.
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(a.stratum-b.stratum, len(b.rows)-len(a.rows))
	})
	dealtTo, sizes, ofClass := make([]int, t.Len()), make([]int, n), make([]int, n)
	for i, g := range groups {
		if i > 0 && g.stratum != groups[i-1].stratum {
			clear(ofClass)
		}
		to := 0
		for fold := range n {
			if cmp.Or(ofClass[fold]-ofClass[to], sizes[fold]-sizes[to]) < 0 {
				to = fold
			}
		}
		ofClass[to], sizes[to] = ofClass[to]+len(g.rows), sizes[to]+len(g.rows)
		for _, row := range g.rows {
			dealtTo[row] = to
		}
	}
	folds, held := make([]Split, n), make([]bool, t.Len())
	for fold := range folds {
		for row, to := range dealtTo {
			held[row] = to == fold
		}
		folds[fold] = splitBy(held)
	}
	return folds
}

// FoldsInTime cuts the rows into n + 1 periods. Each but the first is a fold, which learns from those before it.
func (t *Table) FoldsInTime(n int) []Split {
	order, folds := t.inTimeOrder(), make([]Split, n)
	for k := n - 1; k >= 0; k-- {
		start := t.newMoment(order, len(order)-len(order)/(k+2), 1)
		folds[k], order = splitAt(order, start), order[:start]
	}
	return folds
}
