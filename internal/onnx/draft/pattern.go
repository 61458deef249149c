package draft

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// A pattern is a formula whose names stand for any term. A product matches whatever the order and the
// grouping of its factors, and all reductions in a pattern run along the same axes.

// match is what has been found of a pattern so far.
type match struct {
	names   map[string]*term
	reduced Shape // the shape that the reductions leave of root's
	root    *term
}

// find gives the first way in which t has the form of pattern.
func find(pattern *formula.Expr, t *term) (found match, ok bool) {
	ok = match{root: t}.term(pattern, t, func(m match) bool { found = m; return true })
	return found, ok
}

// term calls next for each way in which t has the form of pattern, until next accepts one.
func (m match) term(pattern *formula.Expr, t *term, next func(match) bool) bool {
	switch {
	case pattern.Form == formula.Number:
		x, ok := t.number()
		return ok && t.draft.near(x, pattern.Value) && next(m)
	case pattern.Form == formula.Ref:
		if earlier, ok := m.names[pattern.Name]; ok {
			return earlier == t && next(m)
		}
		names := map[string]*term{pattern.Name: t}
		maps.Copy(names, m.names)
		m.names = names
		return next(m)
	case t.elements != nil, t.integer.exists():
		return false
	case t.op == reduce && t.function == pattern.Name:
		reduced, ok := regroup(t.shape, t.args[0].Shape, m.root.shape)
		return ok && m.agree(reduced) && m.term(pattern.Args[0], t.args[0].term, next)
	case t.op != call:
		return false
	case pattern.Name == "*":
		return m.product(pattern, t, next)
	case t.function != pattern.Name || !m.aligned(t):
		return false
	}
	terms := make([]*term, len(t.args))
	for i, arg := range t.args {
		terms[i] = arg.term
	}
	if m.all(pattern.Args, terms, next) {
		return true
	}
	return commutes(t.function) && m.all(pattern.Args, []*term{terms[1], terms[0]}, next)
}

func (m *match) agree(reduced Shape) bool {
	if m.reduced == nil {
		m.reduced = reduced
	}
	return slices.Equal(m.reduced, reduced)
}

// aligned reports whether t repeats its operands only along the axes that the reductions run along.
func (m *match) aligned(t *term) bool {
	for _, arg := range t.args {
		if arg.Count() == t.count() || arg.IsLone() {
			continue
		}
		if reduced, ok := regroup(arg.Shape, t.shape, m.root.shape); !ok || !m.agree(reduced) {
			return false
		}
	}
	return true
}

func (m match) all(patterns []*formula.Expr, terms []*term, next func(match) bool) bool {
	if len(patterns) == 0 {
		return next(m)
	}
	return m.term(patterns[0], terms[0], func(m match) bool { return m.all(patterns[1:], terms[1:], next) })
}

// maxFactors is the most factors of a product in any pattern, numbers aside.
const maxFactors = 3

// product matches the factors of a product in any order. Numbers count only by their own product.
func (m match) product(pattern *formula.Expr, t *term, next func(match) bool) bool {
	var wanted []*formula.Expr
	coefficient := 1.0
	for ; pattern.Name == "*"; pattern = pattern.Args[0] {
		wanted = append(wanted, pattern.Args[1])
	}
	switch {
	case pattern.Form == formula.Number:
		coefficient = pattern.Value
	case pattern.Name == "neg":
		coefficient = -pattern.Args[0].Value
	default:
		wanted = append(wanted, pattern)
	}
	// A name may stand for a product itself, so the factors are tried at each degree of splitting.
	var try func(m match, whole, open []*term, number float64, splits int) bool
	try = func(m match, whole, open []*term, number float64, splits int) bool {
		if len(open) == 0 {
			return len(whole) == len(wanted) && t.draft.near(number, coefficient) && m.anyOrder(wanted, whole, next)
		}
		first, rest := open[0], open[1:]
		if x, ok := first.number(); ok {
			return try(m, whole, rest, number*x, splits)
		}
		split := m
		if factors, by := first.factors(); factors != nil && splits < 2*maxFactors && split.aligned(first) &&
			try(split, whole, slices.Concat(factors, rest), number*by, splits+1) {
			return true
		}
		return first != t && len(whole) < len(wanted) && try(m, append(slices.Clip(whole), first), rest, number, splits)
	}
	return try(m, nil, []*term{t}, 1, 0)
}

// factors gives the terms and the number that t is the product of, if it is one.
func (t *term) factors() ([]*term, float64) {
	if t.op != call || t.elements != nil || t.integer.exists() {
		return nil, 0
	}
	x := t.args[0].term
	y, isNumber := t.args[len(t.args)-1].term.number()
	switch {
	case t.function == "*":
		return []*term{x, t.args[1].term}, 1
	case t.function == "neg":
		return []*term{x}, -1
	case t.function == "/" && isNumber:
		return []*term{x}, 1 / y
	case t.function == "pow" && isNumber && (y == 2 || y == 3):
		return slices.Repeat([]*term{x}, int(y)), 1
	}
	return nil, 0
}

func (m match) anyOrder(patterns []*formula.Expr, terms []*term, next func(match) bool) bool {
	if len(patterns) == 0 {
		return next(m)
	}
	for i, t := range terms {
		others := slices.Concat(terms[:i], terms[i+1:])
		if m.term(patterns[0], t, func(m match) bool { return m.anyOrder(patterns[1:], others, next) }) {
			return true
		}
	}
	return false
}

// near reports whether a is b as the model would have rounded it, on its way through two operations.
func (d *Draft) near(a, b float64) bool {
	tolerance := 0x1p-23
	if d.Exact {
		tolerance = 0x1p-52
	}
	return math.Abs(a-b) <= tolerance*math.Abs(b)
}
