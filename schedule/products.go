package schedule

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule/internal/autodiff"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// product is a function, and how to build its graph.
type product struct {
	Function
	build  func(*builder)
	gapped []*desc.Node // their products are not its work
}

func wantsForward(d *desc.Description) bool {
	return d.Generates(desc.GenForward) || len(d.Labels) > 0 || d.Weights != ""
}

func products(d *desc.Description, costs cost.Costs, trained bool) (wanted []*product) {
	add := func(when bool, name string, choice *cost.Choice, mode desc.Mode, build func(*builder)) {
		if choice != nil {
			mode = choice.Mode
		}
		if when {
			wanted = append(wanted, &product{Function: Function{Name: name, Mode: mode, Costs: choice}, build: build})
		}
	}
	add(wantsForward(d) || trained, "Forward", nil, "", (*builder).forward)
	add(d.Generates(desc.GenForward), "ForwardBatch", nil, "", (*builder).forwardBatch)
	add(d.Generates(desc.GenGradient), "Loss", nil, "", (*builder).loss)
	add(d.Generates(desc.GenGradient), "Gradient", &costs.Gradient, "", (*builder).gradient)
	add(d.Generates(desc.GenGradient), "GradientBatch", &costs.Gradient, "", (*builder).gradientBatch)
	add(d.Generates(desc.GenJacobianX), "JacobianX", &costs.JacobianX, "", (*builder).jacobianX)
	add(d.Generates(desc.GenJacobianW), "JacobianW", &costs.JacobianW, "", (*builder).jacobianW)
	add(d.Generates(desc.GenJVP), "JVP", nil, desc.Forward, (*builder).jvp)
	add(d.Generates(desc.GenVJP), "VJP", nil, desc.Reverse, (*builder).vjp)
	return wanted
}

func (b *builder) forward() { b.once(b.output(vector("y"))) }

func (b *builder) forwardBatch() {
	b.batch = true
	b.Reads["x"] = matrix("xs", 1, b.X.Shape.Len())
	b.Sections = []fuse.Section{{Results: b.output(matrix("ys", 1, b.Y.Shape.Len())), Outer: 1, Batch: true}}
}

func (b *builder) loss() {
	b.once([]fuse.Result{{Value: b.Loss, Shape: graph.Scalar, To: vector("loss"), Label: b.Loss.Label}})
}

func (b *builder) gradient() {
	b.loss()
	b.byWeights(b.Loss, "grad")
}

// gradientBatch is the gradient of one sample, summed. Reverse mode takes many samples at a time;
// forward mode needs that axis for its directions.
func (b *builder) gradientBatch() {
	b.gradient()
	inputs, outputs := b.X.Shape.Len(), b.Y.Shape.Len()
	b.batch, b.EachSample = b.mode == desc.Reverse, b.mode == desc.Forward
	b.Reads["x"], b.Reads["target"] = matrix("xs", 1, inputs), matrix("targets", 1, outputs)
	if b.EachSample {
		b.Reads["x"] = fuse.Region{Array: "xs", Strides: graph.Strides{1}, PerSample: inputs}
		b.Reads["target"] = fuse.Region{Array: "targets", Strides: graph.Strides{1}, PerSample: outputs}
	}
	var zeros, sums []fuse.Result
	for _, section := range b.Sections {
		for i := range section.Results {
			r := &section.Results[i]
			if r.Mode == fuse.Set && r.Value.Is(0) {
				zeros = append(zeros, *r)
				continue
			}
			if r.SumRows = b.batch; r.Mode == fuse.Set {
				r.Mode = fuse.Accumulate
			}
			sums = append(sums, *r)
		}
	}
	if b.batch {
		b.Sections = []fuse.Section{{Results: zeros, Rows: 1, Outer: 1}, {Results: sums, Outer: 1, Batch: true}}
	}
}

func (b *builder) jacobianX() {
	b.forward()
	inputs := b.X.Shape.Len()
	sweeper := autodiff.New(b.Graph, b.Y, b.X)
	if b.mode == desc.Forward {
		b.inBlocks(b.X, func(seed autodiff.Derivative, first, rows int) ([]fuse.Result, *autodiff.Cut) {
			dy, cut := sweeper.Forward(map[*graph.Value]autodiff.Derivative{b.X: seed})
			return b.cells(dy, b.Y.Shape.With(graph.Row, rows), fromRow(matrix("j", inputs, 1), first)), cut
		})
		return
	}
	b.inBlocks(b.Y, func(seed autodiff.Derivative, first, rows int) ([]fuse.Result, *autodiff.Cut) {
		by, cut := sweeper.Reverse(seed)
		return b.cells(by[b.X], b.X.Shape.With(graph.Row, rows), fromRow(matrix("j", 1, inputs), first)), cut
	})
}

func (b *builder) jacobianW() {
	b.forward()
	b.byWeights(b.Y, "j")
}

func (b *builder) jvp() {
	b.forward()
	seeds := map[*graph.Value]autodiff.Derivative{b.X: b.given("dx", b.X.Shape)}
	dy, _ := autodiff.New(b.Graph, b.Y, b.X).Forward(seeds) // only a diagonal can be cut
	b.once(b.cells(dy, b.Y.Shape, vector("dy")))
}

func (b *builder) vjp() {
	by, _ := autodiff.New(b.Graph, b.Y, append(b.trainable(), b.X)...).Reverse(b.given("gy", b.Y.Shape))
	b.once(b.cells(by[b.X], b.X.Shape, vector("gx")))
	b.once(b.weightRows(by, "gw", 0, 1))
}

// given is a derivative that the caller passes in.
func (b *builder) given(name string, shape graph.Shape) autodiff.Derivative {
	b.Reads[name] = vector(name)
	return autodiff.Seed(b.Graph, autodiff.Whole(shape), b.Graph.Read(name, shape))
}
