package ir

import (
	"math"
	"math/bits"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// This file lowers the discrete Fourier transform to short matrix products, by the methods of Cooley and Tukey,
// and of Bluestein. Their derivatives are then transforms too.

// These lengths are transformed by one product.
const longestDirect, longestDirectPrime = 24, 61

// complexValue has the constant 0 as im if it is real.
type complexValue struct{ re, im *graph.Value }

func (z complexValue) each(f func(*graph.Value) *graph.Value) complexValue {
	if z.im.Is(0) {
		return complexValue{f(z.re), z.im}
	}
	return complexValue{f(z.re), f(z.im)}
}

// fourier lowers a function of the complex numbers that lie along the last axis of its operand.
func fourier(transform func(l *lowering, z complexValue, from, to graph.Dim) complexValue) function {
	return func(l *lowering, c call) *graph.Value {
		x, axis := c.args[0], c.args[0].dims()[c.Axis()]
		z, terms := complexValue{x.Value, l.Const(0)}, l.inner(axis.Size)
		if x.shape.Last().Is(2) {
			z = complexValue{l.part(x.Value, last, 0, 1), l.part(x.Value, last, 1, 1)}
		}
		z = transform(l, z.each(func(v *graph.Value) *graph.Value { return l.Rename(v, axis.Axis, terms.Axis) }), terms, axis)
		return l.Concat(last, shapes.Fixed(1, 1), z.re, z.im)
	}
}

// fft transforms z along one axis. The frequencies lie along another, of the same length.
func (l *lowering) fft(z complexValue, from, to graph.Dim) complexValue {
	n := from.Size.Int()
	factor := int(math.Sqrt(float64(n)))
	for n%factor != 0 {
		factor--
	}
	switch {
	case n <= longestDirect || factor == 1 && n <= longestDirectPrime:
		return l.complexProduct(z, l.twiddles(n, from, to), from)
	case factor == 1:
		return l.bluestein(z, from, to)
	}
	coarse, fine := l.inner(of(n/factor)), l.inner(of(factor))
	low, high := l.inner(coarse.Size), l.inner(fine.Size)
	z = z.each(func(v *graph.Value) *graph.Value { return l.Reshape(v, []graph.Dim{from}, []graph.Dim{coarse, fine}) })
	z = l.fft(l.complexProduct(l.fft(z, coarse, low), l.twiddles(n, fine, low)), fine, high)
	return z.each(func(v *graph.Value) *graph.Value { return l.Reshape(v, []graph.Dim{high, low}, []graph.Dim{to}) })
}

func (l *lowering) ifft(z complexValue, from, to graph.Dim) complexValue {
	z = l.conjugate(l.fft(l.conjugate(z), from, to))
	return z.each(func(v *graph.Value) *graph.Value { return l.Scale(1/float64(from.Size.Int()), v) })
}

// bluestein is fft for any length: a circular convolution with a chirp, at a length that is a power of two.
func (l *lowering) bluestein(z complexValue, from, to graph.Dim) complexValue {
	n := from.Size.Int()
	m := 1 << bits.Len(uint(2*n-2))
	times, frequencies := l.inner(of(m)), l.inner(of(m))
	first := func(z complexValue, d graph.Dim) complexValue {
		return z.each(func(v *graph.Value) *graph.Value { return l.Rename(l.part(v, times.Axis, 0, n), times.Axis, d.Axis) })
	}
	chirp := l.roots(rootsKey{period: 2 * n, rows: 1, columns: m, isChirp: true}, l.inner(of(1)), times)
	padded := l.complexProduct(z, first(chirp, from)).each(func(v *graph.Value) *graph.Value {
		within := graph.Map{Over: graph.NewShape(from), To: graph.Coordinates{{Axis: times.Axis, Index: along(from)}}}
		return l.Place(graph.NewShape(times), 0, graph.Part{Value: v, Map: within})
	})
	spectrum := l.complexProduct(l.fft(padded, times, frequencies), l.fft(l.conjugate(chirp), times, frequencies))
	return l.complexProduct(first(l.ifft(spectrum, frequencies, times), to), first(chirp, to))
}

func (l *lowering) conjugate(z complexValue) complexValue {
	if z.im.Is(0) {
		return z
	}
	return complexValue{z.re, l.Neg(z.im)}
}

// complexProduct is a·b, summed over some axes.
func (l *lowering) complexProduct(a, b complexValue, over ...graph.Dim) complexValue {
	term := func(x, y *graph.Value) *graph.Value {
		if x.Is(0) || y.Is(0) {
			return l.Const(0)
		}
		return l.Sum(graph.NewShape(over...), l.Mul(x, y))
	}
	return complexValue{l.Sub(term(a.re, b.re), term(a.im, b.im)), l.Add(term(a.re, b.im), term(a.im, b.re))}
}

// twiddles is exp(−2πi·jk/n) for the places j and k along two axes.
func (l *lowering) twiddles(n int, j, k graph.Dim) complexValue {
	return l.roots(rootsKey{period: n, rows: j.Size.Int(), columns: k.Size.Int()}, j, k)
}

// rootsKey names a matrix of the powers of exp(−2πi/period): by the product of its row and column or, for a chirp,
// by the square of the column's distance from either end.
type rootsKey struct {
	period, rows, columns int
	isChirp               bool
}

// roots lays such a matrix along two axes. All transforms share its numbers.
func (l *lowering) roots(key rootsKey, rows, columns graph.Dim) complexValue {
	shape := shapes.Fixed(key.rows, key.columns)
	if _, known := l.rootTables[key]; !known {
		re, im := make([]float64, shape.Size()), make([]float64, shape.Size())
		for i := range re {
			j, k := i/key.columns, i%key.columns
			if key.isChirp {
				k = min(k, key.columns-k)
				j = k
			}
			power := int(int64(j) * int64(k) % int64(key.period))
			re[i], im[i] = turned(key.period-power, key.period)
		}
		l.rootTables[key] = complexValue{l.Table(graph.Features(shape...), re), l.Table(graph.Features(shape...), im)}
	}
	return l.rootTables[key].each(func(v *graph.Value) *graph.Value { return l.onto(shaped{v, shape}, rows, columns) })
}

// turned gives the cosine and the sine of k nths of a turn. Unlike math.Sincos, it is exact at right angles, and gives
// the same bits on every machine: the conversions forbid fused operations.
func turned(k, n int) (cos, sin float64) {
	quarters := (8*k + n) / (2 * n)
	x := math.Pi / 2 * float64(4*k-quarters*n) / float64(n) // within ±π/4
	cos, sin = 1, 1
	for i := 18.0; i > 0; i -= 2 {
		cos, sin = 1-float64(cos*x*x/(i*(i-1))), 1-float64(sin*x*x/(i*(i+1)))
	}
	sin = float64(sin * x)
	for range quarters % 4 {
		cos, sin = 0-sin, cos
	}
	return cos, sin
}
