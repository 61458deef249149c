package draft

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// bounds holds an interval for some terms.
type bounds map[*term]interval.Interval

// with is b, and the terms within an interval.
func (b bounds) with(within interval.Interval, terms ...*term) bounds {
	more := bounds{}
	maps.Copy(more, b)
	for _, t := range terms {
		more[t] = within
	}
	return more
}

// narrow adds to what is known of t.
func (b bounds) narrow(t *term, within interval.Interval) {
	if before, ok := b[t]; ok {
		within = before.Clip(within)
	}
	b[t] = within
}

// ranges finds the interval in which the elements of a term lie, NaN aside.
type ranges struct{ assumed, found bounds }

func rangesIf(assumed bounds) ranges { return ranges{assumed, bounds{}} }

// Range is an interval that holds the elements of v, NaN aside.
func (v Value) Range() interval.Interval { return v.term.draft.ranges.of(v.term) }

// NonNegative reports whether no element of v can be below zero.
func (v Value) NonNegative() bool { return v.Range().Low >= 0 }

func (r ranges) of(t *term) interval.Interval {
	if t.elements != nil {
		return t.extent()
	}
	span, ok := r.found[t]
	if !ok {
		if span = r.unwrapped(t); r.overflows(t) {
			span = r.within(t, t.integer.Range())
		}
		r.found[t] = span
	}
	return span
}

// overflows reports whether t may wrap round.
func (r ranges) overflows(t *term) bool {
	return t.integer.exists() && !t.integer.Range().Holds(r.unwrapped(t))
}

// unwrapped bounds what t would be if its type had no ends.
func (r ranges) unwrapped(t *term) interval.Interval {
	t.draft.Spend(1 + len(t.args))
	if t.wrapsToSmall() {
		return r.compute(t)
	}
	return r.within(t, r.compute(t))
}

// wrapsToSmall reports whether it is usual for t's type to wrap a number round to a small one.
func (t *term) wrapsToSmall() bool {
	return t.op != input && t.function != "trunc" && t.integer.exists() && (!t.integer.Signed || t.integer.Bits < 32)
}

func (r ranges) within(t *term, span interval.Interval) interval.Interval {
	if assumed, ok := r.assumed[t]; ok {
		return span.Clip(assumed)
	}
	return span
}

// extent is the range of a constant.
func (t *term) extent() interval.Interval {
	if t.span == nil {
		span := interval.Of(math.Inf(1), math.Inf(-1))
		t.value().All(func(x float64) bool {
			if !math.IsNaN(x) {
				span = span.Hull(interval.Point(x))
			}
			return true
		})
		if span.Low > span.High {
			span = interval.Point(0)
		}
		t.span = &span
	}
	return *t.span
}

// reachable is picked, less a branch that is never taken.
func (r ranges) reachable(t *term) []Value {
	if t.op == call && t.function == "where" {
		switch condition := r.of(t.args[0].term); {
		case condition == interval.Point(0):
			return t.args[2:]
		case condition.Low > 0:
			return t.args[1:2]
		}
	}
	return t.picked()
}

// summand bounds the values that t adds up.
func (r ranges) summand(t *term) interval.Interval {
	switch x := r.of(t.args[0].term); t.op {
	case matmul:
		return x.Mul(r.of(t.args[1].term))
	case scatterAdd:
		return x.Hull(r.of(t.args[2].term))
	default:
		return x
	}
}

// limits are the ranges of functions whatever their arguments.
var limits = map[string]interval.Interval{
	"exp": interval.NonNegative, "sqrt": interval.NonNegative, "softplus": interval.NonNegative, "norm": interval.NonNegative,
	"sigmoid": interval.Of(0, 1), "hard_sigmoid": interval.Of(0, 1), "softmax": interval.Of(0, 1), "isnan": interval.Of(0, 1),
	"tanh": interval.Around(1), "sin": interval.Around(1), "cos": interval.Around(1), "sign": interval.Around(1), "relu6": interval.Of(0, 6),
}

func (r ranges) compute(t *term) interval.Interval {
	if span, ok := limits[t.function]; ok {
		return span
	}
	switch {
	case t.op == input:
		return t.integer.Range()
	case t.op == carried:
		return *t.bound
	case t.op == arange:
		return interval.Of(0, float64(t.count().Max()-1))
	case t.op == lengths:
		return t.symbolsRange()
	case t.isSum():
		return r.summand(t).Sum(t.length())
	case t.function == "prod":
		return r.of(t.args[0].term).Product(float64(t.length()))
	case t.function == "mean":
		return r.of(t.args[0].term)
	case t.function == "argmax", t.function == "argmin":
		return interval.Of(0, float64(t.length()-1))
	case t.op == call && t.function != "where":
		return r.call(t)
	case t.op == layered && !t.picks(0):
		return r.layer(t)
	}
	operands := r.reachable(t)
	if operands == nil {
		return interval.All
	}
	span := r.of(operands[0].term)
	for _, v := range operands[1:] {
		span = span.Hull(r.of(v.term))
	}
	if t.op == pad && !math.IsNaN(t.fill) {
		return span.Hull(interval.Point(t.fill))
	}
	return span
}

func (r ranges) layer(t *term) interval.Interval {
	l, span := t.layer, interval.All
	switch weight := l.tensors["weight"]; l.Kind {
	case desc.Embedding:
		span = weight.term.extent()
	case desc.Dense, desc.Conv:
		if x := r.of(t.args[0].term); isFinite(x.Magnitude()) {
			span = x.Hull(interval.Point(0)).Mul(weight.term.extent()).Sum(weight.Len() / l.Units)
		}
	}
	if bias := l.tensors["bias"]; bias.Exists() {
		return span.Add(bias.term.extent())
	}
	return span
}

func (r ranges) call(t *term) interval.Interval {
	if t.isComparison() && !t.integer.exists() {
		return interval.Of(0, 1)
	}
	x, y := r.of(t.args[0].term), r.of(t.args[min(1, len(t.args)-1)].term)
	switch t.function {
	case "cast":
		return x
	case "neg":
		return x.Neg()
	case "abs":
		return x.Abs()
	case "+":
		return x.Add(y)
	case "-":
		return x.Add(y.Neg())
	case "*":
		return x.Mul(y)
	case "/":
		return x.Div(y)
	case "min":
		return x.Min(y)
	case "max":
		return x.Max(y)
	case "relu":
		return x.Max(interval.Point(0))
	case "clip":
		return x.Max(y).Min(r.of(t.args[2].term))
	case "quantize":
		return r.of(t.args[2].term).Hull(r.of(t.args[3].term)).Mul(y)
	case "floor", "ceil", "round":
		return x.Whole()
	case "mod":
		return x.Mod(y)
	case "fmod":
		return x.Fmod(y)
	case "trunc":
		return x.Whole().Clip(t.integer.ofFloats())
	case "quotient":
		return x.Div(y).Whole().Clip(interval.Around(x.Magnitude())).Clip(t.integer.Range())
	case "power":
		return x.Product(max(y.High, 0)).Clip(t.integer.Range())
	case "and", "or", "xor":
		return ofBits(t.function, x, y)
	case "<", ">", "<=", ">=", "==", "!=":
		return compared(t.function, x.Add(y.Neg()))
	}
	return interval.All
}

// ofFloats is the floats whose cast to the type is defined. Narrow types get theirs by way of int32.
func (i Integer) ofFloats() interval.Interval {
	if i.exists() && i.Bits < 32 || i == (Integer{32, true}) {
		return interval.Around(0x1p31 - 128) // the last in float32
	}
	return i.Range()
}

// compared bounds a comparison of two numbers by their difference.
func compared(function string, difference interval.Interval) interval.Interval {
	span := interval.Of(1, 0)
	for order, occurs := range []bool{difference.Low < 0, difference.Holds(interval.Point(0)), difference.High > 0} {
		if occurs && slices.Contains(holdsOf[order], function) {
			span.High = 1
		} else if occurs {
			span.Low = 0
		}
	}
	return span
}

// ofBits bounds a function of two numbers that works bit by bit.
func ofBits(function string, x, y interval.Interval) interval.Interval {
	both := x.Hull(y)
	end := math.Ldexp(1, both.Bits())
	span := interval.Of(-end, end-1)
	if both.Low >= 0 {
		span.Low = 0
	}
	for _, mask := range []interval.Interval{x, y} {
		if function == "and" && mask.Low >= 0 {
			span = span.Clip(interval.Of(0, mask.High))
		}
	}
	return span
}
