package draft

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Network is what a draft computes from what.
type Network struct {
	Inputs, Outputs []Port
	States          []State
	Sizes           []shapes.Size
}

// Port is an input or an output, with its name in the source model.
type Port struct {
	Name string
	Value
	Type  desc.Type          // of an input
	Whole bool               // an output of whole numbers
	Mask  bool               // an input that is likely to be 0 or 1
	Range *interval.Interval // of an input, if the user has given it
}

// State is an input that has, at each step, the value that Next had at the one before.
type State struct {
	Port
	Next Value
}

// roots lists the outputs, and then the next value of each state.
func (n Network) roots() (roots []Value) {
	for _, out := range n.Outputs {
		roots = append(roots, out.Value)
	}
	for _, s := range n.States {
		roots = append(roots, s.Next)
	}
	return roots
}

// Reads reports whether an output or a state is computed from x.
func (n Network) Reads(x Value) bool {
	return slices.ContainsFunc(n.roots(), func(v Value) bool { return v.Reads(x) })
}

// Weights gives the elements of each tensor, by its name and then by their place in row-major order.
type Weights map[string]func(int) float64

// writer is the state of Describe.
type writer struct {
	plan
	description *desc.Description
	weights     Weights
	nodes       map[*term]*desc.Node
	places      map[*term]int    // of the nodes, in the description
	stems       map[*term]string // the name of the input or layer that a formula follows
	names       *namer
	holders     map[*term]holder      // by the root of the constant
	owners      map[string]*desc.Node // by the likeKey of the layer
	listed      int                   // values written out in the description so far
}

// Describe makes the inputs, states, nodes, outputs and loss of a description, which is not yet checked.
// It uses the draft up.
func (n Network) Describe(precision desc.Precision) (*desc.Description, Weights) {
	roots := n.roots()
	packLoops(roots)
	checkSizes(roots)
	share(roots)
	fuse(roots, len(n.Outputs))
	learnBetweenLayers(roots)
	spellInfinities(roots)
	var states []Value
	for _, s := range n.States {
		states = append(states, s.Value)
	}
	plan, terms := partition(roots, states)
	if len(terms) > desc.MaxNodes {
		Refuse("the network needs %d nodes, and a description has at most %d", len(terms), desc.MaxNodes)
	}

	w := &writer{
		plan: plan, description: &desc.Description{Precision: precision, Sizes: n.Sizes}, weights: Weights{}, names: newNamer(),
		nodes: map[*term]*desc.Node{}, places: map[*term]int{}, stems: map[*term]string{},
		holders: map[*term]holder{}, owners: map[string]*desc.Node{},
	}
	w.declarePorts(n, roots)
	for i, t := range terms {
		w.nodes[t], w.places[t] = cmp.Or(w.nodes[t], &desc.Node{}), i+1
		w.description.Nodes = append(w.description.Nodes, w.nodes[t])
	}
	for _, t := range terms {
		w.name(t)
	}
	for i, state := range w.description.States {
		if t := roots[len(n.Outputs)+i].term; t.op != layered && w.places[t] > 0 && !slices.Contains(w.description.Outputs, w.nodes[t]) {
			w.nodes[t].Name = w.names.unique(state.Name + "_next")
		}
	}
	// The layers come first, so that a formula finds the weights that it shares with one.
	for _, t := range terms {
		if t.op == layered {
			printer{w, w.nodes[t]}.layer(t)
		}
	}
	for _, t := range terms {
		if t.op != layered {
			printer{w, w.nodes[t]}.formula(t)
		}
	}
	for i, state := range w.description.States {
		state.Next = desc.Slice{Text: printer{w, state}.read(roots[len(n.Outputs)+i], "").text}
	}
	w.description.Loss = suitableLoss(roots[:len(n.Outputs)])
	return w.description, w.weights
}

// checkSizes refuses a value that is too large for a node. Windows are only a view.
func checkSizes(roots []Value) {
	order, _ := inOrder(roots)
	for _, t := range order {
		if t.count().Max() > desc.MaxValues && !t.isStored() && t.op != unfold && t.op != slice {
			Refuse("%s has %d values, and the limit is %d", t.origin, t.count().Max(), desc.MaxValues)
		}
	}
}

func (w *writer) declarePorts(n Network, roots []Value) {
	d := w.description
	declare := func(t *term, kind desc.Kind, name string) *desc.Node {
		w.nodes[t] = &desc.Node{Name: w.names.unique(name), Kind: kind, Shape: written(w.shapeOf(t)), Size: t.count().Max()}
		w.stems[t] = w.nodes[t].Name
		return w.nodes[t]
	}
	for _, size := range n.Sizes {
		w.names.unique(size.Name)
	}
	for _, in := range n.Inputs {
		d.Inputs = append(d.Inputs, declare(in.term, desc.Input, cmp.Or(portName(in.Name), "input")))
		w.nodes[in.term].Type = in.Type
	}
	for _, s := range n.States {
		d.States = append(d.States, declare(s.term, desc.State, cmp.Or(portName(s.Name), "state")))
	}
	for i, out := range n.Outputs {
		t, name := roots[i].term, portName(out.Name)
		if name == "" && t.op == layered {
			name = t.givenName()
		}
		d.Outputs = append(d.Outputs, declare(t, desc.Formula, cmp.Or(name, "output")))
	}
}

// suitableLoss is the loss that a classifier was surely trained by. Other networks get the default.
func suitableLoss(outputs []Value) desc.Loss {
	switch t := outputs[0].term; {
	case len(outputs) > 1:
	case t.op == layered && t.layer.activation.Exists() && t.layer.activation.term.function == "softmax":
		return desc.Loss{Kind: desc.CrossEntropy}
	case t.op == along && t.function == "log_softmax":
		return desc.Loss{Kind: desc.FormulaLoss, Text: "-dot(target, output)"}
	}
	return desc.Loss{}
}

// stepsToStore bounds the weights that come of nothing, such as a Fourier matrix, to about 16 million.
const stepsToStore = 6

// store gives the node a tensor with the elements of v.
func (p printer) store(tensor desc.Tensor, v Value) {
	tensors, values := compact(tensor, v)
	for i, v := range values {
		// It may be far larger than what it is made from. It streams to the file, and so takes time but no room.
		v.term.draft.Spend(v.Len() * (v.term.cost + stepsToStore))
		p.weights[tensors[i].Name()] = v.term.at
	}
	p.node.Tensors = append(p.node.Tensors, tensors...)
}

func (p printer) layer(t *term) {
	l, n, name := t.layer, p.node, p.node.Name
	*n = l.Node
	n.Name, n.Shape, n.Size = name, written(p.shapeOf(t)), t.count().Max()
	n.Epsilon = shortest(l.Epsilon, p.description.Precision)
	n.Activation, n.Bias = p.activation(l.activation), l.tensors["bias"].Exists() || l.tensors["bias_ih"].Exists()
	n.Cell.GateActivation, n.Cell.CellActivation = p.activation(l.gateActivation), p.activation(l.cellActivation)

	flattens := false
	switch l.Kind {
	case desc.Dense, desc.LayerNorm:
		n.Rowwise = t.count() != t.shape[l.channel]
		flattens = !n.Rowwise
	case desc.Embedding:
	default:
		n.Batched = !t.shape[0].Is(1)
	}
	for i, v := range p.sources[t] {
		if flattens || i > 0 {
			v = v.Reshape(p.shapeOf(v.term)...)
		}
		if source := (desc.Slice{Text: p.read(v, "").text}); flattens || i == 0 {
			n.From = append(n.From, source)
		} else {
			n.Cell.Initial = append(n.Cell.Initial, source)
		}
	}

	if l.shared {
		n.Like = p.owners[l.likeKey()]
		if n.Like != nil {
			return
		}
		p.owners[l.likeKey()] = n
	}
	for _, param := range slices.Sorted(maps.Keys(l.tensors)) {
		v := l.tensors[param]
		tensor := desc.Tensor{Node: name, Param: param, Shape: v.Shape.Ints()}
		if p.store(tensor, v); l.shared && v.Same(l.mainTensor()) {
			p.holders[v.term.root()] = holder{tensor, v.term}
		}
	}
}
