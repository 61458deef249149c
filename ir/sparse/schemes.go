package sparse

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// scheme is a way to get every place of a core from a sweep forwards, one in reverse, or both.
type scheme interface {
	// colour gives the columns their colours in the forward sweep, and the rows theirs in the reverse one.
	colour() (forward, reverse colouring)
	findings(forward, reverse colouring, byRow, byColumn located) iter.Seq[finding]
}

// finding is where the sweeps have left a place of the core, or the sum of some in one row and one variable.
type finding struct{ row, column, at int32 }

// candidate is a scheme, with what is known of it before any colouring.
type candidate struct {
	scheme
	mode  desc.Mode
	least int // colours
}

// byVariable is the core with its columns, and if it is symmetric its rows too, joined into variables.
func (f *factors) byVariable(symmetric bool) Pattern {
	return patternOf(f.core.Height(), f.core.Width, func(yield func(int32, int32) bool) {
		for i, k := range f.core.All() {
			if symmetric {
				i = f.variable[i]
			}
			if !yield(i, f.variable[k]) {
				return
			}
		}
	})
}

// spread gives each column the colour of its variable.
func (f *factors) spread(c colouring) colouring {
	for k, v := range f.variable {
		c.of[k] = c.of[v]
	}
	return c
}

// firstOfVariable returns a function that reports, of the places of the core in order, whether each is the first in its row and variable.
func (f *factors) firstOfVariable() func(i, k int32) bool {
	lastRow := slices.Repeat([]int32{-1}, f.core.Width)
	return func(i, k int32) bool {
		seen := lastRow[f.variable[k]] == i
		lastRow[f.variable[k]] = i
		return !seen
	}
}

// partition leaves whole rows, or whole columns, of a Jacobian to reverse mode, and the rest to forward mode.
type partition struct {
	*factors
	joined    Pattern
	inReverse func(row, variable int32) bool
}

// partitions are the pure modes, and those that leave the dense rows or the dense columns to the other mode.
func (f *factors) partitions() []candidate {
	rows := f.byVariable(false)
	columns := rows.transposed()
	all := []candidate{
		{partition{f, rows, func(_, _ int32) bool { return true }}, desc.Reverse, columns.longestRow()},
		{partition{f, rows, func(_, _ int32) bool { return false }}, desc.Forward, rows.longestRow()},
	}
	if dense, least := denseRows(rows); dense != nil {
		all = append(all, candidate{partition{f, rows, func(i, _ int32) bool { return dense[i] }}, desc.Mixed, least})
	}
	if dense, least := denseRows(columns); dense != nil {
		all = append(all, candidate{partition{f, rows, func(_, k int32) bool { return !dense[k] }}, desc.Mixed, least})
	}
	return all
}

func (p partition) colour() (forward, reverse colouring) {
	inForward := p.joined.where(func(i, k int32) bool { return !p.inReverse(i, k) })
	return p.spread(colourColumns(inForward)), colourColumns(p.joined.where(p.inReverse).transposed())
}

func (p partition) findings(forward, reverse colouring, byRow, byColumn located) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		isFirst, more := p.firstOfVariable(), true
		for i, k := range p.core.All() {
			if p.inReverse(i, p.variable[k]) {
				more = yield(finding{i, k, byColumn.at(k, reverse.of[i])})
			} else if isFirst(i, k) {
				more = yield(finding{i, k, byRow.at(i, forward.of[k])})
			}
			if !more {
				return
			}
		}
	}
}

// stars is a star colouring of a Hessian. Its hubs, the dense variables, have colours of their own. Their rows,
// which would keep all other columns apart, are read off their columns. By symmetry, a colour can go in either mode.
type stars struct {
	*factors
	joined Pattern
	hubs   []bool // by variable; nil if there are none
	mode   desc.Mode
}

func (f *factors) stars() []candidate {
	joined := f.byVariable(true)
	if f.asymmetric {
		return []candidate{{stars{f, joined, nil, desc.Forward}, desc.Forward, joined.longestRow()}}
	}
	hubs, least := denseRows(joined)
	modes := []desc.Mode{desc.Forward, desc.Reverse}
	if hubs != nil {
		modes = append(modes, desc.Mixed)
	}
	all := make([]candidate, len(modes))
	for i, mode := range modes {
		all[i] = candidate{stars{f, joined, hubs, mode}, mode, least}
	}
	return all
}

func (s stars) isHub(k int32) bool { return s.hubs != nil && s.hubs[s.variable[k]] }

func (s stars) colour() (forward, reverse colouring) {
	rest := s.spread(colourColumns(s.joined.where(func(i, k int32) bool { return !s.isHub(i) && !s.isHub(k) })))
	hubs := s.spread(colourColumns(s.joined.where(func(_, k int32) bool { return s.isHub(k) })))
	switch s.mode {
	case desc.Forward:
		return rest.then(hubs), colouring{}
	case desc.Reverse:
		return colouring{}, rest.then(hubs)
	default:
		return rest, hubs
	}
}

func (s stars) findings(forward, reverse colouring, byRow, byColumn located) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		isFirst := s.firstOfVariable()
		for i, k := range s.core.All() {
			if s.isHub(i) && !s.isHub(k) || !isFirst(i, k) {
				continue
			}
			results, colours := byRow, forward
			if s.mode == desc.Reverse || s.mode == desc.Mixed && s.isHub(k) {
				results, colours = byColumn, reverse
			}
			at := results.at(i, colours.of[k])
			if !yield(finding{i, k, at}) || s.isHub(k) && !s.isHub(i) && !yield(finding{k, i, at}) {
				return
			}
		}
	}
}
