package shapes

import "slices"

// A condition is an extent that is 1 at the sizes at which it holds, and 0 at the others.

// IsAtLeast is the condition that e ≥ other.
func (e Extent) IsAtLeast(other Extent) Extent {
	excess := e.Minus(other)
	beyond := max(excess.Max(), -excess.Min()) + 1
	return quotient(excess.Shifted(beyond), beyond)
}

// Not is the opposite of a condition.
func (e Extent) Not() Extent { return Of(1).Minus(e) }

// Or is the condition that either of two holds.
func (e Extent) Or(other Extent) Extent {
	if e.Is(0) || other.Is(0) {
		return e.Plus(other)
	}
	return e.Plus(other).IsAtLeast(Of(1))
}

// All is the condition that each of some holds. Their product would say so too, but its degree and its terms multiply.
func All(conditions ...Extent) Extent {
	if len(conditions) == 1 {
		return conditions[0]
	}
	var held Extent
	for _, c := range conditions {
		held = held.Plus(c)
	}
	return held.IsAtLeast(Of(len(conditions)))
}

// MaxUnless estimates the greatest value of e where a condition does not hold. It tries ever fewer values towards each bound.
func (e Extent) MaxUnless(condition Extent) (most int) {
	sizes := condition.Sizes()
	values := make([]int, len(sizes))
	value := func(s Size) int {
		if i := slices.Index(sizes, s); i >= 0 {
			return values[i]
		}
		return s.Max
	}
	var try func(i int)
	try = func(i int) {
		if i == len(sizes) {
			most = max(most, e.At(value)*(1-condition.At(value)))
			return
		}
		for s, n := sizes[i], sizes[i].Min; values[i] != s.Max; n += max(1, n/s.Multiple/2) * s.Multiple {
			values[i] = min(n, s.Max)
			try(i + 1)
		}
		values[i] = 0
	}
	try(0)
	return most
}
