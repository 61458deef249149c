package shapes

import (
	"fmt"
	"strings"
)

// String spells e as a formula does, as in 2*floor((frames + 1)/2).
func (e Extent) String() string {
	return e.spell(spelling{func(s Size) string { return s.Name }, nil, "floor(%s/%d)"})
}

// Go spells e as an expression of ints, given the spelling of each size and of any of its quotients.
func (e Extent) Go(size func(Size) string, quotients map[Extent]string) string {
	return e.spell(spelling{size, quotients, "(%s/%d)"})
}

// Quotients lists those in e that are rounded down, each after those within it.
func (e Extent) Quotients() (all []Extent) {
	for _, t := range e.terms() {
		for _, a := range t.factors {
			if a.divisor > 0 {
				all = append(append(all, a.dividend.Quotients()...), a.extent())
			}
		}
	}
	return all
}

type spelling struct {
	size      func(Size) string
	quotients map[Extent]string
	floor     string // the format of any other quotient
}

func (s spelling) quotient(a *atom) string {
	if name, ok := s.quotients[a.extent()]; ok {
		return name
	}
	dividend := a.dividend.spell(s)
	if strings.Contains(dividend, " ") {
		dividend = "(" + dividend + ")"
	}
	return fmt.Sprintf(s.floor, dividend, a.divisor)
}

func (e Extent) spell(s spelling) string {
	var text strings.Builder
	for _, negative := range []bool{false, true} { // 8 - n reads better than -n + 8
		for _, t := range e.allTerms() {
			if t.coefficient == 0 || t.coefficient < 0 != negative {
				continue
			}
			switch {
			case negative && text.Len() == 0:
				text.WriteString("-")
			case negative:
				text.WriteString(" - ")
			case text.Len() > 0:
				text.WriteString(" + ")
			}
			text.WriteString(term{max(t.coefficient, -t.coefficient), t.factors}.spell(s))
		}
	}
	if text.Len() == 0 {
		return "0"
	}
	return text.String()
}

// spell divides last, so that each step gives a whole number.
func (t term) spell(s spelling) string {
	var factors []string
	divisor := 1
	for _, a := range t.factors {
		if a.divisor == 0 {
			factors, divisor = append(factors, s.size(a.size)), divisor*a.size.Multiple
		} else {
			factors = append(factors, s.quotient(a))
		}
	}
	common := gcd(t.coefficient, divisor)
	if t.coefficient != common || factors == nil {
		factors = append([]string{fmt.Sprint(t.coefficient / common)}, factors...)
	}
	if divisor == common {
		return strings.Join(factors, "*")
	}
	return fmt.Sprint(strings.Join(factors, "*"), "/", divisor/common)
}

// Magnitude is no less than that of any number on the way to e's value, as Go spells it.
func (e Extent) Magnitude() float64 {
	var all, within float64
	for _, t := range e.allTerms() {
		coefficient, product := max(t.coefficient, -t.coefficient), 1.0
		for _, a := range t.factors {
			if a.divisor == 0 { // a size is divided by its multiple last, but for what the coefficient has of that
				coefficient, product = coefficient/gcd(coefficient, a.size.Multiple), product*float64(a.size.Max)
			} else {
				product, within = product*float64(max(1, a.dividend.Max()/a.divisor)), max(within, a.dividend.Magnitude(), float64(a.divisor))
			}
		}
		all += float64(coefficient) * product
	}
	return max(all, within)
}
