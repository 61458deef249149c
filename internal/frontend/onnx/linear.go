package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
)

func (n *node) gemm() *tensor {
	a, b := n.input(0), n.input(1)
	if a.rank() != 2 || b.rank() != 2 {
		refuse("it needs two matrices, and has the shapes %v and %v", a.dims, b.dims)
	}
	if n.flag("transA") {
		a = a.swapped(0, 1)
	}
	if n.flag("transB") {
		b = b.swapped(0, 1)
	}
	// The factors go into the weights, which leaves a plain layer.
	if a.constant {
		a = n.scaled(a, "alpha")
	} else {
		b = n.scaled(b, "alpha")
	}
	y := n.matMul(a, b)
	if !n.has(2) || n.float("beta", 1) == 0 {
		return y
	}
	return n.apply("+", y, n.scaled(fitting(n.input(2), y.dims), "beta"))
}

func (n *node) scaled(t *tensor, attribute string) *tensor {
	if n.float(attribute, 1) == 1 {
		return t
	}
	return n.apply("*", t, n.factor(attribute, 1))
}

// fitting is t, which must broadcast to dims without enlarging them.
func fitting(t *tensor, dims []int) *tensor {
	if !slices.Equal(broadcastDims(t.dims, dims), dims) {
		refuse("the shape %v does not fit %v", t.dims, dims)
	}
	return t
}

// matMul multiplies as NumPy does: vectors count as matrices, and leading axes broadcast.
func (n *node) matMul(a, b *tensor) *tensor {
	if a.rank() == 0 || b.rank() == 0 || a.dims[a.rank()-1] != b.dims[max(0, b.rank()-2)] {
		refuse("the shapes %v and %v cannot be multiplied", a.dims, b.dims)
	}
	switch {
	case a.rank() == 1:
		y := n.matMul(a.reshaped(1, a.len()), b)
		row := max(0, y.rank()-2)
		return y.reshaped(slices.Concat(y.dims[:row], y.dims[row+1:])...)
	case b.rank() == 1:
		y := n.matMul(a, b.reshaped(b.len(), 1))
		return y.reshaped(y.dims[:y.rank()-1]...)
	case a.constant == b.constant:
		return n.dots(a, b)
	case a.constant:
		return n.dense(b.transposed(), a.transposed()).transposed()
	default:
		return n.dense(a, b)
	}
}

func (t *tensor) transposed() *tensor { return t.swapped(t.rank()-2, t.rank()-1) }

// dense multiplies each row of x by the constant w, as one dense node each.
func (n *node) dense(x, w *tensor) *tensor {
	rows, links, units := x.dims[x.rank()-2], w.dims[w.rank()-2], w.dims[w.rank()-1]
	stacks := broadcastDims(x.dims[:x.rank()-2], w.dims[:w.rank()-2])
	x = x.repeated(checkDims(slices.Concat(stacks, []int{rows, links})))
	if units == 0 {
		refuse("it gives no values")
	}
	// matrixOf tells, for each row of x, which of the matrices in w it meets.
	matrixOf := (&tensor{dims: slices.Concat(w.dims[:w.rank()-2], []int{1, 1}), constant: true, at: func(i int) element {
		return number(float64(i))
	}}).repeated(x.dims)
	n.ofOneSample(matrixOf, n.layoutOf(x))
	return n.eachRow(units, func(place int, rows ...[]draft.Element) *draft.Term {
		start := int(matrixOf.at(place*links).Number) * links * units
		layer := n.draft.Dense(rows[0], units, func(unit, link int) float64 { return w.at(start + link*units + unit).Number })
		layer.Origin.Paths = []string{w.source}
		return layer
	}, x)
}

// dots multiplies two matrices that are both computed or both constant, element by element.
func (n *node) dots(a, b *tensor) *tensor {
	b = b.transposed()
	pairs := broadcast(
		a.reshaped(slices.Insert(slices.Clone(a.dims), a.rank()-1, 1)...),
		b.reshaped(slices.Insert(slices.Clone(b.dims), b.rank()-2, 1)...),
	)
	var y *tensor
	if a.constant {
		y = n.foldRows("+", n.apply("*", pairs...))
	} else {
		y = n.acrossRows("dot", 1, pairs...)
	}
	return y.reshaped(y.dims[:y.rank()-1]...)
}
