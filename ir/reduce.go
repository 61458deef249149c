package ir

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// overAxes is a function of a value along some of its axes.
type overAxes func(l *lowering, x *graph.Value, over graph.Shape) *graph.Value

// reduction lowers a function whose result lacks the axes that it works along.
func reduction(reduce overAxes) func(*lowering, call) *graph.Value {
	return func(l *lowering, c call) *graph.Value {
		x := c.args[0]
		kept := slices.Clone(x.shape)
		for _, axis := range c.Axes {
			kept[axis] = of(1)
		}
		return l.reshape(shaped{reduce(l, x.Value, x.over(c.Axes...)), kept}, c.shape).Value
	}
}

// alongAxis lowers a function whose result has the shape of its argument.
func alongAxis(f overAxes) func(*lowering, call) *graph.Value {
	return func(l *lowering, c call) *graph.Value { return f(l, c.args[0].Value, c.args[0].over(c.Axis())) }
}

func (l *lowering) sum(x *graph.Value, over graph.Shape) *graph.Value { return l.Sum(over, x) }

func (l *lowering) mean(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Div(l.Sum(over, x), l.Length(over.Count()))
}

func (l *lowering) product(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Reduce(graph.Product, over, x)
}

func (l *lowering) largest(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Reduce(graph.Maximum, over, x)
}

func (l *lowering) smallest(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Neg(l.largest(l.Neg(x), over))
}

func (l *lowering) norm(x *graph.Value, over graph.Shape) *graph.Value {
	return l.Apply(graph.Sqrt, l.Sum(over, l.Square(x)))
}

// argmax is the first position of the largest element, or NaN if that is NaN.
func (l *lowering) argmax(x *graph.Value, over graph.Shape) *graph.Value {
	if over.Len() > desc.MaxCount {
		l.model.longSearch = cmp.Or(l.model.longSearch, l.Label.Node)
	}
	position, peak := l.Position(over), l.largest(x, over)
	first := l.smallest(l.IfEqual(x, peak, position, l.Const(float64(over.Len()))), over)
	return l.IfEqual(peak, peak, first, l.Const(math.NaN()))
}

func (l *lowering) argmin(x *graph.Value, over graph.Shape) *graph.Value {
	return l.argmax(l.Neg(x), over)
}

func (l *lowering) cumsum(c call) *graph.Value {
	x := c.args[0]
	return l.runningSum(x.Value, x.whole(), x.dims()[c.Axis()])
}

// runningSum adds up x, which has the given shape, along one axis. A long one goes by blocks, each of which
// starts from the sum of the totals before it, so that rounding does not build up.
func (l *lowering) runningSum(x *graph.Value, shape graph.Shape, axis graph.Dim) *graph.Value {
	const longest, blockSize = 4096, 256
	others := shape.Without(graph.NewShape(axis))
	if axis.Size.Max() <= longest {
		time := l.NewAxis(graph.Time, axis.Size)
		terms := l.Rename(x, axis.Axis, time.Axis)
		sums := l.Scan(time, false, others, []*graph.Value{l.Const(0)}, func(before []*graph.Value) []*graph.Value {
			return []*graph.Value{l.Add(before[0], terms)}
		})
		return l.Rename(sums[0], time.Axis, axis.Axis)
	}
	// extended has zeros around v along an axis.
	extended := func(v *graph.Value, d graph.Dim, before int, size shapes.Extent) *graph.Value {
		m := graph.Map{Over: graph.NewShape(d), To: graph.Coordinates{{Axis: d.Axis, Index: along(d).Shifted(before)}}}
		return l.Place(graph.NewShape(graph.Dim{Axis: d.Axis, Size: size}), 0, graph.Part{Value: v, Map: m})
	}
	blocks, block := l.inner(axis.Size.CeilDiv(blockSize)), l.inner(of(blockSize))
	flat, folded := []graph.Dim{{Axis: axis.Axis, Size: blocks.Size.Scaled(blockSize)}}, []graph.Dim{blocks, block}
	sums := l.runningSum(l.Reshape(extended(x, axis, 0, flat[0].Size), flat, folded), others.Union(folded), block)
	ends := l.runningSum(l.part(sums, block.Axis, blockSize-1, 1), others.Union(folded[:1]), blocks)
	starts := l.Slice(extended(ends, blocks, 1, blocks.Size.Shifted(1)), blocks.Axis, of(0), blocks.Size)
	return l.Slice(l.Reshape(l.Add(starts, sums), folded, flat), axis.Axis, of(0), axis.Size)
}

func (l *lowering) dot(c call) *graph.Value {
	return l.Sum(c.args[0].whole(), l.Mul(c.args[0].Value, c.args[1].Value))
}

func (l *lowering) matmul(c call) *graph.Value {
	a, b := c.args[0], c.args[1]
	terms, batch := l.inner(a.shape.Last()), graph.Dims(c.shape...)
	var rows, columns []graph.Dim
	if len(b.shape) > 1 {
		batch, columns = batch[:len(batch)-1], batch[len(batch)-1:]
	}
	if len(a.shape) > 1 {
		batch, rows = batch[:len(batch)-1], batch[len(batch)-1:]
	}
	lastOf := func(x shaped, dims ...[]graph.Dim) *graph.Value {
		all := slices.Concat(dims...)
		return l.onto(x, all[len(all)-len(x.shape):]...)
	}
	left, right := lastOf(a, batch, rows, []graph.Dim{terms}), lastOf(b, batch, []graph.Dim{terms}, columns)
	over := graph.NewShape(terms)
	return l.Sum(over, l.Mul(l.operandOf(b.Value, left, over), l.operandOf(a.Value, right, over)))
}

// einsum multiplies from the left, and sums over each letter once no later operand has it.
func (l *lowering) einsum(c call) *graph.Value {
	sizes, dims := map[rune]shapes.Extent{}, map[rune]graph.Dim{}
	for i, x := range c.args {
		for axis, letter := range c.Letters[i] {
			if x.shape[axis].Max() > sizes[letter].Max() {
				sizes[letter] = x.shape[axis]
			}
		}
	}
	for axis, letter := range c.Letters[len(c.args)] {
		dims[letter] = graph.Dims(c.shape...)[axis]
	}
	product := l.Const(1)
	for i, x := range c.args {
		var axes []graph.Dim
		var finished graph.Shape
		later := strings.Join(c.Letters[i+1:], "")
		for _, letter := range c.Letters[i] {
			if _, ok := dims[letter]; !ok {
				dims[letter] = l.inner(sizes[letter])
			}
			if axes = append(axes, dims[letter]); !strings.ContainsRune(later, letter) {
				finished = finished.Union([]graph.Dim{dims[letter]})
			}
		}
		factor := x.Value
		if axes != nil {
			factor = l.onto(x, axes...)
		}
		product = l.Sum(finished, l.Mul(product, factor))
	}
	return product
}
