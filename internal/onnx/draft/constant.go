package draft

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
)

// elements are the values of a constant. They are found on demand, so that weights which are only
// moved about are never copied.
type elements struct {
	at   func(int) float64 // by place in row-major order
	cost int               // the steps that at takes

	source   string // the name of the model's tensor that they come from, if any
	computed bool   // in float64, and not yet rounded to the model's type
	role     string // their name as a parameter, if they have a better one than their use suggests
	learns   bool
	tied     bool // several operations read it, so it cannot become part of a layer
	purpose  Purpose

	coding *coding            // of a quantised weight
	excess *term              // what float64 has lost of each whole number, if anything
	span   *interval.Interval // once it has been needed
}

const (
	maxCost = 16 // elements that take more steps are stored
	// A weight that the model really holds pays for the constants and the work that come of it.
	roomPerWeight  = 6
	stepsPerWeight = 32
)

func (d *Draft) constant(shape Shape, e elements) Value {
	return d.fresh(term{op: constant, shape: squeezed(shape), elements: &e}).value().Reshape(shape...)
}

// Stored is a tensor that the model holds under the given name.
func (d *Draft) Stored(name string, shape []int, at func(int) float64) Value {
	d.allow(Size(shape))
	return d.constant(shapes.Fixed(shape...), elements{at: at, cost: 1, source: name})
}

// allow accounts for weights that the model really holds.
func (d *Draft) allow(weights int) {
	d.room += int64(weights) * roomPerWeight
	d.steps += int64(weights) * stepsPerWeight
}

// Table is the constant whose elements at computes.
func (d *Draft) Table(shape []int, at func(int) float64) Value {
	if Size(shape) > desc.MaxValues {
		Refuse("it makes a constant of %d values, and the limit is %d", Size(shape), desc.MaxValues)
	}
	return d.constant(shapes.Fixed(shape...), elements{at: at, cost: 1, computed: true})
}

// Vector is the constant of the given numbers.
func Vector[T int | float64](d *Draft, numbers []T) Value {
	return d.Table([]int{len(numbers)}, func(i int) float64 { return float64(numbers[i]) })
}

// Count is 0, 1, ... up to n.
func (d *Draft) Count(n int) Value {
	return d.Table([]int{n}, func(i int) float64 { return float64(i) })
}

// Number is a constant without axes.
func (d *Draft) Number(x float64) Value {
	key := strconv.FormatFloat(x, 'x', -1, 64)
	if d.terms[key] == nil {
		d.terms[key] = d.constant(nil, elements{at: func(int) float64 { return x }, cost: 1}).term
	}
	return d.terms[key].value()
}

// Full is x in every place of a shape.
func (d *Draft) Full(shape Shape, x float64) Value {
	if Count(shape).Is(0) {
		return d.constant(shape, elements{at: func(int) float64 { return x }})
	}
	return d.Number(x).Broadcast(shape)
}

// Named gives a constant its name as a parameter. It stays frozen.
func (v Value) Named(role string) Value {
	if t := v.Unrepeated().term; t.elements != nil && t.role == "" {
		t.role = role
	}
	return v
}

// Learnt is Named for a parameter that training may change, if the model holds it as a tensor.
func (v Value) Learnt(role string) Value {
	if t := v.Unrepeated().term; t.elements != nil && t.source != "" && !t.draft.inIntegers() {
		t.learns = true
	}
	return v.Named(role)
}

// Copy is a constant with the elements of v, which a description holds apart from it.
func (v Value) Copy() Value { return v.term.draft.constant(v.Shape, *v.term.elements) }

// Numbers lists the elements of a constant.
func (v Value) Numbers() []float64 {
	d := v.term.draft
	d.Reserve(v.Len())
	d.room += int64(v.Len()) // the list is the caller's, for a moment
	d.Spend(v.Len() * v.term.cost)
	numbers := make([]float64, v.Len())
	for i := range numbers {
		numbers[i] = v.term.at(i)
	}
	return numbers
}

// All reports whether v is a constant all of whose elements pass a test.
func (v Value) All(passes func(float64) bool) bool {
	t := v.Unrepeated().term
	if t.op == repeat {
		t = t.args[0].term
	}
	if t.elements == nil {
		return false
	}
	for i := range t.size() {
		if t.draft.Spend(t.cost); !passes(t.at(i)) {
			return false
		}
	}
	return true
}

// Is reports whether v is a constant that is x throughout.
func (v Value) Is(x float64) bool { return v.All(func(y float64) bool { return x == y }) }

// Uniform gives the value of a constant that has just one.
func (v Value) Uniform() (float64, bool) {
	t := v.term
	if t.op == repeat {
		t = t.args[0].term
	}
	if t.elements == nil || v.IsEmpty() {
		return 0, false
	}
	x := t.at(0)
	return x, v.IsLone() || v.Is(x)
}

func isFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

// number gives the value of a term that is written as a literal.
func (t *term) number() (float64, bool) {
	if t.elements == nil || !t.count().Is(1) || t.learns {
		return 0, false
	}
	return t.at(0), true
}

// Map applies f, which name stands for, to each element of a constant.
func (v Value) Map(name string, f func(float64) float64) Value {
	t, d := v.term, v.term.draft
	if t.op == repeat {
		return t.redo(t.args[0].Map(name, f)).Reshape(v.Shape...)
	}
	key := fmt.Sprint(name, " of ", t.id)
	if d.terms[key] == nil {
		mapped := d.constant(t.shape, elements{at: func(i int) float64 { return f(t.at(i)) }, cost: t.cost + 1, source: t.source}).For(t.purpose)
		d.terms[key] = mapped.term.materialized()
	}
	return Value{v.Shape, d.terms[key]}
}

// Spread makes count elements of each of a constant, along a new last axis.
func (v Value) Spread(count int, f func(x float64, i int) float64) Value {
	t := v.term
	t.draft.allow(v.Len() * (count - 1))
	at := func(i int) float64 { return f(t.at(i/count), i%count) }
	return t.draft.constant(append(slices.Clone(v.Shape), shapes.Of(count)), elements{at: at, cost: t.cost + 1, source: t.source})
}

// Unrounded reports whether v is a constant that has been computed since it was last mapped.
func (v Value) Unrounded() bool { return v.IsConstant() && v.term.computed && v.term.excess == nil }

// fold finds the elements of a term whose operands are constant.
func (t *term) fold() {
	x := t.args[0]
	t.elements = &elements{}
	for _, arg := range slices.Backward(t.args) {
		t.cost, t.computed = max(t.cost, arg.term.cost+1), t.computed || arg.term.computed
		t.purpose = max(t.purpose, arg.term.purpose)
		if arg.term.source != "" && (arg.Len() > 1 || t.size() == 1 || t.op == repeat) {
			t.source = arg.term.source
		}
	}
	if t.isComparison() || t.integer.exists() {
		t.purpose = Untold
	}
	t.learns = t.purpose >= Either
	switch strides := Strides(x.Shape).Ints(); t.op {
	case transpose:
		t.at, t.role, t.learns = x.strided(t.shape.Ints(), 0, Pick(strides, t.axes)), x.term.role, x.term.learns
	case slice:
		start, step := t.numbers[0].Int()*strides[t.axes[0]], t.numbers[1].Int()*strides[t.axes[0]]
		t.at = x.strided(t.shape.Ints(), start, With(strides, step, t.axes...))
	case repeat:
		t.at = x.strided(t.shape.Ints(), 0, With(strides, 0, t.axes...))
	case concat:
		t.at = joined(t.axes[0], t.args)
	default:
		if t.integer.exists() {
			t.foldWhole()
			return
		}
		t.evaluate()
	}
	t.materialized().moveExcess()
	t.moveCoding()
}

// strided finds the elements of the view that begins at start, and moves by strides[a] along axis a.
func (v Value) strided(shape []int, start int, strides []int) func(int) float64 {
	return func(i int) float64 {
		place := start
		for a := len(shape) - 1; a >= 0; a-- {
			place += i % shape[a] * strides[a]
			i /= shape[a]
		}
		return v.term.at(place)
	}
}

func joined(axis int, parts []Value) func(int) float64 {
	starts := []int{0} // of each part, within one block from axis on
	for i, part := range parts {
		starts = append(starts, starts[i]+Count(part.Shape[axis:]).Int())
	}
	block := starts[len(parts)]
	return func(i int) float64 {
		k := sort.SearchInts(starts, i%block+1) - 1
		return parts[k].term.at(i/block*(starts[k+1]-starts[k]) + i%block - starts[k])
	}
}

// evaluate computes t by the formula that a description would have for it.
func (t *term) evaluate() {
	t.draft.Reserve(t.size())
	switch t.op {
	case matmul:
		t.draft.Spend(int(min(float64(t.size())*float64(t.length()), math.MaxInt32)))
	case fourier:
		t.draft.Spend(t.size() * fourierSteps)
	}
	arrays := map[string]ir.Array{}
	text := t.spell(nil, func(v Value) phrase {
		name := "v" + strconv.Itoa(len(arrays))
		arrays[name] = ir.Array{Shape: written(v.Shape).Ints(), Data: v.Numbers()}
		return phrase{name, atom, v.Shape}
	}).text
	result, err := ir.Evaluate(text, arrays)
	if err != nil {
		Refuse("it is beyond what a formula can express: %v", err)
	}
	t.store(result.Data)
	t.computed = t.computed || t.op != take && t.op != pad && t.function != "where"
}

func (t *term) store(numbers []float64) {
	t.at, t.cost = func(i int) float64 { return numbers[i] }, 1
}

// materialized is t, stored if its elements have become slow to find.
func (t *term) materialized() *term {
	if t.cost > maxCost && t.op != repeat {
		t.draft.Reserve(t.size())
		t.store(t.value().Numbers())
	}
	return t
}
