package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// A quantised model hands whole numbers from one operator to the next, and a description the reals that they
// stand for. So the draft remembers those reals for the whole numbers that it makes, and gives them back
// when the model applies the scale. What is read in any other way is computed as the model says.

// rounded is the reals that some steps stand for: each is its step times the scale.
type rounded struct{ reals, scale Value }

// stepsOf notes that steps is r.reals over r.scale.
func stepsOf(r rounded, steps Value) Value {
	steps.term.draft.rounded[steps.term] = r
	return steps
}

// Steps is clip(round(v / scale), low, high).
func (v Value) Steps(scale, low, high Value) Value {
	const text = "clip(round(x / scale), low, high)"
	switch t := v.term; {
	case !scale.IsLone() || !low.IsLone() || !high.IsLone() || slices.ContainsFunc([]Value{scale, low, high}, Value.isComputed):
		return Compute(text, v, scale, low, high)
	case t.op == transpose:
		return t.redo(t.args[0].Steps(scale, low, high)).Reshape(v.Shape...)
	}
	reals := v
	if !v.liesOnGrid(scale, low, high) {
		reals = Call("quantize", v, scale, low, high)
	}
	return stepsOf(rounded{reals, scale}, Compute(text, reals, scale, low, high))
}

// liesOnGrid reports whether v has only picked among the results of a quantize that is no wider.
func (v Value) liesOnGrid(scale, low, high Value) bool {
	t := v.term
	for t.elements == nil && (t.op == transpose || t.op == slice || t.op == layered && t.layer.Sliding.By == desc.MaxPool) {
		t = t.args[0].term
	}
	return t.function == "quantize" && t.args[1].isNumber(scale) && t.args[2].Range().Low >= low.Range().Low && t.args[3].Range().High <= high.Range().High
}

// isNumber reports whether v surely is the lone value x.
func (v Value) isNumber(x Value) bool {
	number, ok := x.term.number()
	return v.Same(x) || ok && v.IsLone() && v.Is(number)
}

// DynamicSteps is Steps for 256 levels that span all of v and 0. zero is the level of 0.
func (v Value) DynamicSteps() (steps, scale, zero Value) {
	reals := v.DynamicQuantized()
	low := Compute("min(x, 0)", v.Reduce("amin", Axes(v.Rank())...).Reshape())
	span := Compute("max(x, 0) - low", v.Reduce("amax", Axes(v.Rank())...).Reshape(), low)
	scale = Compute("where(span == 0, 1, span / 255)", span)
	zero = Compute("round(clip(-low / scale, 0, 255))", low, scale)
	steps = Compute("clip(round(x / scale), -zero, 255 - zero)", v, scale, zero)
	return stepsOf(rounded{reals, scale}, steps), scale, zero
}

// DynamicQuantized is the formula function dynamic_quantize of all of v.
func (v Value) DynamicQuantized() Value {
	x := v.Reshape(squeezed(v.Shape)...)
	return add(term{
		op: dynamic, function: "dynamic_quantize", shape: x.Shape, args: []Value{x}, axes: Axes(x.Rank()),
		redo: func(args ...Value) Value { return args[0].DynamicQuantized() },
	}).Reshape(v.Shape...)
}

// LessWhole is v - zero for whole numbers, where subtracting undoes an addition exactly.
func (v Value) LessWhole(zero Value) Value {
	switch t := v.term; {
	case v.IsConstant() || !zero.IsLone():
	case t.op == transpose || t.op == slice:
		return t.redo(t.args[0].LessWhole(zero.Reshape())).Reshape(Joint(v.Shape, zero.Shape)...)
	case t.op == call && t.function == "+" && !t.integer.exists() && t.args[0].Count() == v.Count() && t.args[1].isNumber(zero):
		return t.args[0].Reshape(Joint(v.Shape, zero.Shape)...)
	}
	return Call("-", v, zero)
}

// Dequantized is (v - zero) * scale, for whole numbers of the given type.
func (v Value) Dequantized(integer Integer, zero, scale Value) Value {
	t, shape := v.term, Joint(v.Shape, Joint(zero.Shape, scale.Shape))
	t.draft.Spend(len(t.args))
	constants := zero.IsConstant() && scale.IsConstant() && Count(shape) == v.Count()
	if constants && v.IsConstant() && v.Len() > 1 && t.op != repeat && integer.exists() && integer.Bits <= 8 {
		return coding{q: t, zero: zero.Broadcast(shape).term, scale: scale.Broadcast(shape).term, integer: integer}.decoded(shape)
	}
	if constants && zero.IsLone() && scale.IsLone() && t.op != constant {
		if moved := t.dequantizedFirst(integer, zero.Reshape(), scale.Reshape()); moved.Exists() {
			return moved.Reshape(shape...)
		}
	}
	steps := v.LessWhole(zero)
	if r := steps.rounded(); r.reals.Exists() && r.scale.isNumber(scale) {
		return r.reals.Reshape(shape...)
	}
	return Call("*", steps, scale)
}

// IsLookedUp reports whether v is the rows of an embedding, or a view of those.
func (v Value) IsLookedUp() bool {
	t := v.term
	for t.op == transpose || t.op == slice {
		t = t.args[0].term
	}
	return t.op == layered && t.layer.Kind == desc.Embedding
}

// dequantizedFirst is t of its dequantised operands, if it only picks among their elements.
func (t *term) dequantizedFirst(integer Integer, zero, scale Value) Value {
	args, compares := slices.Clone(t.args), t.op == reduce || t.op == layered
	switch {
	case t.op == layered && t.layer.Kind == desc.Embedding:
		return embed(t.layer.tensors["weight"].Dequantized(integer, zero, scale), t.args[0])
	case t.op == call && t.function != "where", t.picked() == nil, t.redo == nil, compares && !(scale.Range().Low > 0):
		return Value{}
	}
	for i, arg := range args {
		if t.picks(i) {
			args[i] = arg.Dequantized(integer, zero, scale)
		}
	}
	if t.op == pad {
		return args[0].Pad(t.padding(), formula.Mode(t.function), float64(float32((t.fill-zero.term.at(0))*scale.term.at(0))))
	}
	return t.redo(args...)
}

// rounded gives what v are the steps of, or else the zero value.
func (v Value) rounded() rounded {
	t := v.term
	r, noted := t.draft.rounded[t]
	if !noted && v.isComputed() && (t.op == transpose || t.op == slice) {
		if r = t.args[0].rounded(); r.reals.Exists() {
			r.reals = t.redo(r.reals)
		}
	}
	if r.reals.Exists() {
		r.reals = r.reals.Reshape(v.Shape...)
	}
	return r
}

// ofReals restates t, if it is a product of steps times their computed scale, as the product of their reals.
func (t *term) ofReals() Value {
	if t.function != "*" || len(t.draft.rounded) == 0 {
		return Value{}
	}
	for i, arg := range t.args {
		sum, scale := arg.term, t.args[1-i]
		isPlain := sum.op == layered && len(sum.layer.tensors) == 1 && (sum.layer.Kind == desc.Dense || sum.layer.Kind == desc.Conv)
		if !isPlain && sum.op != matmul || scale.IsConstant() {
			continue
		}
		factors, operands := []Value{scale}, slices.Clone(sum.args)
		if s := scale.term; s.function == "*" && slices.ContainsFunc(s.args, Value.IsLone) {
			factors = slices.Clone(s.args)
		}
		count := len(factors)
		for k, operand := range operands {
			r := operand.rounded()
			if at := slices.IndexFunc(factors, r.scale.Same); at >= 0 {
				operands[k], factors = r.reals, slices.Delete(factors, at, at+1)
			}
		}
		if len(factors) == count {
			continue
		}
		t.draft.Origin = sum.origin
		y := sum.redo(operands...).Reshape(arg.Shape...)
		if len(factors) == 0 {
			return y
		}
		return Call("*", y, factors[0].Reshape(scale.Shape...))
	}
	return Value{}
}
