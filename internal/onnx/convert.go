package onnx

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// network is a model in nngen's terms, before the description is checked.
type network struct {
	description *desc.Description
	weights     draft.Weights
	notes       []string
}

// conversion is a model and what the user wants of it.
type conversion struct {
	model   *onnxfile.Model
	inputs  []*input
	outputs []string
	sizes   []shapes.Size
}

// evaluation is a model that has been run on symbolic inputs.
type evaluation struct {
	draft.Network
	*scope
	notes        []string
	unknownSizes int // how many the refusal has asked for
}

func convert(model *onnxfile.Model, options Options) (net *network, r *refusal) {
	isStandard := func(n *onnxfile.Node) bool { return n.Domain == "" }
	if v, ok := model.Opsets[""]; ok && (v < oldestOpset || v > newestOpset) && slices.ContainsFunc(model.Graph.Nodes, isStandard) {
		return nil, refusalf("the model is of opset %d, and nngen imports opsets %d to %d; export it with one of those", v, oldestOpset, newestOpset)
	}
	c := conversion{model: model, inputs: inputsOf(model.Graph), outputs: options.Outputs}
	c.sizes, r = options.apply(c.inputs)
	if r != nil {
		return nil, r
	}
	if f := try(func() {
		var e *evaluation
		if e, r = c.evaluate(c.openSize()); r == nil {
			net = c.describe(e)
		}
	}); f != nil {
		return nil, refusalf("%s", f.Message)
	}
	return net, r
}

// openSize is the size that an input's only open axis gets, if that is not its first. It is 1 where
// the model treats that axis as a batch. Otherwise it is 0: only the user knows the size.
func (c conversion) openSize() int {
	if !slices.ContainsFunc(c.inputs, func(in *input) bool { return in.openAxis() > 0 }) {
		return 0
	}
	e, r := c.evaluate(2)
	if r != nil {
		return 0
	}
	var axes []draft.Axis
	for _, in := range c.inputs {
		if v := e.values[in.Name]; v.failure == nil && in.openAxis() >= 0 && in.set == nil {
			axes = append(axes, draft.Axis{Of: v.tensor, Axis: in.openAxis()})
		}
	}
	if _, apart := e.oneSample(axes); !apart {
		return 0
	}
	return 1
}

func (e *evaluation) oneSample(axes []draft.Axis) (one draft.Network, apart bool) {
	if len(axes) == 0 || try(func() { one, apart = e.OneSample(axes) }) != nil {
		return e.Network, false
	}
	return one, apart
}

// fixedBatch lists the first axes of the inputs that have several, if the file fixes one size for them all.
func (c conversion) fixedBatch(e *evaluation) (axes []draft.Axis) {
	for _, in := range c.inputs {
		v := e.values[in.Name]
		switch {
		case v.failure != nil || in.set != nil || len(in.shape) < 2:
			continue
		case in.given || in.shape[0].Varies() || in.shape[0].Max() < 2 || len(axes) > 0 && axes[0].Of.Shape[0] != in.shape[0]:
			return nil
		}
		axes = append(axes, draft.Axis{Of: v.tensor})
	}
	return axes
}

// evaluate runs the graph symbolically.
func (c conversion) evaluate(openSize int) (*evaluation, *refusal) {
	e := &evaluation{scope: newConverter(c.model).newScope(c.model.Opsets, c.model.Graph.Nodes, c.model.Graph.Initializers)}
	e.Sizes, e.draft.ChecksIDs = c.sizes, c.sizes != nil
	e.bindInputs(c.inputs, openSize)
	names, r := e.chooseOutputs(c.outputs, c.inputs)
	if r != nil {
		return nil, r
	}
	var failures []*value
	for _, name := range names {
		v := e.result(name)
		e.Outputs = append(e.Outputs, draft.Port{Name: name, Value: v.tensor, Whole: integerOf(v.dtype).Bits > 0})
		if v.failure != nil {
			failures = append(failures, v)
		}
	}
	outputsFail := len(failures) > 0
	for _, in := range c.inputs {
		if in.next != "" {
			failures = append(failures, e.bindState(in)...)
		}
	}
	if len(failures) == 0 {
		e.dropEmptyInputs(c.inputs)
	}
	switch {
	case len(failures) > 0:
		if r = refusalOf(failures); outputsFail && !r.isMendedByFlags() {
			r.lines = append(r.lines, e.mend(names)...)
		}
		return nil, r
	case len(e.Inputs) == 0:
		return nil, refusalf("the model has no input of numbers that is not set or a state, and a network needs one")
	}
	return e, nil
}

func (c conversion) describe(e *evaluation) *network {
	labels := e.labels(len(c.outputs) == 0)
	unlabelled := labels == nil && len(c.outputs) == 0
	if unlabelled {
		e.notes = append(e.leftOut(c.inputs), e.notes...)
	}
	if !slices.ContainsFunc(e.Inputs, func(in draft.Port) bool { return e.Reads(in.Value) }) {
		e.note("No output depends on an input; --outputs chooses other values.")
	}
	if axes := c.fixedBatch(e); axes != nil {
		if one, apart := e.oneSample(axes); apart {
			e.Network = one
		} else {
			e.note("The first axis, of size %v, is no batch of separate samples, so the input holds all of it.", axes[0].Of.Shape[0])
		}
	}
	precision := e.makeExact(c.inputs)
	if e.types[onnxfile.Float16] || e.types[onnxfile.BFloat16] {
		e.note("Where the model computes in 16 bits, this network computes in %s.", precision)
	}
	if doubtful := e.ChooseLearners(); doubtful != nil {
		e.note("These are taken for fixed units, and so are frozen: %s. If the model has learnt them, unfreeze them before you train it.", some(doubtful))
	}
	d, weights := e.Describe(precision)
	d.Generate = suitableProducts(d)
	if len(labels) == d.NumOutputs() {
		d.Labels = labels
	} else if unlabelled {
		d.Labels = notedLabels(e.model, d.NumOutputs())
	}
	return &network{d, weights, e.notes}
}

func (e *evaluation) note(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// manyValues is the number of values from which a network's Jacobians are too large to be wanted unasked.
const manyValues = 1 << 14

// suitableProducts leaves the derivatives out where they would take long to build and be of no use
// to most: in a stream, and in a network of several steps on images, sequences or large tensors.
func suitableProducts(d *desc.Description) []desc.Product {
	layers, slides, shaped, values := 0, false, false, 0
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		if n.Kind != desc.Formula && n.Kind != desc.Input {
			layers++
			slides = slides || n.Kind != desc.Dense && n.Kind != desc.LayerNorm
		}
		shaped, values = shaped || len(n.Shape) > 1 || n.Size > manyValues, values+n.Size
	}
	if len(d.States) > 0 || slides && layers > 1 || shaped && values > manyValues && len(d.Nodes) > 2 {
		return []desc.Product{desc.GenForward, desc.GenCodec}
	}
	return d.UsualProducts()
}
