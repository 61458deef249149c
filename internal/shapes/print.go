package shapes

import (
	"fmt"
	"strings"
)

// String spells e as a formula does, as in 2*floor((frames + 1)/2).
func (e Extent) String() string {
	return e.spell(func(s Size) string { return s.Name }, "floor(%s/%d)")
}

// Go spells e as an expression of ints, given the spelling of each size.
func (e Extent) Go(name func(Size) string) string { return e.spell(name, "(%s/%d)") }

func (e Extent) spell(name func(Size) string, floor string) string {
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
			text.WriteString(term{max(t.coefficient, -t.coefficient), t.factors}.spell(name, floor))
		}
	}
	if text.Len() == 0 {
		return "0"
	}
	return text.String()
}

// spell divides last, so that each step gives a whole number.
func (t term) spell(name func(Size) string, floor string) string {
	var factors []string
	divisor := 1
	for _, a := range t.factors {
		if a.divisor == 0 {
			factors, divisor = append(factors, name(a.size)), divisor*a.size.Multiple
			continue
		}
		dividend := a.dividend.spell(name, floor)
		if strings.Contains(dividend, " ") {
			dividend = "(" + dividend + ")"
		}
		factors = append(factors, fmt.Sprintf(floor, dividend, a.divisor))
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
