package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/autodiff"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file holds the methods that take one step with the state as a source or a result of their own.

// stepRows is the number of a step's results, as the generated package spells it.
const stepRows = "NumOutputs + NumStates"

var states = each("ss", State)

// stepProducts follow the other methods of a network with state.
var stepProducts = []product{
	{key: desc.GenStepBatch, stateful: true, rows: batch, build: (*builder).step, passes: 1, Signature: Signature{
		Name: "StepBatch", OneRow: "Step", Params: []Param{ys, states, xs},
		Doc: "is [Weights.Step] for many streams, each with its row of ys, ss and xs. It panics if their lengths differ.",
	}},
	{key: desc.GenJacobianStep, stateful: true, build: (*builder).stepJacobian, passes: 2.5, Signature: Signature{
		Name: "StepJacobian", Params: []Param{out(array("j", stepRows, StepRow)), y, state, x},
		Doc: "is [Weights.Step], and sets j to its Jacobian. The rows are the outputs and then the next states; " +
			"the columns are the inputs and then the states. The states come in the order of [State.Get].",
	}},
	{key: desc.GenJacobianStepW, stateful: true, fixed: desc.Reverse, build: (*builder).stepJacobianW, passes: 2.5, Signature: Signature{
		Name: "StepJacobianW",
		Params: []Param{
			{Name: "jw", Type: Weights, Destination: true, Rows: stepRows, Slice: true},
			{Name: "js", Type: StateValues, Destination: true, Rows: stepRows, Slice: true}, y, state, x,
		},
		Doc: "is [Weights.Step], and sets jw and js to its derivatives with respect to the weights and to the states. " +
			"Their rows are the outputs and then the next states. It panics unless both have that many.",
	}},
	{key: desc.GenGradientStep, stateful: true, fixed: desc.Reverse, build: (*builder).stepGradient, passes: 2.5, Signature: Signature{
		Name: "StepGradient", ReturnsLoss: true,
		Params: []Param{out(one("g", Weights)), out(one("gs", StateValues)), state, x, target, one("gnext", StateValues)},
		Doc: "takes one step of back-propagation through time, and returns the loss of the step from s, which it leaves as it is. " +
			"Given gnext, the gradient of the later steps' losses with respect to the next states, " +
			"it sets g and gs to the gradients of those and this one, through this step, with respect to the weights and to s.",
	}},
}

// stepJacobianChoice is the description's mode, or else the one with the fewer directions.
func stepJacobianChoice(d *desc.Description) cost.Choice {
	if d.Mode == desc.Forward || d.Mode != desc.Reverse && d.NumInputs() < d.NumOutputs() {
		return cost.Choice{Compiled: desc.Forward}
	}
	return cost.Choice{Compiled: desc.Reverse}
}

// part is a value that lies in a longer vector.
type part struct {
	*graph.Value
	shape graph.Shape
	at    graph.Index
}

// vector is some parts end to end, each in row-major order.
type vector struct {
	parts []part
	size  int
}

func (v *vector) add(value *graph.Value, shape graph.Shape) {
	v.parts, v.size = append(v.parts, part{value, shape, shape.Flat().Shifted(v.size)}), v.size+shape.Len()
}

func (v vector) values() (values []*graph.Value) {
	for _, p := range v.parts {
		values = append(values, p.Value)
	}
	return values
}

// identity has a direction for each element of v.
func (v vector) identity(g *graph.Graph) (seeds []autodiff.Seed, directions graph.Dim) {
	directions = g.NewAxis(graph.Direction, shapes.Of(v.size))
	for _, p := range v.parts {
		seeds = append(seeds, autodiff.Seed{Of: p.Value, Derivative: autodiff.Identity(g, p.shape, directions, p.at)})
	}
	return seeds, directions
}

// withStates is v, and then the states before the step.
func (b *builder) withStates(v vector) vector {
	for _, s := range b.States {
		v.add(s.Before, s.Before.Shape)
	}
	return v
}

// withNextStates is v, and then the states after the step.
func (b *builder) withNextStates(v vector) vector {
	for _, s := range b.States {
		v.add(b.Graph.Variable(s.After, s.Before.Shape), s.Before.Shape)
	}
	return v
}

func (b *builder) stepResults() (v vector) {
	v.add(b.Graph.Variable(b.Y, graph.NewShape(b.outputs)), graph.NewShape(b.outputs))
	return b.withNextStates(v)
}

// writeMatrix writes a derivative for each part of a vector, whose elements lie stride apart, and its directions across apart.
func (b *builder) writeMatrix(array string, by []*graph.Value, v vector, stride int, directions graph.Dim, across int) {
	direction := graph.Along(directions.Axis).Within(graph.NewShape(directions))
	for i, p := range v.parts {
		shape := p.shape.Union([]graph.Dim{directions})
		to := fuse.Region{Array: array, At: p.at.Times(stride).Plus(direction.Times(across)), Len: v.size * directions.Size.Int()}
		b.Results = append(b.Results, fuse.Result{Value: by[i], Shape: shape, To: to, Label: by[i].Label})
	}
}

func (b *builder) stepJacobian() {
	var inputs vector
	inputs.add(b.X, b.X.Shape)
	g, rows, columns := b.Graph, b.stepResults(), b.withStates(inputs)
	if b.choice.Compiled == desc.Forward {
		seeds, directions := columns.identity(g)
		b.writeMatrix("j", autodiff.Forward(g, seeds, rows.values()...), rows, columns.size, directions, 1)
	} else {
		seeds, directions := rows.identity(g)
		b.writeMatrix("j", autodiff.Reverse(g, seeds, columns.values()...), columns, 1, directions, columns.size)
	}
	b.step()
}

// pullBackStep writes the derivatives of some seeds by the weights and by the states, in a row of each array for each direction.
func (b *builder) pullBackStep(byWeights, byStates string, seeds []autodiff.Seed, directions graph.Dim) {
	before := b.withStates(vector{})
	by := autodiff.Reverse(b.Graph, seeds, append(before.values(), b.trainable()...)...)
	b.writeWeights(byWeights, by[len(before.parts):], directions)
	b.writeMatrix(byStates, by, before, 1, directions, before.size)
}

func (b *builder) stepJacobianW() {
	seeds, directions := b.stepResults().identity(b.Graph)
	b.pullBackStep("jw", "js", seeds, directions)
	b.step()
}

func (b *builder) stepGradient() {
	b.loss()
	g, after := b.Graph, b.withNextStates(vector{})
	seeds := []autodiff.Seed{{Of: b.Loss, Derivative: g.Const(1)}}
	gnext := b.read("gnext", graph.Dim{Axis: elements, Size: shapes.Of(after.size)})
	gnext.Singular = true // as after a root of a state that is still 0
	for _, p := range after.parts {
		seeds = append(seeds, autodiff.Seed{Of: p.Value, Derivative: g.View(gnext, graph.Map{Over: p.shape, To: graph.Coordinates{{Axis: elements, Index: p.at}}})})
	}
	b.pullBackStep("g", "gs", seeds, single)
}

// spreadStates gives each row of a batch states of its own, and returns what is read in place of each.
func (b *builder) spreadStates() map[*graph.Value]*graph.Value {
	reads, length := map[*graph.Value]*graph.Value{}, b.layout.StateLength
	for _, s := range b.States {
		name, shape := "rows of "+s.Before.Name, s.Before.Shape.Union(b.rows)
		at := b.Regions[s.Before.Name].At.Plus(graph.Along(graph.Batch).Times(length)).Within(shape)
		b.Regions[name], reads[s.Before] = fuse.Region{Array: states.Name, At: at, Len: length, PerSample: length}, b.Graph.Read(name, shape)
	}
	return reads
}

// stepsInPlace reports whether Step does much less than a batch's program does for one row, as it
// does where it writes only a part of a large state.
func (p *Plan) stepsInPlace(forOneRow *kernel.Program) (bool, error) {
	const muchLess = 0.7
	step, err := p.program(&Function{product: p.Function("Step").product}, rowsOf(1))
	if err != nil {
		return false, err
	}
	m := machine(p.Description)
	return m.Cost(step.Steps) < muchLess*m.Cost(forOneRow.Steps), nil
}
