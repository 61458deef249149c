package draft

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// layer is what a node of a kind of its own has besides its sources. The first axis of the sources
// and of the result always counts rows that are treated alike and apart, even if there is one.
type layer struct {
	desc.Node                  // its kind and settings
	tensors   map[string]Value // constants, in the shapes that the kind has for them
	channel   int              // the axis of the result that a bias runs along

	// Each activation is an expression of one computed value. The zero Value is the kind's default.
	activation, gateActivation, cellActivation Value

	gain   Value // factors for the channels, which have yet to go into the weight
	shared bool  // something else reads its weight, so that must stay as it is
}

func (l *layer) key() string {
	key := fmt.Sprint(l.Kind, l.Sliding, l.Cell, l.Epsilon, l.tensorKey())
	for _, f := range []Value{l.activation, l.gateActivation, l.cellActivation} {
		if key += ";"; f.Exists() {
			key += fmt.Sprint(f.term.id)
		}
	}
	return key
}

// tensorKey is equal for layers that have the very same tensors.
func (l *layer) tensorKey() (key string) {
	for _, name := range slices.Sorted(maps.Keys(l.tensors)) {
		key += fmt.Sprint(" ", name, l.tensors[name].term.id, l.tensors[name].Shape)
	}
	return key
}

func (l layer) on(shape Shape, redo func(args ...Value) Value, sources ...Value) Value {
	maps.DeleteFunc(l.tensors, func(_ string, v Value) bool { return !v.Exists() })
	return add(term{op: layered, layer: &l, shape: shape, args: sources, redo: redo})
}

// isWeight reports whether v comes from a tensor that the model holds, and so is one that learns.
func (v Value) isWeight() bool { return v.Exists() && v.IsConstant() && v.term.source != "" }

// canHold reports whether a layer can have each of the given values that exist as a tensor.
func canHold(tensors ...Value) bool {
	return !slices.ContainsFunc(tensors, func(v Value) bool { return v.Exists() && !v.isFinite() })
}

// isFinite reports whether v is a constant without an infinity or NaN.
func (v Value) isFinite() bool {
	if c := v.term.coded(); c != nil {
		isTame := func(x float64) bool { return math.Abs(x) < 1e18 }
		return c.zero.value().All(isTame) && c.scale.value().All(isTame) || v.All(isFinite)
	}
	return v.All(isFinite)
}

// rowsOf is the shape in which a layer reads the rows that lie along the given axes.
func rowsOf(shape Shape) Shape {
	if rows := squeezed(shape); len(rows) > 0 {
		return rows
	}
	return Shape{One}
}

// rowsBefore is rowsOf the axes of v before some one. The tokens of a picture keep their height and width, since merging those takes a copy.
func (v Value) rowsBefore(axis int) Shape {
	fine, owners := v.unmerged()
	if fine == nil {
		return rowsOf(v.Shape[:axis])
	}
	count, _ := slices.BinarySearch(owners, axis)
	return rowsOf(fine[:count])
}

// plus is v with a bias, if there is one.
func (v Value) plus(bias Value) Value {
	if !bias.Exists() {
		return v
	}
	return Call("+", v, bias.Learnt("bias"))
}

// Dense multiplies the last axis of x by weight, which has a row for each unit, and adds bias if it exists.
func Dense(x, weight, bias Value) Value {
	last, units := x.Rank()-1, weight.Shape[0]
	if x.Shape[last] != weight.Shape[1] {
		Refuse("the shapes %v and %v cannot be multiplied", x.Shape, Shape{weight.Shape[1], units})
	}
	shape := With(x.Shape, units, last)
	switch {
	case x.IsConstant() || !weight.isWeight() || x.term.draft.inIntegers() || weight.IsEmpty():
		return MatMul(x, weight.Transposed()).plus(bias)
	case bias.Exists() && (bias.Count() != units || !canHold(bias)):
		return Dense(x, weight, Value{}).plus(bias)
	case bias.Exists():
		bias = bias.Flat()
	}
	if ids := x.hotPlaces(); ids.Exists() {
		nothing := x.term.draft.Full(Shape{One, units}, 0)
		return embed(Concat(0, weight.Transposed(), nothing), ids).plus(bias).Reshape(shape...)
	}
	x = x.Reshape(append(x.rowsBefore(last), x.Shape[last])...)
	l := layer{Node: desc.Node{Kind: desc.Dense, Units: units.Int()}, tensors: map[string]Value{"weight": weight, "bias": bias}, channel: x.Rank() - 1}
	redo := func(args ...Value) Value { return Dense(args[0], weight, bias) }
	return l.on(With(x.Shape, units, l.channel), redo, x).Reshape(shape...)
}

// hotPlaces tells where each row of v has its 1, if v compares numbers with 0, 1, 2 and so on along
// its last axis. The place of a row that has none is the size of that axis.
func (v Value) hotPlaces() Value {
	t, size := v.term, v.Shape[v.Rank()-1]
	if t.op != call || t.function != "==" || size.Is(1) || t.shape[len(t.shape)-1] != size {
		return Value{}
	}
	for i, classes := range t.args {
		ids, next := t.args[1-i], -1.0
		if classes.Count() == size && ids.Count().Times(size) == v.Count() && ids.Shape.Last().Is(1) &&
			classes.term.op != repeat && classes.All(func(x float64) bool { next++; return x == next }) {
			d := t.draft
			return Compute("where(id == clip(round(id), 0, last), id, size)", ids, d.Length(size.Shifted(-1)), d.Length(size))
		}
	}
	return Value{}
}

// embed picks rows of a table by places that are not negative.
func embed(table, ids Value) Value {
	ids = ids.Reshape(rowsOf(ids.Shape)...)
	l := layer{
		Node:    desc.Node{Kind: desc.Embedding, Count: table.Dim(0), Units: table.Dim(1)},
		tensors: map[string]Value{"weight": table}, channel: ids.Rank(),
	}
	if !canHold(table) {
		return taken(table, 0, ids)
	}
	return l.on(append(slices.Clone(ids.Shape), table.Shape[1]), func(args ...Value) Value { return embed(table, args[0]) }, ids)
}

// Normalize brings the values along all axes from the given one on to a mean of 0 and a variance of 1,
// and then applies weight and bias, which broadcast to x. Either may be left out.
func Normalize(x Value, axis int, epsilon float64, weight, bias Value) Value {
	d, row := x.term.draft, x.Shape[axis:]
	units := Count(row)
	fits := func(v Value) bool { return !v.Exists() || v.IsConstant() && len(trimmed(v.Shape)) <= len(row) }
	if x.IsConstant() || units.Varies() || !(epsilon > 0) || !fits(weight) || !fits(bias) || !canHold(weight, bias) {
		y := Standardize(x, Axes(x.Rank())[axis:], epsilon)
		if weight.Exists() {
			y = Call("*", y, weight.Learnt("weight"))
		}
		return y.plus(bias)
	}
	flat := func(v Value, otherwise float64) Value {
		if !v.Exists() {
			v = d.Number(otherwise)
		}
		return v.Reshape(trimmed(v.Shape)...).Broadcast(row).Flat()
	}
	weight, bias = flat(weight, 1), flat(bias, 0)
	rows := x.Reshape(append(x.rowsBefore(axis), units)...)
	l := layer{
		Node:    desc.Node{Kind: desc.LayerNorm, Epsilon: epsilon},
		tensors: map[string]Value{"weight": weight, "bias": bias}, channel: rows.Rank() - 1,
	}
	redo := func(args ...Value) Value { return Normalize(args[0], l.channel, epsilon, weight, bias) }
	return l.on(rows.Shape, redo, rows).Reshape(x.Shape...)
}

// Standardize is Normalize along any axes, as a formula.
func Standardize(x Value, axes []int, epsilon float64) Value {
	centered := Call("-", x, x.Reduce("mean", axes...))
	variance := Compute("x * x", centered).Reduce("mean", axes...)
	return Compute("x * (1 / sqrt(variance + epsilon))", centered, variance, x.term.draft.Number(epsilon))
}

// Recurrence is a recurrent layer, with PyTorch's names and shapes for its tensors.
type Recurrence struct {
	Kind    desc.Kind
	Units   int
	Cell    desc.Cell
	Tensors map[string]Value
	// The activations, or nil for those that are usual.
	Activation, GateActivation, CellActivation func(Value) Value
}

// Over runs the layer over x, of the shape [sequences, steps, features]. The initial states, if there
// are any, and the final ones have the shape [sequences, directions × units].
func (r Recurrence) Over(x Value, initial ...Value) (y, hidden, cell Value) {
	l := layer{Node: desc.Node{Kind: r.Kind, Units: r.Units, Cell: r.Cell}, tensors: r.Tensors}
	argument := x.term.draft.Input(nil, Integer{})
	for to, f := range map[*Value]func(Value) Value{&l.activation: r.Activation, &l.gateActivation: r.GateActivation, &l.cellActivation: r.CellActivation} {
		if f != nil {
			*to = f(argument)
		}
	}
	if !slices.ContainsFunc(initial, func(v Value) bool { return !v.Is(0) }) {
		initial = nil
	}
	width := r.Units
	if r.Cell.Bidirectional {
		width *= 2
	}
	y = l.on(With(x.Shape, shapes.Of(width), 2), func(args ...Value) Value {
		y, _, _ := r.Over(args[0], args[1:]...)
		return y
	}, append([]Value{x}, initial...)...)
	if hidden = y.finalState("hidden"); x.Shape[1].Is(1) {
		hidden = y.At(1, 0)
	}
	return y, hidden, y.finalState("cell")
}

func (v Value) finalState(name string) Value {
	return v.term.draft.fresh(term{
		op: final, function: name, shape: Shape{v.Shape[0], v.Shape[2]}, args: []Value{v},
		redo: func(args ...Value) Value { return args[0].finalState(name) },
	}).value()
}
