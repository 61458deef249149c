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

		"relu6(%s)", "hard_sigmoid(3 * %s + 0.1)", "hard_swish(%s)", "mish(%s)", "gelu_tanh(%s)", "selu(%s)", "softsign(%s)",
		"tan(tanh(%s))", "cosh(sin(%s))", "sinh(atan(%s))", "expm1(atan(%s))", "log1p(abs(%s))", "asinh(%s)",
		"asin(0.8 * sin(%s))", "acos(0.8 * sin(%s))", "atanh(0.8 * sin(%s))", "acosh(2.5 + sin(%s))",
	}
	// These jump, sit on a kink for a whole range of their argument, or have a singular branch that is not taken.
	kinkedTemplates = []string{
		"(floor(2 * %s + 0.37) / 2)", "ceil(%s + 0.37)", "round(%s + 0.13)", "trunc(%s + 0.37)", "sign(%s - 0.13)",
		"mod(%s + 0.13, 0.7)", "fmod(%s + 0.13, -0.7)", "clip(%s, -0.33, 0.43)",
		"abs(relu(%s))", "max(relu(%s), 0)", "min(0, max(%s, 0))", "pow(relu(%s), 2)",
		"where(%[1]s > 0.33, log(%[1]s), %[1]s)", "sqrt(where(%[1]s > 0.23, %[1]s, 0))", "isnan(sqrt(%s + 0.13))", "isinf(1 / relu(%s))",
	}
	binaryTemplates = []string{
		"(%s + %s)", "(%s - %s)", "(%s * tanh(%s))", "(sin(%s) * %s)", "(%s / (2 + cos(%s)))",
		"min(%s, %s)", "max(%s, %s)", "pow(1 + sigmoid(%s), tanh(%s))",
		"atan2(%s + 0.13, sin(%s) - 1.3)", "max(relu(%s), relu(%s))", "where(%s < 0.13, %s, 0.5)",
	}
	comparisons = []string{"<", "<=", ">", ">=", "==", "!="}
)

func call(function string, args ...any) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = fmt.Sprint(arg)
	}
	return function + "(" + strings.Join(words, ", ") + ")"
}

// formulaWriter writes the formula of one node. Its methods give an expression of the shape that they are asked for.
type formulaWriter struct {
	*builder
	node        *desc.Node
	anchor      *desc.Node // if set, the formula is element-wise and has this node's shape
	derivatives int
}

func (b *builder) writeFormula(n *desc.Node) {
	w := &formulaWriter{builder: b, node: n}
	if b.oneIn(4) {
		w.anchor = b.source()
		n.Size, n.Text = w.anchor.Size, fmt.Sprintf(pick(b, binaryTemplates...), w.anchor.Name, w.expr(lengthsOf(w.anchor), 2))
		return
	}
	shape := b.shape()
	n.Size, n.Text = shape.Size(), w.expr(shape, b.upTo(3))
}

// addFormula adds a short formula of a shape, within an element-wise template.
func (b *builder) addFormula(shape lengths, template string) *desc.Node {
	n := &desc.Node{Kind: desc.Formula, Size: shape.Size()}
	w := &formulaWriter{builder: b, node: n}
	if source := b.source(); b.oneIn(2) {
		n.Text = w.fit(source.Name, lengthsOf(source), shape)
	} else {
		n.Text = fmt.Sprintf("(%s + %s)", w.fit(source.Name, lengthsOf(source), shape), w.expr(shape, b.IntN(2)))
	}
	n.Text = fmt.Sprintf(template, n.Text)
	b.add(n)
	return n
}

func (w *formulaWriter) expr(shape lengths, depth int) string {
	if depth == 0 {
		return w.leaf(shape)
	}
	depth--
	switch roll := w.IntN(12); {
	case roll < 2:
		return fmt.Sprintf(pick(w.builder, unaryTemplates...), w.expr(shape, depth))
	case roll < 3:
		return fmt.Sprintf(pick(w.builder, kinkedTemplates...), w.expr(shape, depth))
	case roll < 6 || w.anchor != nil:
		return w.binary(shape, depth)
	case w.Vectors || len(shape) == 1 && w.oneIn(4):
		return w.acrossVector(shape[0], depth)
	}
	return w.acrossAxes(shape, depth)
}

func (w *formulaWriter) binary(shape lengths, depth int) string {
	a, b := shape, shape
	if w.anchor == nil && w.oneIn(2) {
		a, b = w.broadcasting(shape)
	}
	if !w.oneIn(8) {
		return fmt.Sprintf(pick(w.builder, binaryTemplates...), w.expr(a, depth), w.expr(b, depth))
	}
	// Whole numbers can be equal.
	condition := fmt.Sprintf("(round(%s + 0.13) %s round(%s + 0.13))", w.expr(a, depth), pick(w.builder, comparisons...), w.leaf(b))
	return pick(w.builder, condition, call("where", condition, w.expr(b, depth), w.leaf(a)))
}

// broadcasting gives two shapes that broadcast to shape.
func (w *formulaWriter) broadcasting(shape lengths) (a, b lengths) {
	pair := [2]lengths{slices.Clone(shape), slices.Clone(shape)}
	short, dropped := w.IntN(2), w.IntN(len(shape))
	for axis := dropped; axis < len(shape); axis++ {
		if !w.oneIn(3) {
			pair[w.IntN(2)][axis] = 1
		}
	}
	pair[short] = pair[short][dropped:]
	return pair[0], pair[1]
}

func (w *formulaWriter) acrossVector(size, depth int) string {
	vector, other := func(size int) string { return w.expr(lengths{size}, depth) }, w.width()
	switch roll := w.IntN(7); {
	case roll == 0:
		return call("matvec", w.param(size, other), vector(other))
	case roll == 1:
		start := w.IntN(other)
		return fmt.Sprintf("%s[%d:%d]", vector(size+other-1), start, start+size)
	case size > 1 && roll <= 3:
		first := w.upTo(size - 1)
		return call("concat", vector(first), vector(size-first))
	case size > 1:
		return call(pick(w.builder, "softmax", "log_softmax"), vector(size))
	case roll <= 3:
		return fmt.Sprintf("(dot(%s, tanh(%s)) / %d)", vector(other), vector(other), other)
	case roll == 4:
		return call("mean", vector(other))
	}
	return fmt.Sprintf("(sum(%s) / %d)", vector(other), other)
}

func (w *formulaWriter) leaf(shape lengths) string {
	if w.oneIn(3) {
		return w.param(shape...)
	}
	if w.anchor != nil {
		return w.sourceWhere(func(n *desc.Node) bool { return slices.Equal(lengthsOf(n), shape) }).Name
	}
	if !w.Vectors && len(w.d.Nodes) > 0 && w.oneIn(8) {
		if tensors := w.parsed[pick(w.builder, w.d.Nodes...)].Tensors; len(tensors) > 0 {
			t := pick(w.builder, tensors...)
			return w.fit(t.Name(), t.Shape, shape)
		}
	}
	n := w.source()
	return w.fit(n.Name, lengthsOf(n), shape)
}

// fit gives an expression of one shape another.
func (w *formulaWriter) fit(text string, from, to lengths) string {
	if slices.Equal(from, to) {
		return text
	}
	if len(from) > 1 {
		text = call("reshape", text, -1)
	}
	switch have, want := from.Size(), to.Size(); {
	case have > want:
		start := w.IntN(have - want + 1)
		text = fmt.Sprintf("%s[%d:%d]", text, start, start+want)
	case have == want:
	case want <= 2*have && w.oneIn(2):
		text = call("concat", text, w.param(want-have))
	case w.Vectors || have*want < 500:
		text = call("matvec", w.param(want, have), text)
	default:
		text = fmt.Sprintf("(%s[:%d] * %s)", call("tile", text, (want+have-1)/have), want, w.param(want))
	}
	if len(to) > 1 {
		return call("reshape", text, to)
	}
	return text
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
