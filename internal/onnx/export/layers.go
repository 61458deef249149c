package export

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
)

// kinds has all but the recurrent ones, which give states too.
var kinds map[desc.Kind]func(*exporter, *desc.Node) value

// The table cannot be an initial value, since a node works out those that it reads.
func init() {
	kinds = map[desc.Kind]func(*exporter, *desc.Node) value{
		desc.Input:     (*exporter).input,
		desc.State:     (*exporter).input,
		desc.Dense:     (*exporter).dense,
		desc.RBF:       (*exporter).rbf,
		desc.Wavelet:   (*exporter).wavelet,
		desc.LayerNorm: (*exporter).layerNorm,
		desc.Formula:   (*exporter).formulaNode,
		desc.Conv:      (*exporter).conv,
		desc.Pool:      (*exporter).pool,
		desc.Embedding: (*exporter).embedding,
		desc.Attention: (*exporter).attention,
	}
}

func (e *exporter) input(n *desc.Node) value {
	x := e.cast(value{name: n.Name, dtype: e.typeOf(n.Type), shape: n.Shape, batched: true}, e.float)
	if !n.Standardize {
		return x
	}
	return e.spell("(x - mean) / scale", x, e.tensor(n, "mean"), e.tensor(n, "scale"))
}

func (e *exporter) source(s desc.Slice) value {
	switch {
	case s.Value != nil:
		return e.formula(s.Value, nil)
	case s.IsRun():
		return e.part(e.lookUp(s.Node.Name), 0, s.Start, s.Len())
	}
	return e.lookUp(s.Node.Name)
}

// joined is the sources of n, end to end along an axis that may count from the end.
func (e *exporter) joined(n *desc.Node, axis int) value {
	rank := len(n.From[0].Shape())
	return e.batched(e.concat((axis+rank)%rank, each(n.From, e.source)...))
}

// vector is all that n reads, flattened unless it is rowwise.
func (e *exporter) vector(n *desc.Node) value {
	if n.Rowwise {
		return e.joined(n, -1)
	}
	return e.batched(e.concat(0, each(n.From, func(s desc.Slice) value { return e.flat(e.source(s)) })...))
}

// affine is a matrix times each vector along x's last axis, plus a bias if there is one.
func (e *exporter) affine(x, matrix value, bias ...value) value {
	x = e.operandOf(matrix, x, x.last())
	if len(x.shape) == 1 {
		return e.apply(op("Gemm", "transB", 1), matrix.shape[:1], slices.Concat([]value{x, matrix}, bias)...)
	}
	y := e.matmul(x, e.transpose(matrix, 1, 0))
	for _, b := range bias {
		y = e.spell("y + b", y, b)
	}
	return y
}

// bias is empty where n has none.
func (e *exporter) bias(n *desc.Node, param string) []value {
	if !n.Bias {
		return nil
	}
	return []value{e.tensor(n, param)}
}

func (e *exporter) dense(n *desc.Node) value {
	z := e.affine(e.vector(n), e.tensor(n, "weight"), e.bias(n, "bias")...)
	return e.activate(n.Activation, z, z.last())
}

func (e *exporter) rbf(n *desc.Node) value {
	distance := e.reshape(e.reduce("ReduceSumSquare", e.spell("v - center", e.vector(n), e.tensor(n, "center")), 1), n.Shape)
	return e.spell("exp(distance * (-0.5*exp(-2*log_width)))", distance, e.tensor(n, "log_width"))
}

// waves has each mother wavelet without its Gaussian envelope.
var waves = map[desc.MotherWavelet]string{desc.MexicanHat: "(1 - z*z)", desc.Morlet: "cos(5*z)", desc.GaussianDerivative: "-z"}

func (e *exporter) wavelet(n *desc.Node) value {
	// The envelope is 0 beyond 40, where the other factor must not overflow.
	z := e.spell("clip((v - translation) * exp(-log_dilation), -40, 40)", e.vector(n), e.tensor(n, "translation"), e.tensor(n, "log_dilation"))
	return e.reshape(e.reduce("ReduceProd", e.spell(waves[n.Wavelet]+" * exp(-0.5*z*z)", z), 1), n.Shape)
}

func (e *exporter) layerNorm(n *desc.Node) value {
	x, weight, bias := e.vector(n), e.tensor(n, "weight"), e.tensor(n, "bias")
	if e.d.Precision == desc.Float32 { // in which the operator takes its statistics
		return e.apply(op("LayerNormalization", "epsilon", n.Epsilon), x.shape, x, weight, bias)
	}
	centered := e.spell("x - mean", x, e.reduce("ReduceMean", x, x.last()))
	variance := e.reduce("ReduceMean", e.spell("x*x", centered), x.last())
	return e.spell("x / sqrt(variance + epsilon) * weight + bias", centered, variance, e.number(n.Epsilon), weight, bias)
}

func (e *exporter) embedding(n *desc.Node) value {
	ids := e.source(n.From[0])
	if len(n.From) > 1 {
		ids = e.vector(n)
	}
	return e.lookUpRows(e.tensor(n, "weight"), 0, ids, of(0))
}

func (e *exporter) attention(n *desc.Node) value {
	shape := n.Shape[len(n.Shape)-2:]
	steps, width := shape[0], shape[1].Int()
	projected := e.affine(e.reshape(e.joined(n, -1), shape), e.tensor(n, "in_weight"), e.tensor(n, "in_bias"))
	third := func(i int, order ...int) value {
		return e.transpose(e.reshape(e.part(projected, 1, i*width, width), shapes.Shape{steps, of(n.Heads), of(width / n.Heads)}), order...)
	}
	scores := e.spell("scores * scale", e.matmul(third(0, 1, 0, 2), third(1, 1, 2, 0)), e.number(1/math.Sqrt(float64(width/n.Heads))))
	if n.Causal {
		later := e.spell("asking < asked", e.lyingAlong(e.arange(steps), 0, 2), e.arange(steps))
		scores = e.where(later, e.number(math.Inf(-1)), scores)
	}
	mixed := e.reshape(e.transpose(e.matmul(e.softmax(scores, 2), third(2, 1, 0, 2)), 1, 0, 2), shape)
	return e.reshape(e.affine(mixed, e.tensor(n, "out_weight"), e.tensor(n, "out_bias")), n.Shape)
}
