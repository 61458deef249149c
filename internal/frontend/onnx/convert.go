package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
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
	inputs  []onnxfile.Port
	outputs []string
}

// convert finds the batch, and the network that the model applies to each of its samples.
func convert(model *onnxfile.Model, outputs []string) (*network, *refusal) {
	if v, ok := model.Opsets[""]; ok && (v < oldestOpset || v > newestOpset) && slices.ContainsFunc(model.Graph.Nodes, isStandard) {
		return nil, refusalf("the model is of opset %d, and nngen imports opsets %d to %d; export it with one of those", v, oldestOpset, newestOpset)
	}
	c := conversion{model, inputs(model.Graph), outputs}
	size := c.declaredBatch()
	if size == onnxfile.Dynamic || size > largestBatch {
		if net, r := c.forAnyBatch(batchAxis(size)); r == nil || r.mixes && size == onnxfile.Dynamic {
			return net, r
		}
	}
	// The graph may hold shapes that fit only the batch that it was exported with. That is so even
	// in some whose batch is called dynamic, and there it is 1.
	net, r := c.evaluate(max(size, 1), batchAxis(size))
	if r == nil || size <= 1 {
		return net, r
	}
	if net, whole := c.evaluate(1, batchAxis(1)); whole == nil {
		net.notes = append(net.notes, fmt.Sprintf("The first axis, of size %d, is no batch of separate samples, so the input holds all of it.", size))
		return net, nil
	}
	return nil, r
}

// largestBatch is the size beyond which a fixed batch is not evaluated whole unless it must be.
const largestBatch = 256

func isStandard(n *onnxfile.Node) bool { return n.Domain == "" }

// declaredBatch is Dynamic if an input has a dynamic axis. Otherwise it is the size that the first
// axis has in all inputs of several axes, and 1 if they disagree.
func (c conversion) declaredBatch() (size int) {
	for _, p := range c.inputs {
		switch {
		case slices.Contains(p.Dims, onnxfile.Dynamic):
			return onnxfile.Dynamic
		case len(p.Dims) < 2:
		case size == 0:
			size = p.Dims[0]
		case size != p.Dims[0]:
			size = 1
		}
	}
	return max(size, 1)
}

// batchAxis tells which axis of an input is a batch of the declared size, or gives -1.
func batchAxis(size int) func(onnxfile.Port) int {
	return func(p onnxfile.Port) int {
		switch {
		case size == onnxfile.Dynamic:
			return slices.Index(p.Dims, size)
		case len(p.Dims) > 1 && p.Dims[0] == size:
			return 0
		default:
			return -1
		}
	}
}

// forAnyBatch evaluates the model for two sizes of batch, which must give the same network.
func (c conversion) forAnyBatch(axis func(onnxfile.Port) int) (*network, *refusal) {
	two, r := c.evaluate(2, axis)
	if r != nil {
		return nil, r
	}
	three, r := c.evaluate(3, axis)
	if r == nil && !two.equal(three) {
		return nil, &refusal{lines: []string{"a sample's result depends on the size of the batch, and nngen computes each sample alone"}, mixes: true}
	}
	return three, r
}

func (a *network) equal(b *network) bool {
	text := desc.Format(a.description, nil)
	if !slices.Equal(text, desc.Format(b.description, nil)) {
		return false
	}
	d, err := desc.Parse("", text)
	if err != nil {
		return true // Import will report it
	}
	for _, t := range d.Tensors() {
		x, y := a.weights[t.Name()], b.weights[t.Name()]
		for i := range t.Len() {
			if math.Float64bits(x(i)) != math.Float64bits(y(i)) {
				return false
			}
		}
	}
	return true
}

// evaluate runs the graph symbolically on a batch of the given size.
func (c conversion) evaluate(batch int, axis func(onnxfile.Port) int) (*network, *refusal) {
	s := newConverter(c.model, batch).newScope(c.model.Opsets, c.model.Graph.Nodes, c.model.Graph.Initializers)
	var notes []string
	for _, name := range s.bindInputs(c.inputs, axis) {
		notes = append(notes, fmt.Sprintf("The input %q is left out, as nothing imported reads it and it is not numbers of a fixed size.", name))
	}
	names, skipped, r := s.chooseOutputs(c.outputs)
	if r != nil {
		return nil, r
	}

	var outputs []draft.Output
	var elements []draft.Element
	var failures []*value
	for _, name := range names {
		v := s.get(name)
		if v.failure != nil {
			failures = append(failures, v)
		} else if f := try(func() {
			elements = s.sampleOf(v.tensor)
			outputs = append(outputs, draft.Output{Name: name, Term: s.draft.Vector(elements)})
		}); f != nil {
			failures = append(failures, &value{failure: &failure{fault: f, place: "output " + strconv.Quote(name)}})
		}
	}
	if len(failures) > 0 {
		r := refusalOf(failures)
		r.lines = append(r.lines, s.mend(names)...)
		return nil, r
	}

	precision := desc.Float32
	if s.types[onnxfile.Float64] {
		precision = desc.Float64
	}
	if s.types[onnxfile.Float16] || s.types[onnxfile.BFloat16] {
		notes = append(notes, fmt.Sprintf("Where the model computes in 16 bits, this network computes in %s.", precision))
	}
	var labels []string
	if len(outputs) == 1 {
		labels = s.labels(elements)
	}
	if labels != nil {
		skipped = nil // Classify gives what they gave
	}
	d, weights := s.draft.Describe(outputs, precision)
	d.Labels = labels
	return &network{d, weights, append(skipped, notes...)}, nil
}

// bindInputs gives each input its value, and lists those that cannot have one.
func (s *scope) bindInputs(ports []onnxfile.Port, axis func(onnxfile.Port) int) (unfit []string) {
	for _, p := range ports {
		v := &value{}
		if f := try(func() {
			if s.defines(p.Name) {
				refuse("the graph defines this name twice")
			}
			v.tensor = s.declare(p, axis(p))
		}); f != nil {
			v.failure = &failure{fault: f, place: "input " + strconv.Quote(p.Name)}
			unfit = append(unfit, p.Name)
		}
		s.values[p.Name] = v
	}
	return unfit
}
