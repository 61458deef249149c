// Package ir lowers a description to a graph of primitive operations.
// It is a stage of the nngen command; programs that use a network import its generated package.
package ir

import (
	"iter"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// Model is a network for one sample and one step, as values of a graph.
type Model struct {
	Graph *graph.Graph
	// X, Y and Target are vectors. A network that takes slices has Fields in their place.
	X, Y, Target *graph.Value
	Fields       *Fields
	Weights      map[string]*graph.Value // by tensor name
	Loss         *graph.Value
	States       []State
	Cut          []*graph.Value
	Noise        *graph.Value // nil unless the model drops values

	fault      *fault
	longSearch string // the first node with an argmax over more positions than float32 holds
}

// fault is why a node cannot be lowered.
type fault struct{ node, why string }

// Prediction lists what one must work out: the outputs, and then each state's next value.
func (m *Model) Prediction() []*graph.Value {
	results := []*graph.Value{m.Y}
	if m.Fields != nil {
		results = slices.Clone(m.Fields.Y)
	}
	for _, s := range m.States {
		results = append(results, s.After)
	}
	return results
}

// StatePrefix sets the name of a state's Read apart from those of tensors and arguments.
const StatePrefix = "state "

// State is a value that the network keeps from one step to the next.
type State struct {
	Name          string // that of a [[state]], or NODE.hidden or NODE.cell
	Shape         shapes.Shape
	Before, After *graph.Value // Before is a Read
}

// Lower expands every node of d into primitives.
func Lower(d *desc.Description) *Model { return newLowering().lower(d, nil) }

// LowerCut also gives the values of some nodes, as variables to differentiate by.
func LowerCut(d *desc.Description, cut []*desc.Node) *Model { return newLowering().lower(d, cut) }

// kinds lowers each kind of node. A kind says only what it computes; derivatives, batches and
// vector code follow from the primitives.
var kinds = map[desc.Kind]func(*lowering, *desc.Node) *graph.Value{
	desc.Dense:     (*lowering).dense,
	desc.RBF:       (*lowering).rbf,
	desc.Wavelet:   (*lowering).wavelet,
	desc.LayerNorm: (*lowering).layerNorm,
	desc.Formula:   (*lowering).formulaNode,
	desc.Conv:      (*lowering).conv,
	desc.Pool:      (*lowering).pool,
	desc.RNN:       (*lowering).recurrent,
	desc.GRU:       (*lowering).recurrent,
	desc.LSTM:      (*lowering).recurrent,
	desc.Embedding: (*lowering).embedding,
	desc.Attention: (*lowering).attention,
}

// lowering is the state of Lower. Its methods build the graph.
type lowering struct {
	*graph.Graph
	model *Model
	cut   []*desc.Node
	noise *graph.Value // nil without dropout
	drawn int          // the values that have had a draw from it

	named     map[string]*graph.Value       // all that a formula may name, but for its own parameters
	variables map[string]bool               // the nodes that a formula differentiates by, or sets
	rebound   map[string]bool               // those that it sets
	within    map[*desc.Node]run            // the inputs that are read straight from X
	logits    map[*graph.Value]logits       // by the result of each softmax and sigmoid
	logs      map[*graph.Value]*graph.Value // what logFromLogits has found
	choices   int                           // the calls of where around what is being lowered
	derived   int                           // the values that the formulas' derivatives and loops have made
	charged   int                           // what those count against their limit

	quantized map[*graph.Value]quantizedTensor // the parts of quantised tensors, and of their views
	rounded   map[*graph.Value]*graph.Value    // the argument of each call of quantize, by its result

	rootTables map[rootsKey]complexValue
}

func newLowering() *lowering {
	return &lowering{
		Graph:     graph.New(),
		model:     &Model{},
		named:     map[string]*graph.Value{},
		variables: map[string]bool{},
		rebound:   map[string]bool{},
		within:    map[*desc.Node]run{},
		logits:    map[*graph.Value]logits{},
		logs:      map[*graph.Value]*graph.Value{},
		quantized: map[*graph.Value]quantizedTensor{},
		rounded:   map[*graph.Value]*graph.Value{},

		rootTables: map[rootsKey]complexValue{},
	}
}

func (l *lowering) lower(d *desc.Description, cut []*desc.Node) *Model {
	m := &Model{Graph: l.Graph, Weights: map[string]*graph.Value{}}
	if d.TakesSlices() {
		m.Fields = &Fields{IDs: map[*graph.Value]IDRange{}}
	} else {
		m.X, m.Target = l.Read("x", graph.Features(of(d.NumInputs()))), l.Read("target", graph.Features(of(d.NumOutputs())))
	}
	l.model, l.cut = m, cut
	l.findVariables(d)
	l.readWeights(d)
	l.readInputs(d)
	for _, n := range d.States {
		l.define(n, l.keep(n.Name, n.Shape))
	}
	for _, n := range d.Nodes {
		l.enter(n.Name)
		l.define(n, kinds[n.Kind](l, n))
	}
	for i, n := range d.States {
		l.enter(n.Name)
		m.States[i].After = l.unlessSpoilt(l.source(n.Next).Value)
	}
	l.writeOutputs(d)
	m.Loss = l.loss(d)
	l.Label = graph.Label{}
	return m
}

func (l *lowering) writeOutputs(d *desc.Description) {
	var outputs []shaped
	for _, n := range d.Outputs {
		l.enter(n.Name)
		y := shaped{l.inUserUnits(n), n.Shape}
		if d.Loss.Squashes {
			y.Value = l.squash(d.Loss, y)
		}
		y.Value = l.unlessSpoilt(y.Value)
		if f := l.model.Fields; f != nil {
			f.Y = append(f.Y, y.Value)
		} else {
			outputs = append(outputs, l.flat(y))
		}
	}
	if outputs != nil {
		l.model.Y = l.concat(0, outputs...).Value
	}
}

// enter labels what is made from now on.
func (l *lowering) enter(node string) { l.Label = graph.Label{Node: node, Regular: true} }

// assumeFinite says whether what is made from now on is regular, until the function that it returns is called.
func (l *lowering) assumeFinite(regular bool) (restore func()) {
	before := l.Label
	l.Label.Regular = regular
	return func() { l.Label = before }
}

func (l *lowering) findVariables(d *desc.Description) {
	for _, n := range d.Nodes {
		if n.Value != nil {
			for _, name := range n.Value.Variables() {
				l.variables[name] = true
			}
			for _, name := range n.Value.Rebound() {
				l.rebound[name] = true
			}
		}
	}
}

func (l *lowering) readWeights(d *desc.Description) {
	for _, t := range d.Tensors() {
		l.model.Weights[t.Name()] = l.Read(t.Name(), graph.Features(shapes.Fixed(t.Shape...)...))
	}
	for _, t := range d.Tensors() {
		l.named[t.Name()] = l.readTensor(t)
	}
	for _, n := range d.Nodes {
		if n.Like == nil {
			continue
		}
		for _, t := range n.Like.Tensors {
			if seen, ok := n.Tensor(t.Param); ok {
				l.named[n.Name+"."+t.Param] = l.named[seen.Name()]
			}
		}
	}
}

func (l *lowering) readInputs(d *desc.Description) {
	if f := l.model.Fields; f != nil {
		for i, n := range d.Inputs {
			f.X = append(f.X, l.field("x", n))
			l.define(n, l.standardized(n, f.X[i]))
		}
		return
	}
	for n, r := range l.split(l.model.X, d.Inputs) {
		if !n.Standardize && n.Dropout == 0 && !l.variables[n.Name] && !slices.Contains(l.cut, n) {
			l.within[n] = r
		}
		l.define(n, l.standardized(n, l.reshape(l.read(r), n.Shape).Value))
	}
}

// define gives n its value.
func (l *lowering) define(n *desc.Node, v *graph.Value) {
	v = l.dropped(n, v)
	variable := func(name string) {
		from := l.logits[v]
		v = l.NamedVariable(name, v, graph.Features(n.Shape...))
		l.logits[v] = from
	}
	if slices.Contains(l.cut, n) {
		variable("")
		l.model.Cut = append(l.model.Cut, v)
	}
	if l.variables[n.Name] {
		variable(n.Name)
	}
	l.named[n.Name] = v
}

// keep adds a state, whose After is left to fill, and returns its value before the step.
func (l *lowering) keep(name string, shape desc.Shape) *graph.Value {
	before := l.Read(StatePrefix+name, graph.Features(shape...))
	l.model.States = append(l.model.States, State{Name: name, Shape: shape, Before: before})
	return before
}

func (l *lowering) tensor(n *desc.Node, param string) shaped {
	t, _ := n.Tensor(param)
	return shaped{l.named[t.Name()], shapes.Fixed(t.Shape...)}
}

// split yields the part of a vector that belongs to each node, under that node's label.
func (l *lowering) split(v *graph.Value, nodes []*desc.Node) iter.Seq2[*desc.Node, run] {
	return func(yield func(*desc.Node, run) bool) {
		start := 0
		for _, n := range nodes {
			l.enter(n.Name)
			if !yield(n, run{v, start, n.Size}) {
				return
			}
			start += n.Size
		}
	}
}

func (l *lowering) standardized(n *desc.Node, v *graph.Value) *graph.Value {
	if !n.Standardize {
		return v
	}
	// A batch takes the reciprocal once, and multiplies each sample by it.
	return l.Mul(l.Sub(v, l.tensor(n, "mean").Value), l.reciprocal(l.tensor(n, "scale").Value))
}

func (l *lowering) inUserUnits(n *desc.Node) *graph.Value {
	if !n.Standardize {
		return l.named[n.Name]
	}
	return l.Add(l.Mul(l.named[n.Name], l.tensor(n, "scale").Value), l.tensor(n, "mean").Value)
}
