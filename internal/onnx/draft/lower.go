package draft

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// lowering restates operations on whole numbers in floats, as an audit has found them to be exact.
type lowering struct {
	*audit
	residues map[remainder]*term
}

// lower changes the terms behind roots.
func (a *audit) lower(roots []Value) {
	l := &lowering{a, map[remainder]*term{}}
	order, _ := inOrder(roots)
	replaced := map[*term]*term{}
	for _, t := range order {
		if t.integer.exists() && t.op != input && t.elements == nil {
			t.draft.Origin = t.origin
			replaced[t] = l.inFloats(t).term
		}
	}
	// A replacement reads the terms as they were, and so is rewritten in its turn.
	seen := map[*term]bool{}
	var update func([]Value)
	update = func(values []Value) {
		for i := range values {
			for replaced[values[i].term] != nil {
				values[i].term = replaced[values[i].term]
			}
			if t := values[i].term; !seen[t] {
				seen[t] = true
				update(t.reads())
			}
		}
	}
	update(roots)
}

func (l *lowering) inFloats(t *term) Value {
	d, count := t.draft, t.integer.count()
	if t.function == "mod" && l.modulus(t) > 0 {
		return l.residue(t.args[0], l.modulus(t)).Broadcast(t.shape)
	}
	var unsigned Value
	switch {
	case !l.overflows(t):
		return l.plainly(t, t.args)
	case t.integer.Bits == 64:
		return Compute("where(x < 0, x + count, x)", l.plainly(t, t.args), d.Number(count))
	case l.isPlainlyExact(t) || !l.reducesWithin(t, count):
		unsigned = Call("mod", l.plainly(t, t.args), d.Number(count))
	default:
		unsigned = l.residueWithin(t, count)
	}
	if !t.integer.Signed {
		return unsigned
	}
	return Compute("where(x < half, x, x - count)", unsigned, d.Number(count/2), d.Number(count))
}

// plainly is t's operation on args, without its wrapping.
func (l *lowering) plainly(t *term, args []Value) Value {
	for _, arg := range args {
		arg.Named(cmp.Or(paramWords[t.function], "values")) // whole numbers do not learn
	}
	switch t.function {
	case "cast":
		return args[0]
	case "quotient":
		return Compute("trunc(x / y)", args...)
	case "power":
		return wholePower(args[0], args[1])
	case "and", "or", "xor":
		return bitByBit(t.function, args[0], args[1], l.compute(t))
	}
	plain := t.draft.fresh(*t)
	plain.integer, plain.args = Integer{}, slices.Clone(args)
	return plain.value()
}

// maxPower is the greatest power that pow in float64 surely misses by less than a quarter.
const maxPower = 1 << 42

// wholePower is pow without the fraction, where a whole power that pow just misses counts as reached.
func wholePower(x, y Value) Value {
	return Compute("where(abs(p - round(p)) <= abs(p) * error, round(p), trunc(p))", Call("pow", x, y), x.term.draft.Number(0.25/maxPower))
}

// bitByBit spreads the bits of x and y along a new axis, as many as a result in span needs, and joins them.
func bitByBit(function string, x, y Value, span interval.Interval) Value {
	d, count := x.term.draft, max(span.Bits(), 1)
	if span.Low < 0 {
		count++
	}
	places := d.Table([]int{count}, func(i int) float64 { return math.Ldexp(1, i) }).Named("bits")
	worth := places
	if span.Low < 0 {
		worth = Concat(0, places.Part(0, 0, count-1), Call("neg", places.Part(0, count-1, count))).Named("worth")
	}
	bits := func(v Value) Value {
		return Compute("floor(x / place) - 2 * floor(x / place / 2)", v.WithAxis(v.Rank()), places)
	}
	joined := Call(map[string]string{"and": "*", "or": "max", "xor": "!="}[function], bits(x), bits(y))
	return Call("*", joined, worth).Reduce("sum", joined.Rank()-1).At(joined.Rank()-1, 0)
}
