package draft

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A frozen constant is written out in the description, so that it holds even when training starts
// afresh. All of them, at 26 bytes a value, stay well within a description's size.
const (
	maxListed       = 200_000
	maxListedVector = 16_384
	maxListedTensor = 256
)

// paramWords name a constant by the function that reads it.
var paramWords = map[string]string{
	"+": "offset", "-": "offset", "*": "scale", "/": "scale", "min": "upper", "max": "lower", "pow": "power",
}

// holder is the tensor in which a constant is stored.
type holder struct {
	desc.Tensor
	term *term
}

// printer spells the formula or the sources of one node, and gives the node its parameters.
type printer struct {
	*writer
	node *desc.Node
}

// read spells v, in its own shape, as an operand of the given function.
func (p printer) read(v Value, reader string) phrase {
	t := v.term
	switch n := p.nodes[t]; {
	case n != nil:
		return phrase{n.Name, atom, p.shapeOf(t)}.shaped(v.Shape)
	case t.op == final:
		return phrase{p.nodes[t.args[0].term].Name + "." + t.function, atom, p.shapeOf(t)}.shaped(v.Shape)
	case t.isStored():
		return p.constant(v, reader).shaped(v.Shape)
	default:
		return p.inline(v)
	}
}

func (p printer) inline(v Value) phrase {
	t := v.term
	if t.op == view {
		return p.read(t.args[0].Reshape(v.Shape...), "")
	}
	if t.op == scan {
		return p.scan(t).shaped(v.Shape)
	}
	return t.spell(v.Shape, func(operand Value) phrase { return p.read(operand, t.function) }).shaped(v.Shape)
}

func (p printer) constant(v Value, reader string) phrase {
	t := v.term
	if x, ok := t.number(); ok {
		return numberPhrase(x, p.description.Precision)
	}
	if !v.All(isFinite) {
		return phrase{p.list(v.Numbers(), written(v.Shape).Ints()), atom, v.Shape}
	}
	h, ok := p.holders[t.root()]
	if !ok {
		h = holder{p.param(v, reader), t}
		p.holders[t.root()] = h
	}
	held := phrase{h.Name(), atom, shapes.Fixed(h.Shape...)}
	if h.Node == p.node.Name {
		held.text = h.Param
	}
	for s := h.term; s != t; s = s.args[0].term {
		if s.op != transpose {
			return p.inline(v)
		}
		held = held.shaped(s.shape).transposed(inverse(s.axes))
	}
	return held
}

func (p printer) list(numbers []float64, shape []int) string {
	if len(shape) == 0 {
		return literal(numbers[0], p.description.Precision)
	}
	var items []string
	for row := range slices.Chunk(numbers, len(numbers)/shape[0]) {
		items = append(items, p.list(row, shape[1:]))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (p printer) param(v Value, reader string) desc.Tensor {
	t := v.term
	stem := cmp.Or(t.role, paramWords[reader], "values")
	tensor := desc.Tensor{Node: p.node.Name, Param: stem, Shape: written(v.Shape).Ints(), Frozen: !t.learns}
	hasName := func(other desc.Tensor) bool { return other.Param == tensor.Param }
	for i := max(2, len(p.node.Tensors)); p.names.taken[tensor.Param] || slices.ContainsFunc(p.node.Tensors, hasName); i++ {
		tensor.Param = stem + strconv.Itoa(i)
	}
	few := v.Len() <= maxListedTensor || v.Rank() == 1 && v.Len() <= maxListedVector
	if !t.learns && few && p.listed+v.Len() <= maxListed {
		p.listed += v.Len()
		for _, x := range v.Numbers() {
			short := shortest(x, p.description.Precision)
			if !isFinite(short) {
				Refuse("%s holds %v, which is beyond %s", t.origin, x, p.description.Precision)
			}
			tensor.Start.Values = append(tensor.Start.Values, short)
		}
	}
	p.store(tensor, v)
	return tensor
}

// formula spells the value of a formula node.
func (p printer) formula(t *term) {
	n := p.node
	n.Kind, n.Text = desc.Formula, p.inline(Value{p.shapeOf(t), t}).text
	n.Frozen = len(n.Tensors) > 0 && !slices.ContainsFunc(n.Tensors, func(t desc.Tensor) bool { return !t.Frozen })
	if n.Frozen {
		for i := range n.Tensors {
			n.Tensors[i].Frozen = false // the node says it for all
		}
	}
}

// activation spells an expression of one computed value as an activation.
func (p printer) activation(f Value) desc.Activation {
	if !f.Exists() {
		return ""
	}
	t := f.term
	if t.op == input {
		return desc.Identity
	}
	if name := desc.Activation(t.function); slices.Contains(desc.Activations, name) && t.args[0].term.op != call {
		return name
	}
	var read func(Value) phrase
	read = func(v Value) phrase {
		if x, ok := v.term.number(); ok {
			return numberPhrase(x, p.description.Precision)
		}
		if v.term.op == call {
			return v.term.spellCall(read)
		}
		return phrase{"x", atom, nil}
	}
	return desc.Activation(read(f).text)
}
