package draft

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Output is a term that the network gives, with its name in the source model.
type Output struct {
	Name string
	Term *Term
}

// Weights gives the elements of each tensor, by its name and then by their place in row-major order.
type Weights map[string]func(int) float64

// Describe makes the inputs, nodes, outputs and loss of a description, which is not yet checked.
// It uses the draft up.
func (d *Draft) Describe(outputs []Output, precision desc.Precision) (*desc.Description, Weights) {
	roots := make([]*Term, len(outputs))
	for i, out := range outputs {
		roots[i] = out.Term
	}
	roots = fuse(matcher{exact: precision == desc.Float64}.recognize(roots))
	for i, root := range roots {
		// An output is a node, and no node is two outputs.
		if root.form == input || slices.Contains(roots[:i], root) {
			roots[i] = &Term{form: join, size: root.size, spans: []span{{root, 0, root.size}}}
		}
	}

	w := &writer{
		description: &desc.Description{Precision: precision},
		weights:     Weights{},
		nodes:       map[*Term]*desc.Node{},
		stems:       map[*Term]string{},
		names:       newNamer(),
	}
	for _, t := range d.inputs {
		w.description.Inputs = append(w.description.Inputs, w.declare(t, cmp.Or(portName(t.Origin.Paths[0]), "input")))
	}
	for i, t := range roots {
		name := portName(outputs[i].Name)
		if name == "" && t.form == dense {
			name = layerName(t.Origin.Paths)
		}
		w.description.Outputs = append(w.description.Outputs, w.declare(t, cmp.Or(name, "output")))
	}
	terms := partition(roots)
	for _, t := range terms {
		w.nodes[t] = cmp.Or(w.nodes[t], &desc.Node{Size: t.size})
	}
	for _, t := range terms {
		w.name(t)
	}
	for _, t := range terms {
		w.description.Nodes = append(w.description.Nodes, w.define(t))
	}
	w.description.Loss = suitableLoss(roots)
	return w.description, w.weights
}

// suitableLoss is the loss that a classifier was surely trained by. Other networks get the default.
func suitableLoss(outputs []*Term) desc.Loss {
	switch t := outputs[0]; {
	case len(outputs) > 1:
	case t.form == dense && t.function == "softmax":
		return desc.Loss{Kind: desc.CrossEntropy}
	case t.function == "log_softmax":
		return desc.Loss{Kind: desc.FormulaLoss, Text: "-dot(target, output)"}
	}
	return desc.Loss{}
}

// writer is the state of Describe.
type writer struct {
	description *desc.Description
	weights     Weights
	nodes       map[*Term]*desc.Node
	stems       map[*Term]string // the name of the input or layer that a formula follows
	names       *namer
	listed      int // values written out in the description so far
}

func (w *writer) declare(t *Term, name string) *desc.Node {
	w.nodes[t] = &desc.Node{Name: w.names.unique(name), Kind: desc.Input, Size: t.size}
	w.stems[t] = w.nodes[t].Name
	return w.nodes[t]
}

func (w *writer) name(t *Term) {
	n := w.nodes[t]
	if n.Name != "" {
		return
	}
	given := layerName(t.Origin.Paths)
	switch {
	case t.form != dense && t.form != layerNorm:
		w.nameFormula(t)
		return
	case given != "":
		if slices.ContainsFunc(w.description.Outputs, func(out *desc.Node) bool { return out.Name == given }) {
			given += "_layer"
		}
		n.Name = w.names.unique(given)
	case t.form == dense:
		n.Name = w.names.numbered("hidden")
	default:
		n.Name = w.names.numbered("norm")
	}
	w.stems[t] = n.Name
}

// nameFormula names a formula after what it follows and what it does: obs_scaled, fc1_selu.
func (w *writer) nameFormula(t *Term) {
	sources, word := w.sources(t), operationWord(t)
	if len(sources) == 0 {
		w.nodes[t].Name = w.names.unique("constant")
		w.stems[t] = w.nodes[t].Name
		return
	}
	if len(sources) == 1 && w.isScaling(t) {
		word = "scaled"
	}
	latest := slices.MaxFunc(sources, func(a, b *Term) int { return cmp.Compare(a.id, b.id) })
	w.stems[t] = w.stems[latest]
	w.nodes[t].Name = w.names.unique(strings.Trim(w.stems[t]+"_"+word, "_"))
}

// isScaling reports whether t is arithmetic with fixed constants, and nothing else.
func (w *writer) isScaling(t *Term) bool {
	if precedence[t.function] == 0 || len(t.args) != 2 {
		return false
	}
	x, by := t.args[0], t.args[1]
	if x.form == constant {
		x, by = by, x
	}
	return by.form == constant && !by.learns && (w.nodes[x] != nil || x.form == join || w.isScaling(x))
}

// sources lists the nodes that the formula of t names.
func (w *writer) sources(t *Term) (sources []*Term) {
	for _, read := range t.reads() {
		if w.nodes[read] != nil {
			sources = append(sources, read)
		} else {
			sources = append(sources, w.sources(read)...)
		}
	}
	return slices.Compact(sources)
}

func (w *writer) define(t *Term) *desc.Node {
	n := w.nodes[t]
	tensor := func(param string, at func(int) float64) {
		w.weights[desc.Tensor{Node: n.Name, Param: param}.Name()] = at
	}
	switch t.form {
	case dense:
		n.Kind, n.From = desc.Dense, w.from(t.args[0])
		n.Activation, n.Bias = desc.Activation(t.function), t.bias != nil
		tensor("weight", t.weight)
		tensor("bias", t.bias)
	case layerNorm:
		n.Kind, n.From, n.Epsilon = desc.LayerNorm, w.from(t.args[0]), w.shortest(t.epsilon)
		tensor("weight", orAll(t.weight, 1))
		tensor("bias", orAll(t.bias, 0))
	default:
		n.Kind = desc.Formula
		n.Text, _ = (&printer{writer: w, node: n}).spell(t, "")
	}
	return n
}

func orAll(at func(int) float64, value float64) func(int) float64 {
	if at == nil {
		return lookup([]float64{value})
	}
	return at
}

func (w *writer) from(t *Term) (from []desc.Slice) {
	if n := w.nodes[t]; n != nil {
		return []desc.Slice{{Node: n, End: n.Size}}
	}
	for _, s := range t.spans {
		from = append(from, desc.Slice{Node: w.nodes[s.of], Start: s.start, End: s.end})
	}
	return from
}
