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

func signOf(v *Value) sign {
	switch v.Op {
	case Const:
		if v.Number == 0 {
			return notNegative
		} else if v.Number > 0 {
			return positive
		}
	case Read:
		if v.Extent.Min() > 0 {
			return positive
		}
	case Abs, Exp, Sigmoid:
		return notNegative
	case Max:
		return max(v.Args[0].sign, v.Args[1].sign)
	case Add:
		if a, b := v.Args[0].sign, v.Args[1].sign; min(a, b) > anySign {
			return max(a, b)
		}
	case Mul, Div, Min:
		if a, b := v.Args[0], v.Args[1]; a == b && v.Op == Mul {
			return max(a.sign, notNegative)
		}
		return min(v.Args[0].sign, v.Args[1].sign)
	case Sqrt, Sum, Maximum, View, Custom, Variable:
		return v.Args[0].sign
	}
	return anySign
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
	}
	switch v.Op {
	case Div, Mod:
		return v.Args[1].sign != positive && (v.Args[1].Op != Const || v.Args[1].Is(0))
	case Sqrt:
		return v.Args[0].sign == anySign
	case Log:
		return v.Args[0].sign != positive
	default:
		return v.Op == Exp || v.Op == Pow
	}
}

// MayBeNonFinite reports whether v may be infinite or NaN, as a Singular value or such a constant may.
func (v *Value) MayBeNonFinite() bool {
	return v.Singular || v.Op == Const && (math.IsInf(v.Number, 0) || math.IsNaN(v.Number))
}

// MayBeZero reports whether some element of v may be zero.
func (v *Value) MayBeZero() bool { return v.sign != positive && (v.Op != Const || v.Is(0)) }
