package draft

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// Formula parses a formula that is part of this program.
func Formula(text string) *formula.Expr {
	e, fault := formula.Parse(text)
	if fault != nil {
		panic(text)
	}
	return e
}

// bindings gives the term that each name of a pattern stands for.
type bindings map[string]*Term

// matcher finds patterns, which are formulas whose names stand for any term.
type matcher struct {
	exact bool // compare numbers in float64; else as float32, which is how the model holds them
}

// match calls found for each way in which t has the form of pattern, until found accepts one.
func (m matcher) match(pattern *formula.Expr, t *Term, bound bindings, found func(bindings) bool) bool {
	if want, ok := literal(pattern); ok {
		got, ok := t.number()
		return ok && m.equal(got, want) && found(bound)
	}
	if pattern.Form == formula.Ref {
		if earlier, ok := bound[pattern.Name]; ok {
			return same(earlier, t, 2) && found(bound)
		}
		more := bindings{pattern.Name: t}
		maps.Copy(more, bound)
		return found(more)
	}
	if t.form != call || t.function != pattern.Name {
		return false
	}
	if m.matchAll(pattern.Args, t.args, bound, found) {
		return true
	}
	commutes := slices.Contains([]string{"+", "*", "min", "max"}, t.function)
	return commutes && m.matchAll(pattern.Args, []*Term{t.args[1], t.args[0]}, bound, found)
}

func (m matcher) matchAll(patterns []*formula.Expr, terms []*Term, bound bindings, found func(bindings) bool) bool {
	if len(patterns) == 0 {
		return found(bound)
	}
	return m.match(patterns[0], terms[0], bound, func(bound bindings) bool {
		return m.matchAll(patterns[1:], terms[1:], bound, found)
	})
}

// find gives the first way in which t has the form of pattern.
func (m matcher) find(pattern *formula.Expr, t *Term) (bound bindings, ok bool) {
	ok = m.match(pattern, t, nil, func(b bindings) bool { bound = b; return true })
	return bound, ok
}

func (m matcher) equal(a, b float64) bool {
	if m.exact {
		return a == b || math.Nextafter(a, b) == b // exporters compute 1/√2 in two ways
	}
	return float32(a) == float32(b)
}

func literal(e *formula.Expr) (float64, bool) { return e.Value, e.Form == formula.Number }

// same reports whether a and b are surely equal, looking no deeper than depth.
func same(a, b *Term, depth int) bool {
	switch {
	case a == b:
		return true
	case a.form != b.form:
		return false
	case a.form == join:
		return slices.Equal(a.spans, b.spans)
	case a.form == constant:
		return !a.learns && !b.learns && slices.Equal(a.values, b.values)
	default:
		return a.form == call && depth > 0 && a.function == b.function &&
			slices.EqualFunc(a.args, b.args, func(a, b *Term) bool { return same(a, b, depth-1) })
	}
}

// instantiate makes the term that pattern spells.
func instantiate(pattern *formula.Expr, bound bindings) *Term {
	switch pattern.Form {
	case formula.Number:
		return &Term{form: constant, size: 1, values: []float64{pattern.Value}}
	case formula.Ref:
		return bound[pattern.Name]
	default:
		args := make([]*Term, len(pattern.Args))
		for i, arg := range pattern.Args {
			args[i] = instantiate(arg, bound)
		}
		return newCall(pattern.Name, args...)
	}
}
