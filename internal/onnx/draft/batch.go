package draft

import "slices"

// A model may compute a batch, and a description computes one sample. Where the samples lie in a term
// is told by one number, which no reshape changes: they take turns, each for a run of that many elements.

// batch finds the network for one sample.
type batch struct {
	size   int
	runs   map[*term]Extent // absent for a term that is the same for all samples
	single map[*term]*term
}

// Axis names an axis of an input.
type Axis struct {
	Of   Value
	Axis int
}

// OneSample gives the network that n applies to each place along the given axes, which have one size.
// There is none unless n treats those places alike and apart.
func (n Network) OneSample(axes []Axis) (Network, bool) {
	b := batch{size: axes[0].Of.Dim(axes[0].Axis), runs: map[*term]Extent{}, single: map[*term]*term{}}
	for _, a := range axes {
		t := a.Of.term
		b.runs[t] = Count(a.Of.Shape[a.Axis+1:])
		t.draft.Origin = t.origin
		b.single[t] = t.draft.Input(With(a.Of.Shape, One, a.Axis), t.integer).Indexes(t.indexes).term
	}
	order, _ := inOrder(n.roots())
	starts := b.startsOfBatch(order)
	for _, t := range order {
		differs := slices.ContainsFunc(t.reads(), func(v Value) bool { return b.runs[v.term] != Zero })
		if differs && !b.follow(t) || starts[t] && !b.followStart(t) {
			return n, false
		}
	}

	n.Inputs, n.Outputs, n.States = slices.Clone(n.Inputs), slices.Clone(n.Outputs), slices.Clone(n.States)
	ok := true
	narrow := func(v *Value) {
		if t := b.single[v.term]; t != nil {
			*v = t.value()
		}
	}
	for i := range n.Inputs {
		narrow(&n.Inputs[i].Value)
	}
	for i := range n.States {
		s := &n.States[i]
		ok = ok && b.runs[s.term] == b.runs[s.Next.term]
		narrow(&s.Value)
		narrow(&s.Next)
	}
	for i := range n.Outputs {
		v := &n.Outputs[i].Value
		if b.runs[v.term] == Zero && v.Rank() > 1 && v.Shape[0].Is(b.size) {
			*v = b.common(*v, 0, One)
			ok = ok && v.Exists()
		}
		narrow(v)
	}
	return n, ok
}

// follow makes t for one sample, if it keeps the samples apart.
func (b batch) follow(t *term) bool {
	if t.op == stepwise {
		return b.followSteps(t)
	}
	args, axis, inner := slices.Clone(t.args), -1, Zero
	for i, arg := range args {
		if b.runs[arg.term] == Zero {
			continue
		}
		a, within := b.locate(arg)
		if a < 0 || t.leadsTo(i, a) < 0 || axis >= 0 && (axis != t.leadsTo(i, a) || inner != within) {
			return false
		}
		axis, inner = t.leadsTo(i, a), within
		args[i] = Value{With(arg.Shape, arg.Shape[a].Div(b.size), a), b.single[arg.term]}
	}
	for i, arg := range t.args {
		for a, size := range arg.Shape {
			if b.runs[arg.term] == Zero && !size.Is(1) && t.leadsTo(i, a) == axis {
				args[i] = b.common(arg, a, inner)
				if !args[i].Exists() {
					return false
				}
			}
		}
	}
	t.draft.Origin = t.origin
	single := t.draft.In(t.integer, func() Value { return t.redo(args...) })
	b.runs[t], b.single[t] = inner.Times(Count(t.shape[axis+1:])), single.Indexes(t.indexes).term
	return true
}

// locate finds the axis of v that holds the samples, and how many places along it each has in a turn.
// The axis is -1 if they are spread over several.
func (b batch) locate(v Value) (axis int, inner Extent) {
	for a, stride := range Strides(v.Shape) {
		if inner, ok := b.runs[v.term].Over(stride); ok {
			if _, ok := v.Shape[a].Over(inner.Scaled(b.size)); ok {
				return a, inner
			}
		}
	}
	return -1, Zero
}

// leadsTo gives the axis of t that axis a of operand i becomes, or -1 if t works along it.
func (t *term) leadsTo(i, a int) int {
	last := t.args[i].Rank() - 1
	var kept bool
	switch t.op {
	case transpose:
		return slices.Index(t.axes, a)
	case matmul:
		kept = a != last-i
	case take, scatter, scatterAdd:
		if t.function == takeAlong && i == 1 {
			return a
		}
		if t.op == take && i == 1 {
			return t.axes[0]
		}
		kept = a != t.axes[0] && i != 1
	case layered, final:
		kept = a == 0 || t.op == layered && t.layer.channel > 1 && t.layer.channel > a
	default:
		kept = !slices.Contains(t.axes, a)
	}
	if !kept {
		return -1
	}
	return a
}

// common is the part of v that each sample meets along an axis, if that is the same for all.
func (b batch) common(v Value, axis int, inner Extent) Value {
	shape := With(v.Shape, v.Shape[axis].Div(b.size), axis)
	if plain := v.Unrepeated(); plain.Shape[axis].Is(1) {
		return plain.Broadcast(shape)
	}
	if v.isComputed() {
		return Value{}
	}
	run := Fixed(inner.Times(Count(v.Shape[axis+1:])))
	v.term.draft.Spend(v.Len() * v.term.cost)
	for i := range v.Len() {
		if v.term.at(i) != v.term.at(i-i/run%b.size*run) {
			return Value{}
		}
	}
	first := v.Shaped(v.Len()/run/b.size, b.size, run).At(1, 0)
	first.term.role, first.term.learns = v.term.role, v.term.learns
	return first.Reshape(shape...)
}
