package randnet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// The templates keep each function within its domain, and the result about as large as the arguments.
var (
	unaryTemplates = []string{
		"(-%s)", "(%s / 2)", "(%s + pi/4)", "identity(%s)", "abs(%s)", "cos(%s)", "sin(%s)", "atan(%s)", "erf(%s)",
		"sigmoid(%s)", "tanh(%s)", "relu(%s)", "leaky_relu(%s)", "elu(%s)", "gelu(%s)", "silu(%s)", "softplus(%s)",
		"exp(tanh(%s))", "log(1 + softplus(%s))", "sqrt(1 + pow(%s, 2))", "pow(atan(%s), 3)",
		"pow(2 + sin(%s), -1)", "pow(2 + cos(%s), 0.5)", "pow(2 + cos(%s), 0.7)", "pow(2, sin(%s))", "max(%s, -0.3)",
	}
	binaryTemplates = []string{
		"(%s + %s)", "(%s - %s)", "(%s * tanh(%s))", "(sin(%s) * %s)", "(%s / (2 + cos(%s)))",
		"min(%s, %s)", "max(%s, %s)", "pow(1 + sigmoid(%s), tanh(%s))",
	}
)

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

// formulaWriter writes the formula of one node.
type formulaWriter struct {
	*builder
	node   *desc.Node
	anchor *desc.Node // if set, the formula is element-wise and has this node's size
}

func (b *builder) writeFormula(n *desc.Node) {
	w := &formulaWriter{builder: b, node: n}
	if b.oneIn(3) {
		w.anchor = b.source()
		n.Size = w.anchor.Size
		n.Text = fmt.Sprintf(pick(b, binaryTemplates), w.anchor.Name, w.expr(n.Size, 2))
		return
	}
	n.Text = w.expr(n.Size, 1+b.IntN(3))
}

func (w *formulaWriter) expr(size, depth int) string {
	if depth == 0 {
		return w.leaf(size)
	}
	depth--
	switch roll := w.IntN(3); {
	case roll == 0:
		return fmt.Sprintf(pick(w.builder, unaryTemplates), w.expr(size, depth))
	case roll == 1 || w.anchor != nil:
		sizes := [2]int{size, size}
		if w.anchor == nil && w.oneIn(3) {
			sizes[w.IntN(2)] = 1
		}
		return fmt.Sprintf(pick(w.builder, binaryTemplates), w.expr(sizes[0], depth), w.expr(sizes[1], depth))
	}
	return w.across(size, depth)
}

func (w *formulaWriter) across(size, depth int) string {
	other := w.width()
	switch roll := w.IntN(7); {
	case roll == 0:
		return call("matvec", w.param(size, other), w.expr(other, depth))
	case roll == 1:
		start := w.IntN(other)
		return fmt.Sprintf("%s[%d:%d]", w.expr(size+other-1, depth), start, start+size)
	case size > 1 && roll <= 3:
		first := 1 + w.IntN(size-1)
		return call("concat", w.expr(first, depth), w.expr(size-first, depth))
	case size > 1:
		return call(pick(w.builder, []string{"softmax", "log_softmax"}), w.expr(size, depth))
	case roll <= 3:
		return fmt.Sprintf("(dot(%s, tanh(%s)) / %d)", w.expr(other, depth), w.expr(other, depth), other)
	case roll == 4:
		return call("mean", w.expr(other, depth))
	}
	return fmt.Sprintf("(sum(%s) / %d)", w.expr(other, depth), other)
}

func (w *formulaWriter) leaf(size int) string {
	if w.oneIn(3) {
		return w.param(size)
	}
	if w.anchor != nil {
		return w.sameSizeAsAnchor().Name
	}
	n := w.source()
	switch {
	case n.Size == size:
		return n.Name
	case n.Size < size && w.oneIn(2):
		return call("concat", n.Name, w.leaf(size-n.Size))
	case n.Size < size:
		return call("matvec", w.param(size, n.Size), n.Name)
	}
	start := w.IntN(n.Size - size + 1)
	return desc.Slice{Node: n, Start: start, End: start + size}.String()
}

func (w *formulaWriter) sameSizeAsAnchor() *desc.Node {
	for _, n := range w.d.Nodes {
		if n.Size == w.anchor.Size && w.oneIn(2) {
			w.isRead[n] = true
			return n
		}
	}
	return w.anchor
}

// param returns a parameter of this shape: now and then an earlier one, which shares its weights.
func (w *formulaWriter) param(shape ...int) string {
	for _, t := range w.node.Tensors {
		if slices.Equal(t.Shape, shape) && w.oneIn(3) {
			return t.Param
		}
	}
	t := desc.Tensor{Param: fmt.Sprint("p", len(w.node.Tensors)), Shape: shape}
	if t.Len() <= 6 && w.oneIn(2) {
		for range t.Len() {
			t.Start.Values = append(t.Start.Values, float64(w.IntN(17)-8)/8)
		}
	}
	w.node.Tensors = append(w.node.Tensors, t)
	return t.Param
}
