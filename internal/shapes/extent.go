// Package shapes holds the lengths of axes, which may depend on sizes that are known only at run time,
// and the rules by which operations combine them.
package shapes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Size is a length that each call gives: a multiple of Multiple, from Min to Max, which are multiples too.
type Size struct {
	Name               string
	Min, Max, Multiple int
}

// Extent is a whole number that may depend on sizes: a polynomial in them, and in quotients that are rounded down.
// Equal polynomials are ==. The zero Extent is 0.
type Extent struct {
	constant int
	varying  *polynomial // nil for a constant
}

// polynomial has no constant term. There is one pointer for each.
type polynomial struct {
	terms     []term // in the order of their keys
	key       string
	low, high int
}

type term struct {
	coefficient int
	factors     []*atom // in the order of their keys
}

// atom is a size over its multiple, or ⌊dividend/divisor⌋. It is never negative.
type atom struct {
	size     Size
	dividend Extent
	divisor  int // 0 for a size
	key      string
}

// Of is the constant n.
func Of(n int) Extent { return Extent{constant: n} }

// Extent is the value of s.
func (s Size) Extent() Extent {
	return (&atom{size: s, key: fmt.Sprint(s)}).extent().Scaled(s.Multiple)
}

func (a *atom) extent() Extent { return sum(0, []term{{1, []*atom{a}}}) }

func (t term) key() string {
	var key strings.Builder
	for _, a := range t.factors {
		key.WriteString(a.key)
	}
	return key.String()
}

func (e Extent) terms() []term {
	if e.varying == nil {
		return nil
	}
	return e.varying.terms
}

var polynomials sync.Map // by key

// sum gathers like terms. It may reorder the list.
func sum(constant int, terms []term) Extent {
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(a.key(), b.key()) })
	p := &polynomial{}
	for _, t := range terms {
		if last := len(p.terms) - 1; len(t.factors) == 0 {
			constant += t.coefficient
		} else if last >= 0 && p.terms[last].key() == t.key() {
			p.terms[last].coefficient += t.coefficient
		} else {
			p.terms = append(p.terms, t)
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(t term) bool { return t.coefficient == 0 })
	for _, t := range p.terms {
		p.key += fmt.Sprintf("%+d%s", t.coefficient, t.key())
	}
	known, ok := polynomials.Load(p.key)
	if !ok {
		p.low, p.high = p.bounds()
		known, _ = polynomials.LoadOrStore(p.key, p)
	}
	if p = known.(*polynomial); p.low == p.high {
		return Of(constant + p.low)
	}
	return Extent{constant, p}
}

// Shifted is e + n.
func (e Extent) Shifted(n int) Extent { return Extent{e.constant + n, e.varying} }

// Scaled is e·n.
func (e Extent) Scaled(n int) Extent { return e.Times(Of(n)) }

// Plus is e + other.
func (e Extent) Plus(other Extent) Extent {
	switch {
	case other.varying == nil:
		return e.Shifted(other.constant)
	case e.varying == nil:
		return other.Shifted(e.constant)
	}
	return sum(e.constant+other.constant, slices.Concat(e.terms(), other.terms()))
}

// Minus is e − other.
func (e Extent) Minus(other Extent) Extent { return e.Plus(other.Scaled(-1)) }

// Times is e·other.
func (e Extent) Times(other Extent) Extent {
	switch {
	case e.varying == nil && other.varying == nil:
		return Of(e.constant * other.constant)
	case other.Is(1):
		return e
	}
	var terms []term
	for _, a := range e.allTerms() {
		for _, b := range other.allTerms() {
			factors := slices.Concat(a.factors, b.factors)
			slices.SortFunc(factors, func(a, b *atom) int { return cmp.Compare(a.key, b.key) })
			terms = append(terms, term{a.coefficient * b.coefficient, factors})
		}
	}
	return sum(0, terms)
}

// allTerms has the constant last.
func (e Extent) allTerms() []term {
	return append(slices.Clip(e.terms()), term{coefficient: e.constant})
}

// Div is ⌊e/n⌋, for n > 0.
func (e Extent) Div(n int) Extent {
	if e.varying == nil {
		return Of(floorDiv(e.constant, n))
	}
	// What n divides comes out, and so does what all the rest has in common with n.
	var whole, rest []term
	common := n
	for _, t := range e.allTerms() {
		quotient := floorDiv(t.coefficient, n)
		whole, rest = append(whole, term{quotient, t.factors}), append(rest, term{t.coefficient - quotient*n, t.factors})
		if len(t.factors) > 0 {
			common = gcd(common, t.coefficient-quotient*n)
		}
	}
	for i := range rest {
		rest[i].coefficient /= common
	}
	return sum(0, whole).Plus(quotient(sum(0, rest), n/common))
}

// quotient is Div for a dividend that is never negative, and from which nothing is to come out.
func quotient(dividend Extent, divisor int) Extent {
	if dividend.varying == nil {
		return Of(dividend.constant / divisor)
	}
	if t := dividend.terms(); len(t) == 1 && t[0].coefficient == 1 && len(t[0].factors) == 1 && t[0].factors[0].divisor > 0 {
		inner := t[0].factors[0] // a quotient of a quotient is one
		return inner.dividend.Shifted(dividend.constant * inner.divisor).Div(divisor * inner.divisor)
	}
	return (&atom{dividend: dividend, divisor: divisor, key: fmt.Sprintf("(%s)/%d ", dividend.Key(), divisor)}).extent()
}

// CeilDiv is ⌈e/n⌉, for n > 0.
func (e Extent) CeilDiv(n int) Extent { return e.Shifted(n - 1).Div(n) }

// Mod is what Div leaves.
func (e Extent) Mod(n int) Extent { return e.Minus(e.Div(n).Scaled(n)) }

// Over is e/divisor, if the polynomial divides without a remainder.
func (e Extent) Over(divisor Extent) (quotient Extent, ok bool) {
	if divisor.Is(0) {
		return quotient, false
	}
	by := divisor.leading()
	for !e.Is(0) {
		t := e.leading()
		factors := slices.Clone(t.factors)
		for _, a := range by.factors {
			i := slices.IndexFunc(factors, func(b *atom) bool { return a.key == b.key })
			if i < 0 {
				return quotient, false
			}
			factors = slices.Delete(factors, i, i+1)
		}
		if t.coefficient%by.coefficient != 0 {
			return Extent{}, false
		}
		part := sum(0, []term{{t.coefficient / by.coefficient, factors}})
		quotient, e = quotient.Plus(part), e.Minus(part.Times(divisor))
	}
	return quotient, true
}

// leading is the term of the highest degree, and among those the last.
func (e Extent) leading() term {
	return slices.MaxFunc(e.allTerms(), func(a, b term) int { return cmp.Or(len(a.factors)-len(b.factors), cmp.Compare(a.key(), b.key())) })
}

// Varies reports whether e depends on a size.
func (e Extent) Varies() bool { return e.varying != nil }

// Is reports whether e is the constant n.
func (e Extent) Is(n int) bool { return e == Of(n) }

// Int is the value of an extent that cannot vary, such as an axis of a tensor. It panics on any other.
func (e Extent) Int() int {
	if e.Varies() {
		panic(fmt.Sprintf("shapes: %v is not a constant", e))
	}
	return e.constant
}

// Split is e as a constant and a rest that has none.
func (e Extent) Split() (constant int, varying Extent) { return e.constant, Extent{varying: e.varying} }

// Key is the same for equal extents, and for no others.
func (e Extent) Key() string {
	if e.varying == nil {
		return fmt.Sprint(e.constant)
	}
	return fmt.Sprint(e.constant, e.varying.key)
}

// At is the value of e, given that of each size.
func (e Extent) At(value func(Size) int) int {
	total := e.constant
	for _, t := range e.terms() {
		product := t.coefficient
		for _, a := range t.factors {
			if a.divisor == 0 {
				product *= value(a.size) / a.size.Multiple
			} else {
				product *= a.dividend.At(value) / a.divisor
			}
		}
		total += product
	}
	return total
}

func floorDiv(a, b int) int {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
