package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// This file lowers the kinds in which each unit reads a whole vector.

func units(count int) graph.Dim { return graph.Dim{Axis: last, Size: of(count)} }

// fanIn is where one run of a layer's sources meets its matrices.
type fanIn struct {
	v       *graph.Value // the run, along an axis of its own
	columns func(matrix shaped) *graph.Value
}

// overFanIn reduces term over all that each of count units reads. It goes run by run rather than
// joining them first, so that no derivative is taken through a source that has none.
func (l *lowering) overFanIn(runs []run, count int, reduction graph.Op, term func(fanIn) *graph.Value) *graph.Value {
	combine, neutral := reduction.Fold()
	total, start := l.Const(neutral), 0
	for _, r := range runs {
		source := l.inner(of(r.size))
		part := term(fanIn{
			v: l.Rename(l.read(r).Value, last, source.Axis),
			columns: func(matrix shaped) *graph.Value {
				return l.at(matrix, []graph.Dim{units(count), source}, graph.Along(last), along(source).Shifted(start))
			},
		})
		total = l.Apply(combine, total, l.Reduce(reduction, graph.NewShape(source), part))
		start += r.size
	}
	return total
}

// times is a matrix times each vector along the last axis of some runs.
func (l *lowering) times(matrix shaped, runs ...run) *graph.Value {
	if t := l.quantized[matrix.Value]; t.dynamic != nil || t.runs != nil {
		whole := l.vector(runs)
		x := l.operandOf(matrix.Value, whole.Value, whole.whole())
		if t.runs != nil {
			return l.timesBlocks(t.runs, x)
		}
		runs = []run{{x, 0, whole.shape.Size()}}
	}
	return l.overFanIn(runs, matrix.shape[0].Int(), graph.Sum, func(in fanIn) *graph.Value { return l.Mul(in.columns(matrix), in.v) })
}

// bias is 0 where n has no such tensor.
func (l *lowering) bias(n *desc.Node, param string) *graph.Value {
	if !n.Bias {
		return l.Const(0)
	}
	return l.tensor(n, param).Value
}

func (l *lowering) dense(n *desc.Node) *graph.Value {
	product := l.times(l.tensor(n, "weight"), l.runs(n)...)
	return l.activate(n.Activation, l.Add(product, l.bias(n, "bias")), units(n.Units))
}

func (l *lowering) rbf(n *desc.Node) *graph.Value {
	distance := l.overFanIn(l.runs(n), n.Size, graph.Sum, func(in fanIn) *graph.Value {
		return l.Square(l.Sub(in.v, in.columns(l.tensor(n, "center"))))
	})
	precision := l.Apply(graph.Exp, l.Scale(-2, l.tensor(n, "log_width").Value))
	return l.Apply(graph.Exp, l.Mul(distance, l.Scale(-0.5, precision)))
}

func (l *lowering) wavelet(n *desc.Node) *graph.Value {
	return l.overFanIn(l.runs(n), n.Size, graph.Product, func(in fanIn) *graph.Value {
		shifted := l.Sub(in.v, in.columns(l.tensor(n, "translation")))
		z := l.Mul(shifted, l.Apply(graph.Exp, l.Neg(in.columns(l.tensor(n, "log_dilation")))))
		near := l.Clamp(z, gaussianReach)
		wave, derivative := l.wave(n.Wavelet, near)
		envelope := l.gaussian(near)
		return l.Custom(l.Mul(wave, envelope), z, l.Mul(l.Sub(derivative, l.Mul(near, wave)), envelope))
	})
}

// wave is a mother wavelet without its Gaussian envelope, and the derivative of that.
func (l *lowering) wave(mother desc.MotherWavelet, z *graph.Value) (value, derivative *graph.Value) {
	switch mother {
	case desc.Morlet:
		return l.Apply(graph.Cos, l.Scale(5, z)), l.Scale(-5, l.Apply(graph.Sin, l.Scale(5, z)))
	case desc.GaussianDerivative:
		return l.Neg(z), l.Const(-1)
	default:
		return l.Sub(l.Const(1), l.Square(z)), l.Scale(-2, z)
	}
}

func (l *lowering) layerNorm(n *desc.Node) *graph.Value {
	v := l.vector(l.runs(n))
	centered := l.Sub(v.Value, l.mean(v.Value, v.whole()))
	deviation := l.Apply(graph.Sqrt, l.Add(l.mean(l.Square(centered), v.whole()), l.Const(n.Epsilon)))
	normal := l.Mul(centered, l.reciprocal(deviation))
	return l.Add(l.Mul(normal, l.tensor(n, "weight").Value), l.tensor(n, "bias").Value)
}
