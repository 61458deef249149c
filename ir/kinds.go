package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/graph"
)

// kinds lowers each kind of node. A kind says only what it computes; derivatives, batches and
// vector code follow from the primitives.
var kinds = map[desc.Kind]func(*lowering, *desc.Node) *graph.Value{
	desc.Dense:     (*lowering).dense,
	desc.RBF:       (*lowering).rbf,
	desc.Wavelet:   (*lowering).wavelet,
	desc.LayerNorm: (*lowering).layerNorm,
	desc.Formula:   (*lowering).formulaNode,
}

func (l *lowering) dense(n *desc.Node) *graph.Value {
	z := l.product(n)
	if n.Bias {
		z = l.Add(z, l.tensor(n, "bias"))
	}
	return l.call(string(n.Activation), z)
}

func (l *lowering) rbf(n *desc.Node) *graph.Value {
	distance := l.overLinks(n, graph.Sum, func(in links) *graph.Value {
		return l.Square(l.Sub(in.v, in.columns("center")))
	})
	precision := l.Apply(graph.Exp, l.Scale(-2, l.tensor(n, "log_width")))
	return l.Apply(graph.Exp, l.Mul(distance, l.Scale(-0.5, precision)))
}

func (l *lowering) wavelet(n *desc.Node) *graph.Value {
	return l.overLinks(n, graph.Product, func(in links) *graph.Value {
		z := l.Mul(l.Sub(in.v, in.columns("translation")), l.Apply(graph.Exp, l.Neg(in.columns("log_dilation"))))
		near := l.Clamp(z, gaussianReach)
		wave, slope := l.wave(n.Wavelet, near)
		envelope := l.gaussian(near)
		return l.Sloped(l.Mul(wave, envelope), z, l.Mul(l.Sub(slope, l.Mul(near, wave)), envelope))
	})
}

// wave is a mother wavelet without its Gaussian envelope, and the slope of that.
func (l *lowering) wave(mother desc.MotherWavelet, z *graph.Value) (value, slope *graph.Value) {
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
	v := l.Concat(l.sources(n)...)
	centered := l.Sub(v, l.mean(v))
	deviation := l.Apply(graph.Sqrt, l.Add(l.mean(l.Square(centered)), l.Const(n.Epsilon)))
	normal := l.Mul(centered, l.Div(l.Const(1), deviation))
	return l.Add(l.Mul(normal, l.tensor(n, "weight")), l.tensor(n, "bias"))
}

func (l *lowering) formulaNode(n *desc.Node) *graph.Value {
	scope := map[string]*graph.Value{}
	for _, from := range n.From {
		scope[from.Node.Name] = l.values[from.Node]
	}
	for _, t := range n.Tensors {
		if _, taken := scope[t.Param]; !taken { // standardize adds "mean" and "scale", which may name nodes
			scope[t.Param] = l.weights[t.Name()]
		}
	}
	return l.formula(n.Value, scope)
}
