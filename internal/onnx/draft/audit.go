package draft

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// Floats hold whole numbers without gaps up to a limit. Beyond it they round them, which does no harm
// to a number that only has to stay large: an id that is compared with 0, a count that becomes a float.
// It does harm to a remainder, or to a difference of large numbers. An audit tells the two apart.

// The limits are one short of 2²⁴ and 2⁵³, since the numbers after those round to them.
const (
	limit32 = 1<<24 - 1
	limit64 = 1<<53 - 1
)

// accuracy says of a term, when it is computed in floats, that it is exact as far as its magnitude is
// at most upTo. Where it is greater, so is the float, which has the same sign and nearly the same value.
type accuracy struct {
	upTo  float64
	cause *term // the term that has grown too large, unless upTo is infinite
}

// lost is the upTo of a term of which nothing can be said.
const lost = -1

var exact = accuracy{upTo: math.Inf(1)}

func (a accuracy) isExact() bool { return math.IsInf(a.upTo, 1) }

func (a accuracy) or(b accuracy) accuracy {
	if b.upTo < a.upTo {
		return b
	}
	return a
}

// orLost is a for a function that needs every digit.
func (a accuracy) orLost() accuracy {
	if a.isExact() {
		return a
	}
	return accuracy{lost, a.cause}
}

// audit finds the accuracy of terms in one precision.
type audit struct {
	ranges
	usual     ranges // if no mask or count is negative
	limit     float64
	found     map[*term]accuracy
	reducible map[remainder]bool
}

func newAudit(precision desc.Precision, assumed, usual bounds) *audit {
	a := &audit{rangesIf(assumed), rangesIf(usual), limit64, map[*term]accuracy{}, map[remainder]bool{}}
	if precision == desc.Float32 {
		a.limit = limit32
	}
	return a
}

func (a *audit) accuracy(t *term) accuracy {
	result, ok := a.found[t]
	if !ok {
		t.draft.Spend(16)
		if result = a.wrapped(t); !result.isExact() && a.of(t).Magnitude() <= result.upTo {
			result = exact
		}
		a.found[t] = result
	}
	return result
}

func (a *audit) wrapped(t *term) accuracy {
	plain := a.plain(t)
	switch {
	case t.elements != nil || !a.overflows(t):
		return plain
	case t.integer.Bits == 64 && a.onlyUnderflows(t):
		return plain.or(accuracy{a.limit, t})
	case t.integer.count() > a.limit:
		return accuracy{lost, t}
	case a.isPlainlyExact(t), a.reducesWithin(t, t.integer.count()):
		return exact
	}
	return plain.orLost()
}

// onlyUnderflows reports whether t is unsigned, and what it wraps round stays large.
func (a *audit) onlyUnderflows(t *term) bool {
	return !t.integer.Signed && interval.Of(-t.integer.count()/2, t.integer.count()).Holds(a.unwrapped(t))
}

func (a *audit) isPlainlyExact(t *term) bool { return a.unwrapped(t).Magnitude() <= a.plain(t).upTo }

// rounded is the accuracy of a result that the operation t rounds.
func (a *audit) rounded(t *term, span interval.Interval) accuracy {
	if span.Magnitude() <= a.limit {
		return exact
	}
	return accuracy{a.limit, t}
}

func (a *audit) least(operands []Value) accuracy {
	result := exact
	for _, v := range operands {
		result = result.or(a.accuracy(v.term))
	}
	return result
}

// plain is the accuracy of t before it wraps round.
func (a *audit) plain(t *term) accuracy {
	switch operands := t.picked(); {
	case t.elements != nil:
		if t.extent().Magnitude() <= a.limit || t.excess == nil && (a.limit == limit64 || t.value().All(isFloat32)) {
			return exact
		}
		return accuracy{a.limit, t}
	case t.op == pad:
		return a.least(operands).or(a.rounded(t, interval.Point(t.fill)))
	case operands != nil:
		return a.least(a.reachable(t))
	case !t.integer.exists():
		return exact // a float is what the model computes too
	}
	result := a.least(t.args).or(a.rounded(t, a.unwrapped(t)))
	switch {
	case t.isSum():
		summand := a.usual.summand(t)
		if result = result.or(a.rounded(t, a.summand(t).Sum(t.length()))); !result.isExact() {
			result.upTo -= float64(t.length()) * max(0, min(-summand.Low, summand.High))
		}
		return result
	case t.op == call:
		return a.call(t, result)
	case t.function == "argmax", t.function == "argmin":
		return result.orLost()
	}
	return result
}

func isFloat32(x float64) bool { return float64(float32(x)) == x || math.IsNaN(x) }

// call is plain for a function. rounded is the least accuracy among its operands and its own rounding.
func (a *audit) call(t *term, rounded accuracy) accuracy {
	first, second := t.args[0].term, t.args[min(1, len(t.args)-1)].term
	x, y := a.accuracy(first), a.accuracy(second)
	switch {
	case t.isComparison():
		// An exact number that is small enough stands on the right side of a rounded one.
		if x.isExact() && a.of(first).Magnitude() <= y.upTo || y.isExact() && a.of(second).Magnitude() <= x.upTo {
			return exact
		}
		return x.or(y).orLost()
	case t.function == "sign" && x.upTo >= 0, t.function == "mod" && a.modulus(t) > 0:
		return exact
	}
	switch t.function {
	case "cast", "trunc", "neg", "abs":
		return x
	case "*":
		return rounded
	case "+":
		return rounded.or(cancelled(x, a.of(first), a.of(second))).or(cancelled(y, a.of(second), a.of(first)))
	case "-":
		return rounded.or(cancelled(x, a.of(first), a.of(second).Neg())).or(cancelled(y, a.of(second).Neg(), a.of(first)))
	case "quotient":
		if x = x.or(a.rounded(first, a.of(first))); !x.isExact() {
			x.upTo = x.upTo/max(1, a.of(second).Magnitude()) - 1
		}
		return x.or(y.orLost())
	case "power":
		if a.limit < limit64 {
			return accuracy{lost, t}
		}
		return x.or(y).or(accuracy{maxPower, t})
	}
	return rounded.orLost()
}

// cancelled is what is left of the accuracy of x, which lies in span, once other is added to it.
func cancelled(x accuracy, span, other interval.Interval) accuracy {
	opposed := 0.0
	if span.High > x.upTo {
		opposed = max(opposed, -other.Low)
	}
	if span.Low < -x.upTo {
		opposed = max(opposed, other.High)
	}
	return accuracy{x.upTo - opposed, x.cause}
}
