package shapes

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// Min is the least value of e, or for an intricate one a number below that.
func (e Extent) Min() int {
	if e.varying == nil {
		return e.constant
	}
	return e.constant + e.varying.low
}

// Max is the greatest value of e, or for an intricate one a number above that. Memory is planned for it.
func (e Extent) Max() int {
	if e.varying == nil {
		return e.constant
	}
	return e.constant + e.varying.high
}

// Scaled gives each size the value nearest to a share of its greatest, for [Extent.At].
func Scaled(share float64) func(Size) int {
	return func(s Size) int { return max(s.Min, int(share*float64(s.Max/s.Multiple)+0.5)*s.Multiple) }
}

// AtMost reports whether e ≤ other at all sizes.
func (e Extent) AtMost(other Extent) bool { return other.Minus(e).Min() >= 0 }

// Below reports whether e < other at all sizes.
func (e Extent) Below(other Extent) bool { return e.Shifted(1).AtMost(other) }

// Ordered gives the smaller and the larger of two, unless that depends on the sizes.
func Ordered(a, b Extent) (smaller, larger Extent, ok bool) {
	if a.AtMost(b) {
		return a, b, true
	}
	return b, a, b.AtMost(a)
}

// Sizes lists those that e depends on, by name.
func (e Extent) Sizes() (sizes []Size) {
	for _, t := range e.terms() {
		for _, a := range t.factors {
			if sizes = append(sizes, a.dividend.Sizes()...); a.divisor == 0 {
				sizes = append(sizes, a.size)
			}
		}
	}
	slices.SortFunc(sizes, func(a, b Size) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(sizes)
}

// Where names sizes at which e's value passes a test, as in " when tokens is 3", for the end of a message.
// It is empty if e is a constant, or if it finds none.
func (e Extent) Where(test func(value int) bool) string {
	sizes := e.Sizes()
	for value := range e.corners(sizes) {
		if len(sizes) > 0 && test(e.At(value)) {
			words := make([]string, len(sizes))
			for i, s := range sizes {
				words[i] = fmt.Sprint(s.Name, " is ", value(s))
			}
			return " when " + strings.Join(words, " and ")
		}
	}
	return ""
}

// WhereDiffer is Where for two extents that should be equal.
func WhereDiffer(a, b Extent) string { return a.Minus(b).Where(func(n int) bool { return n != 0 }) }

// WhereBeyond is Where for an extent that should be at most another.
func WhereBeyond(e, most Extent) string {
	return e.Minus(most).Where(func(n int) bool { return n > 0 })
}

// maxCorners bounds the points at which a polynomial is tried.
const maxCorners = 1 << 14

// corners yields the points within one period of either end of each size, as many as maxCorners. Between those a
// polynomial of the first degree in each size only repeats itself, higher or lower, and so has its extremes among them.
// Of a size in which it has a higher degree, all values are corners.
func (e Extent) corners(sizes []Size) iter.Seq[func(Size) int] {
	counts, all := e.cornerCounts(sizes)
	values := make([]int, len(sizes))
	value := func(s Size) int { return values[slices.Index(sizes, s)] }
	return func(yield func(func(Size) int) bool) {
		for corner := range min(all, maxCorners) {
			for i, s := range sizes {
				count := counts[i]
				values[i] = s.Min + corner%count*s.Multiple
				if 2*(corner%count) >= count {
					values[i] = s.Max - (count-1-corner%count)*s.Multiple
				}
				corner /= count
			}
			if !yield(value) {
				return
			}
		}
	}
}

// cornerCounts has the values of each size among the corners, and the number of those, unless that is beyond maxCorners.
func (e Extent) cornerCounts(sizes []Size) (counts []int, all int) {
	period, all := e.period(), 1
	for _, s := range sizes {
		count := min((s.Max-s.Min)/s.Multiple+1, 2*maxCorners)
		if e.degree(s) <= 1 {
			count = min(count, 2*period)
		}
		counts, all = append(counts, count), min(all*count, maxCorners+1)
	}
	return counts, all
}

// period is a number of multiples of a size after which all of e's quotients round alike again.
func (e Extent) period() int {
	period := 1
	for _, t := range e.terms() {
		for _, a := range t.factors {
			own := min(max(a.divisor, 1), maxCorners) * a.dividend.period()
			period = min(period/gcd(period, own)*own, maxCorners)
		}
	}
	return period
}

// degree is the highest power of a size in e.
func (e Extent) degree(s Size) (most int) {
	for _, t := range e.terms() {
		degree := 0
		for _, a := range t.factors {
			if degree += a.dividend.degree(s); a.size == s {
				degree++
			}
		}
		most = max(most, degree)
	}
	return most
}

// bounds are exact where the corners hold the extremes. Elsewhere each term is bounded by itself.
func (p *polynomial) bounds() (low, high int) {
	e := Extent{varying: p}
	sizes := e.Sizes()
	if _, corners := e.cornerCounts(sizes); corners <= maxCorners {
		var values []int
		for value := range e.corners(sizes) {
			values = append(values, e.At(value))
		}
		return slices.Min(values), slices.Max(values)
	}
	for _, t := range p.terms {
		least, most := t.coefficient, t.coefficient
		for _, a := range t.factors {
			if a.divisor == 0 {
				least, most = least*(a.size.Min/a.size.Multiple), most*(a.size.Max/a.size.Multiple)
			} else {
				least, most = least*(a.dividend.Min()/a.divisor), most*(a.dividend.Max()/a.divisor)
			}
		}
		low, high = low+min(least, most), high+max(least, most)
	}
	if least, most, ok := p.overOneAtom(); ok {
		return least, most
	}
	if least, most, ok := p.unrounded(max(high, -low)); ok {
		return max(low, least), min(high, most)
	}
	return low, high
}

// overOneAtom tries each value of a quotient, if p has nothing but its powers: the frames of a long sound are few.
func (p *polynomial) overOneAtom() (low, high int, ok bool) {
	a := p.terms[0].factors[0]
	isOther := func(b *atom) bool { return b.key != a.key }
	if a.divisor == 0 || len(p.terms) == 1 || a.dividend.Max()/a.divisor > maxCorners ||
		slices.ContainsFunc(p.terms, func(t term) bool { return slices.ContainsFunc(t.factors, isOther) }) {
		return 0, 0, false
	}
	var values []int
	for n := a.dividend.Min() / a.divisor; n <= a.dividend.Max()/a.divisor; n++ {
		total := 0
		for _, t := range p.terms {
			product := t.coefficient
			for range t.factors {
				product *= n
			}
			total += product
		}
		values = append(values, total)
	}
	return slices.Min(values), slices.Max(values), true
}

// unrounded bounds p as if its outermost quotient were exact, and adds what rounding that may change. So a remainder is
// small although its terms are large. It fails if there is no quotient, or if the numbers, which reach a magnitude, might overflow.
func (p *polynomial) unrounded(magnitude int) (low, high int, ok bool) {
	quotients := slices.DeleteFunc(slices.Clone(p.terms), func(t term) bool { return len(t.factors) > 1 || t.factors[0].divisor == 0 })
	if len(quotients) == 0 {
		return 0, 0, false
	}
	t := slices.MaxFunc(quotients, func(a, b term) int { // a key has those of the quotients within
		return cmp.Or(len(a.factors[0].dividend.Key())-len(b.factors[0].dividend.Key()), a.factors[0].divisor-b.factors[0].divisor)
	})
	a := t.factors[0].overFinest(quotients)
	common := gcd(max(t.coefficient, -t.coefficient), a.divisor)
	scale, times := a.divisor/common, t.coefficient/common
	if scale > 1 && float64(scale)*float64(magnitude+max(t.coefficient, -t.coefficient)) > math.MaxInt/1024 {
		return 0, 0, false
	}
	// One sum, since each is bounded in this way again.
	others := slices.DeleteFunc(slices.Clone(p.terms), func(u term) bool { return u.key() == t.key() })
	scaled, lost := sum(0, append(scaledTerms(others, scale), scaledTerms(a.dividend.allTerms(), times)...)), -times*(a.divisor-1)
	return -floorDiv(-scaled.Min()-min(lost, 0), scale), floorDiv(scaled.Max()+max(lost, 0), scale), true
}

// overFinest is a as the quotient of one of some others, where it is that: ⌊n/6⌋ is ⌊⌊n/2⌋/3⌋. They then round together.
func (a *atom) overFinest(others []term) *atom {
	best := a
	for _, t := range others {
		b := t.factors[0]
		if b.divisor >= a.divisor || a.divisor%b.divisor != 0 || a.divisor/b.divisor >= best.divisor {
			continue
		}
		if shift := a.dividend.Minus(b.dividend); !shift.Varies() && shift.constant%b.divisor == 0 {
			best = &atom{dividend: b.extent().Shifted(shift.constant / b.divisor), divisor: a.divisor / b.divisor}
		}
	}
	return best
}

func scaledTerms(terms []term, n int) (scaled []term) {
	for _, t := range terms {
		scaled = append(scaled, term{n * t.coefficient, t.factors})
	}
	return scaled
}
