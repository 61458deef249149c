package graph

import (
	"math"
	"slices"
)

// sign is what is known of every element of a value. It lets x / sqrt(variance + ε) count as finite.
type sign int8

const (
	anySign sign = iota
	notNegative
	positive
)

func always(s sign) func(*Value) sign { return func(*Value) sign { return s } }

func signOfFirst(v *Value) sign  { return v.Args[0].sign }
func weakerSign(v *Value) sign   { return min(v.Args[0].sign, v.Args[1].sign) }
func strongerSign(v *Value) sign { return max(v.Args[0].sign, v.Args[1].sign) }

func signOfNumber(v *Value) sign {
	switch {
	case v.Number > 0:
		return positive
	case v.Number == 0:
		return notNegative
	default:
		return anySign
	}
}

func signOfRead(v *Value) sign {
	if v.Extent.Min() > 0 {
		return positive
	}
	return anySign
}

// signOfVariable knows nothing of one with a name, as a loop may give that any value.
func signOfVariable(v *Value) sign {
	if v.Name != "" {
		return anySign
	}
	return signOfFirst(v)
}

func signOfSum(v *Value) sign {
	if weakerSign(v) == anySign {
		return anySign
	}
	return strongerSign(v)
}

func signOfProduct(v *Value) sign {
	if v.Args[0] == v.Args[1] {
		return max(signOfFirst(v), notNegative)
	}
	return weakerSign(v)
}

func never(*Value) bool       { return false }
func mayOverflow(*Value) bool { return true }

func mayDivideByZero(v *Value) bool { return v.Args[1].MayBeZero() }

// unless is for a function that is finite where its argument has some sign.
func unless(least sign) func(*Value) bool {
	return func(v *Value) bool { return signOfFirst(v) < least }
}

func isSingular(v *Value) bool {
	isNonFinite := func(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) }
	switch {
	case v.Op == Const: // what is regular may use an infinity, as a mask does
		return false
	case slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Singular }):
		return true
	case v.Label.Regular:
		return false
	case isNonFinite(v.Number) || slices.ContainsFunc(v.Numbers, isNonFinite):
		return true
	case slices.ContainsFunc(v.Args, func(arg *Value) bool { return isNonFinite(arg.Number) }):
		return true
	default:
		return ops[v.Op].singular(v)
	}
}

// MayBeNonFinite reports whether v may be infinite or NaN, as a Singular value or such a constant may.
func (v *Value) MayBeNonFinite() bool {
	return v.Singular || v.Op == Const && (math.IsInf(v.Number, 0) || math.IsNaN(v.Number))
}

// MayBeZero reports whether some element of v may be zero.
func (v *Value) MayBeZero() bool { return v.sign != positive && (v.Op != Const || v.Is(0)) }
