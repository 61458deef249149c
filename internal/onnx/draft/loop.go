package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A loop's body is computed once, from variables: terms that hide their first value from every simplification.
// A formula's scan carries one value, so the states and results of a loop are packed into one, but only when it is
// described. Until then each keeps its own shape and range.

// Loop is work that is done Count times.
type Loop struct {
	Count  Extent
	States []Carry
	Rows   []Value // from Row
}

// Carry is a value that one step hands to the next.
type Carry struct {
	Before Value // from Carried
	After  Value
}

// Carried is a variable that is v at the first step, and at every step within span.
func (v Value) Carried(span interval.Interval) Value {
	x := v.Reshape(squeezed(v.Shape)...)
	return v.term.draft.fresh(term{
		op: carried, shape: x.Shape, args: []Value{x}, bound: &span,
		redo: func(args ...Value) Value { return args[0].Carried(span) },
	}).value().Reshape(v.Shape...)
}

// Row is a variable that is, at each step, the next place along the first axis of v.
func (v Value) Row() Value {
	rows := v.Reshape(slices.Concat(v.Shape[:1], squeezed(v.Shape[1:]))...)
	return v.term.draft.fresh(term{
		op: row, shape: With(rows.Shape, One, 0), args: []Value{rows}, axes: []int{0},
		redo: func(args ...Value) Value { return args[0].Row() },
	}).value().Reshape(v.Shape[1:]...)
}

// takeRow is a row of v, if ids is one that counts along an axis of it. That is how TensorFlow's loops read a sequence.
func (v Value) takeRow(axis int, ids Value) Value {
	counter := ids.term
	if counter.op != row || !ids.IsLone() || v.IsConstant() || v.term.isInLoop() {
		return Value{}
	}
	start, ok := counter.args[0].Run(v.Shape[axis])
	if !ok {
		return Value{}
	}
	u := v.Slice(axis, start, counter.args[0].Count(), 1).Move(axis, 0).Row()
	counter.alongside = append(counter.alongside, u)
	return u
}

// KeepRowsOf leaves l the rows that its results read, or else one to count the steps.
func (l *Loop) KeepRowsOf(results []Value) {
	order, uses := inOrder(results)
	var kept []Value
	for rows := l.Rows; len(rows) > 0; rows = slices.Concat(rows[1:], rows[0].term.alongside) {
		if rows[0].term.draft.Spend(len(order)); uses[rows[0].term] > 0 {
			kept = append(kept, rows[0])
		}
	}
	if kept != nil || l.States != nil {
		l.Rows = kept
	}
}

// Positions is Arange, but never a table of as many numbers. It is no constant.
func (d *Draft) Positions(length Extent) Value {
	if length.Max() < 2 {
		return d.Arange(length)
	}
	return d.leaf(term{op: arange, shape: Shape{length}})
}

// Each is what v is at each step, along a new first axis.
func (l Loop) Each(v Value) Value {
	args := []Value{v.Flat()}
	for _, s := range l.States {
		args = append(args, s.Before.Flat(), s.After.Flat())
	}
	for _, u := range l.Rows {
		args = append(args, u.Flat())
	}
	return steps(l.Count, args...).Reshape(slices.Concat(Shape{l.Count}, v.Shape)...)
}

// Last is what v is at the last step.
func (l Loop) Last(v Value) Value {
	return l.Each(v).Slice(0, l.Count.Shifted(-1), One, 1).Reshape(v.Shape...)
}

func steps(count Extent, args ...Value) Value {
	return add(term{
		op: stepwise, shape: Shape{count, args[0].Count()}, args: args,
		redo: func(args ...Value) Value { return steps(count, args...) },
	})
}

// loop is the one that t is a result of.
func (t *term) loop() Loop {
	l, rest := Loop{Count: t.shape[0]}, t.args[1:]
	for ; len(rest) > 0 && rest[0].term.op == carried; rest = rest[2:] {
		l.States = append(l.States, Carry{rest[0], rest[1]})
	}
	l.Rows = rest
	return l
}

func (t *term) isVariable() bool { return t.op == carried || t.op == row }

// IsClosed reports whether the results of l follow from constants and sizes alone.
func (l Loop) IsClosed(results ...Value) bool {
	own := map[*term]bool{}
	for _, s := range l.States {
		own[s.Before.term] = true
	}
	for _, u := range l.Rows {
		own[u.term] = true
	}
	order, _ := inOrder(results)
	return !slices.ContainsFunc(order, func(t *term) bool { return t.op == input || t.isVariable() && !own[t] })
}

// isInLoop reports whether t has a value for each step of a loop.
func (t *term) isInLoop() bool {
	order, _ := inOrder([]Value{t.value()})
	varies := map[*term]bool{}
	for _, part := range order {
		varies[part] = part.isVariable() || part.op != stepwise && slices.ContainsFunc(part.reads(), func(v Value) bool { return varies[v.term] })
	}
	return varies[t]
}

// packLoops makes one scan of each loop, and a part of that of each result.
func packLoops(roots []Value) {
	order, _ := inOrder(roots)
	var loops []*term // the first variable of each
	results := map[*term][]*term{}
	for _, t := range order {
		if t.op != stepwise {
			continue
		}
		first := t.args[1].term
		if results[first] == nil {
			loops = append(loops, first)
		}
		results[first] = append(results[first], t)
	}
	for _, first := range loops {
		pack(results[first])
	}
}

// pack changes the results of one loop, and its states, in place.
func pack(results []*term) {
	l, d := results[0].loop(), results[0].draft
	d.Origin = results[0].origin
	var starts, nexts []Value
	for _, s := range l.States {
		starts, nexts = append(starts, s.Before.term.args[0].Flat()), append(nexts, s.After)
	}
	for _, t := range results {
		if v := t.args[0]; !slices.ContainsFunc(nexts, v.Same) {
			starts, nexts = append(starts, d.Full(v.Shape, 0)), append(nexts, v)
		}
	}
	// part is the i-th of the values that lie along the last axis of v.
	part := func(v Value, i int) term {
		start := Zero
		for _, before := range nexts[:i] {
			start = start.Plus(before.Count())
		}
		return *v.Slice(v.Rank()-1, start, nexts[i].Count(), 1).term
	}
	var state Value
	if len(nexts) == 1 && len(l.States) == 1 {
		state = l.States[0].Before
	} else {
		state = Concat(0, starts...).Carried(interval.All)
		for i, s := range l.States {
			*s.Before.term = part(state, i)
		}
	}
	args := []Value{Concat(0, nexts...), state}
	for _, u := range l.Rows {
		args = append(args, u, u.term.args[0])
	}
	scanned := d.fresh(term{op: scan, shape: Shape{l.Count, state.Count()}, args: args}).value()
	for _, t := range results {
		*t = part(scanned, slices.IndexFunc(nexts, t.args[0].Same))
	}
}

// scan spells the call, whose operands have the shapes of the nodes that they stand for.
func (p printer) scan(t *term) phrase {
	count, x := t.shape[:1], t.args[1].term
	others := []string{p.nodes[x].Name}
	for pair := range slices.Chunk(t.args[2:], 2) {
		u := pair[0].term
		others = append(others, p.nodes[u].Name+"="+p.read(pair[1].Reshape(slices.Concat(count, p.shapeOf(u))...), "").text)
	}
	if len(others) == 1 {
		others = append(others, count[0].String())
	}
	return p.read(t.args[0].Reshape(p.shapeOf(x)...), "").called("scan", slices.Concat(count, written(p.shapeOf(x))), others...)
}

// startsOfBatch finds the variables that start alike for all samples, but come to differ.
func (b batch) startsOfBatch(order []*term) map[*term]bool {
	differs := map[*term]bool{}
	for count := -1; count != len(differs); {
		count = len(differs)
		for _, t := range order {
			if b.runs[t] != Zero || slices.ContainsFunc(t.reads(), func(v Value) bool { return differs[v.term] }) {
				differs[t] = true
			}
			if t.op != stepwise {
				continue
			}
			for _, s := range t.loop().States {
				if differs[s.After.term] {
					differs[s.Before.term] = true
				}
			}
		}
	}
	starts := map[*term]bool{}
	for t := range differs {
		starts[t] = t.op == carried && !differs[t.args[0].term]
	}
	return starts
}

// followStart takes such a variable to have the samples along its first axis of their number. followSteps checks that.
func (b batch) followStart(t *term) bool {
	axis := slices.Index(t.shape, shapes.Of(b.size))
	if axis < 0 {
		return false
	}
	start := b.common(t.args[0], axis, One)
	if start.Exists() {
		t.draft.Origin = t.origin
		b.runs[t], b.single[t] = Count(t.shape[axis+1:]), t.redo(start).Indexes(t.indexes).term
	}
	return start.Exists()
}

// followSteps is follow for a result of a loop, in whose states the samples must stay where they are.
func (b batch) followSteps(t *term) bool {
	moves := func(s Carry) bool { return b.runs[s.Before.term] != b.runs[s.After.term] }
	if b.runs[t.args[0].term] == Zero || slices.ContainsFunc(t.loop().States, moves) {
		return false
	}
	args := slices.Clone(t.args)
	for i, arg := range args {
		if single := b.single[arg.term]; single != nil {
			args[i] = single.value().Flat()
		}
	}
	t.draft.Origin = t.origin
	b.runs[t], b.single[t] = b.runs[t.args[0].term], t.redo(args...).Indexes(t.indexes).term
	return true
}
