package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// maxFormulaTerms is about the most operations in a formula that is still easy to read.
const maxFormulaTerms = 24

// plan says which terms are nodes. The others are spelled within the formulas that read them.
type plan struct {
	isNode  map[*term]bool
	shapes  map[*term]Shape   // of the nodes that take the shape in which a layer reads them
	sources map[*term][]Value // of each layer and state, as the description names them
	uses    map[*term]int
}

// shapeOf is the shape that t has as a node.
func (p plan) shapeOf(t *term) Shape {
	switch shape, chosen := p.shapes[t]; {
	case chosen:
		return shape
	case t.op == final, t.op == layered && t.layer.Kind != desc.Embedding:
		return withoutLoneRow(t.shape)
	case t.op == layered, t.op == view:
		return t.shape
	default:
		return squeezed(t.shape)
	}
}

func withoutLoneRow(shape Shape) Shape {
	if shape[0].Is(1) {
		return shape[1:]
	}
	return shape
}

// asNode is a new term that only gives v, in its shape.
func (v Value) asNode() Value {
	return v.term.draft.fresh(term{op: view, shape: v.Shape, args: []Value{v}, origin: v.term.origin}).value()
}

// partition chooses the nodes, and lists them each after what it reads. It may replace the roots,
// which are the outputs and then the next value of each state.
func partition(roots []Value, states []Value) (plan, []*term) {
	p := plan{isNode: map[*term]bool{}, shapes: map[*term]Shape{}, sources: map[*term][]Value{}}
	outputs := roots[:len(roots)-len(states)]
	for i, v := range outputs {
		// An output is a node, and no node is two outputs.
		if t := v.term; t.op == input || t.op == final || t.elements != nil || p.isNode[t] {
			outputs[i] = v.Reshape(p.shapeOf(t)...).asNode()
		}
		p.isNode[outputs[i].term] = true
	}

	var order []*term
	order, p.uses = inOrder(roots)
	for _, t := range order {
		if t.op == layered {
			p.isNode[t] = true
			p.planLayer(t)
		} else if t.isVariable() {
			p.isNode[t] = true
		}
	}
	for i, state := range states {
		next := &roots[len(outputs)+i]
		p.shapes[state.term] = p.shapeOf(state.term)
		*next = p.source(next.Reshape(p.shapeOf(state.term)...))
	}
	order, _ = inOrder(roots)
	p.planFormulas(order)
	return p, slices.DeleteFunc(order, func(t *term) bool { return !p.isNode[t] || t.op == input })
}

func (p plan) planLayer(t *term) {
	kind, x := t.layer.Kind, t.args[0]
	switch parts := x.term; {
	case kind == desc.Embedding:
		t.args[0] = p.source(x)
	case kind != desc.Dense && kind != desc.LayerNorm || t.count() != t.shape[t.layer.channel]:
		t.args[0] = p.source(x.Reshape(withoutLoneRow(x.Shape)...))
	case parts.op == concat && parts.axes[0] == 0 && p.uses[parts] == 1 && x.isComputed():
		for i, part := range parts.args {
			parts.args[i] = p.flatSource(part).Reshape(part.Shape...)
			p.sources[t] = append(p.sources[t], parts.args[i])
		}
		return
	default:
		t.args[0] = p.flatSource(x)
	}
	for i := 1; i < len(t.args); i++ {
		t.args[i] = p.flatSource(t.args[i])
	}
	p.sources[t] = t.args
}

// flatSource is source for a reader to which any shape will do.
func (p plan) flatSource(v Value) Value { return p.source(v.Reshape(p.shapeOf(v.term)...)) }

// source sees to it that v can be named outside a formula: as a node, or as an index of one.
func (p plan) source(v Value) Value {
	t := v.term
	_, shaped := p.shapes[t]
	fits := differByOnes(p.shapeOf(t), v.Shape)
	switch {
	case t.elements != nil, !fits && (shaped || t.op == layered || t.op == final || t.op == input && t.shape.Varies()):
		v = v.asNode()
		p.isNode[v.term] = true
	case t.op == final:
	case t.op == slice && fits && !p.isNode[t] && t.args[0].isComputed():
		t.args[0], p.shapes[t] = p.source(t.args[0]), p.shapeOf(t)
	case !shaped && (!fits || t.op == input):
		p.isNode[t], p.shapes[t] = true, v.Shape
	default:
		p.isNode[t], p.shapes[t] = true, p.shapeOf(t)
	}
	return v
}

// planFormulas makes nodes of work that would be done twice, and of the parts of long formulas.
func (p plan) planFormulas(order []*term) {
	for _, t := range slices.Backward(order) {
		switch {
		case t.op == input:
			p.isNode[t] = true
		case t.op == final, t.elements != nil, t.op == lengths, t.op == arange, p.uses[t] < 2, p.isNode[t]:
		case t.op == slice:
			p.uses[t.args[0].term] += p.uses[t] - 1 // an index costs nothing, so each use has its own
		default:
			p.isNode[t] = true
		}
	}
	length := map[*term]int{}
	for _, t := range order {
		length[t] = 1
		for _, read := range t.reads() {
			switch part := length[read.term]; {
			case p.isNode[read.term], t.op == layered:
			case length[t]+part > maxFormulaTerms && part > 2 && read.isComputed():
				p.isNode[read.term] = true
			default:
				length[t] += part
			}
		}
	}
}
