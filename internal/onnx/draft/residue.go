package draft

import (
	"math"

	"github.com/nngen-go/nngen/internal/onnx/interval"
)

// A hash is the remainder of a number that no float holds. But the remainder of a sum or a product
// follows from the remainders of its operands, and those are small.

// maxModulus leaves room in float64 for a residue times half of another.
const maxModulus = 1 << 32

// remainder stands for a term modulo a number.
type remainder struct {
	*term
	modulus float64
}

// modulus is the divisor of the remainder t if that is to be computed from residues, and else 0.
func (a *audit) modulus(t *term) float64 {
	x := t.args[0].term
	if m, ok := t.args[1].Uniform(); ok && m >= 1 && !a.accuracy(x).isExact() && a.reduces(x, m) {
		return m
	}
	return 0
}

// reduces reports whether t modulo m can be computed exactly.
func (a *audit) reduces(t *term, m float64) bool {
	result, ok := a.reducible[remainder{t, m}]
	if !ok {
		result = t.elements != nil || a.accuracy(t).isExact() ||
			(!a.overflows(t) || math.Mod(t.integer.count(), m) == 0) && a.reducesWithin(t, m)
		a.reducible[remainder{t, m}] = result
	}
	return result
}

// reducesWithin reports whether t, before it wraps round, follows modulo m from its operands modulo m.
func (a *audit) reducesWithin(t *term, m float64) bool {
	var follows bool
	switch t.function {
	case "cast", "neg", "+", "-", "*":
		follows = t.integer.exists()
	case "and", "or", "xor":
		follows = math.Mod(maxModulus, m) == 0
	case "sum", "cumsum":
		follows = t.integer.exists() && float64(t.length())*m <= limit64
	case "":
		follows = t.op == transpose || t.op == slice || t.op == concat || t.op == repeat ||
			t.op == matmul && t.integer.exists() && float64(t.length())*m*m <= limit64
	}
	for _, arg := range t.args {
		follows = follows && a.limit == limit64 && m <= maxModulus && a.reduces(arg.term, m)
	}
	return follows
}

// residue is v modulo m, from 0 up.
func (l *lowering) residue(v Value, m float64) Value {
	t, d := v.term, v.term.draft
	key := remainder{t, m}
	switch {
	case l.residues[key] != nil:
	case t.elements != nil:
		excess := v.excess().term
		l.residues[key] = d.Table(t.shape.Ints(), func(i int) float64 { return math.Mod(math.Mod(t.at(i), m)+math.Mod(excess.at(i), m)+2*m, m) }).term
	case !l.accuracy(t).isExact():
		l.residues[key] = l.residueWithin(t, m).term
	case interval.Of(0, m-1).Holds(l.of(t)):
		return v
	default:
		l.residues[key] = Call("mod", v, d.Number(m)).term
	}
	return Value{v.Shape, l.residues[key]}
}

// residueWithin is residue for t before it wraps round.
func (l *lowering) residueWithin(t *term, m float64) Value {
	args, modulus := make([]Value, len(t.args)), t.draft.Number(m)
	for i, arg := range t.args {
		args[i] = l.residue(arg, m)
	}
	switch {
	case t.function == "*" && m*m > limit64:
		return Compute("mod(mod(x * floor(y / 65536), m) * 65536 + x * mod(y, 65536), m)", args[0], args[1], modulus)
	case t.function == "and", t.function == "or", t.function == "xor":
		return bitByBit(t.function, args[0], args[1], interval.Of(0, m-1))
	case t.function == "cast", t.picks(0):
		return l.plainly(t, args)
	}
	return Call("mod", l.plainly(t, args), modulus)
}
