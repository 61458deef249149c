package export

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// reduce leaves some axes with the length 1.
func (g *graph) reduce(operator string, x value, over ...int) value {
	shape := slices.Clone(x.shape)
	for _, axis := range over {
		shape[axis] = of(1)
	}
	return g.apply(op(operator), shape, x, g.ints(each(over, x.axis)...))
}

func reduction(operator string) func(*exporter, call) value {
	return func(e *exporter, c call) value { return e.reshape(e.reduce(operator, c.args[0], c.Axes...), c.shape) }
}

func position(operator string) func(*exporter, call) value {
	return func(e *exporter, c call) value {
		x, axis := c.args[0], c.Axis()
		if len(c.Axes) > 1 {
			x, axis = e.flat(x), 0
		}
		y := e.apply(op(operator, "axis", x.axis(axis)), x.shape.With(axis, of(1)), x)
		y.dtype = onnxfile.Int64
		return e.reshape(e.cast(y, e.float), c.shape)
	}
}

func (g *graph) along(operator string, x value, axis int) value {
	return g.apply(op(operator, "axis", x.axis(axis)), x.shape, x)
}

func (g *graph) softmax(x value, axis int) value {
	y := g.along("Softmax", x, axis)
	y.log = func() value { return g.along("LogSoftmax", x, axis) }
	return y
}

func (e *exporter) product(c call) value {
	a, b := c.args[0], c.args[1]
	return e.matmul(e.operandOf(b, a, a.last()), e.operandOf(a, b, max(b.last()-1, 0)))
}

func (g *graph) matmul(a, b value) value {
	shape, _ := shapes.Matmul(a.shape, b.shape)
	if g.float == onnxfile.Float64 { // ONNX Runtime would fuse MatMul and a Transpose into an operator that it has only in float32
		return g.einsum(call{&formula.Settings{Letters: matmulLetters(len(a.shape), len(b.shape))}, []value{a, b}, shape.OrScalar()})
	}
	if len(b.shape) == 1 {
		b = g.reshape(b, shapes.Shape{b.shape[0], of(1)})
	}
	if b.batched || len(b.shape) > 2 { // with a lone matrix, the batch is just more rows of a
		both := g.aligned(g.ranked(a, 2), b)
		a, b = both[0], both[1]
	}
	whole, _ := shapes.Matmul(a.shape, b.shape)
	return g.reshape(g.apply(op("MatMul"), whole, a, b), shape.OrScalar())
}

// matmulLetters spells the product of operands of two ranks as einsum does.
func matmulLetters(a, b int) []string {
	batch := func(rank int) string { return "abcdefgh"[8-max(rank-2, 0):] }
	rows, columns := "i"[:min(a-1, 1)], "k"[:min(b-1, 1)]
	return []string{batch(a) + rows + "j", batch(b) + "j" + columns, batch(max(a, b)) + rows + columns}
}

// einsum leaves out the axes of length 1, which may stand beside longer ones of their letter.
// It gives the others new letters, so that two are free for the batch and for an operand that has no axis left.
func (g *graph) einsum(c call) value {
	const batch, unit, alphabet = "z", "y", "abcdefghijklmnopqrstuvwxABCDEFGHIJKLMNOPQRSTUVWXYZ"
	var seen []byte
	term := func(letters string, x value) (term string, shape shapes.Shape) {
		if x.batched {
			term = batch
		}
		for axis, letter := range []byte(letters) {
			if x.shape[axis].Is(1) {
				continue
			}
			if !slices.Contains(seen, letter) {
				seen = append(seen, letter)
			}
			term, shape = term+string(alphabet[slices.Index(seen, letter)]), append(shape, x.shape[axis])
		}
		return term, shape
	}
	terms, args, result := make([]string, len(c.args)), make([]value, len(c.args)), value{shape: c.shape}
	for i, x := range c.args {
		letters, shape := term(c.Letters[i], x)
		if shape == nil {
			letters += unit
		}
		terms[i], args[i], result.batched = letters, g.reshape(x, shape.OrScalar()), result.batched || x.batched
	}
	letters, shape := term(c.Letters[len(args)], result)
	return g.reshape(g.apply(op("Einsum", "equation", strings.Join(terms, ",")+"->"+letters), shape, args...), c.shape)
}
