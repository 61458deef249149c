package ir

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

func (l *lowering) embedding(n *desc.Node) *graph.Value {
	ids, dims := l.source(n.From[0]), graph.Dims(n.Shape...)
	if len(n.From) > 1 {
		ids = l.flattened(n)
	}
	rows := l.inner(of(n.Count))
	l.expectIDs(ids.Value, IDRange{of(0), rows.Size})
	return l.rowsOf(l.tensor(n, "weight"), rows, l.onto(ids, dims[:len(dims)-1]...))
}

func (l *lowering) attention(n *desc.Node) *graph.Value {
	x, width := l.joined(n, -1), n.Shape.Last().Int()
	affine := func(prefix string, v *graph.Value) *graph.Value {
		return l.Add(l.times(l.tensor(n, prefix+"weight"), run{v, 0, width}), l.tensor(n, prefix+"bias").Value)
	}
	asking := x.dims()[len(x.shape)-2]
	asked, heads := l.inner(asking.Size), l.inner(of(n.Heads))
	projected := shaped{affine("in_", x.Value), desc.Shape{asking.Size, of(3 * width)}}
	third := func(i int, steps, features graph.Dim) *graph.Value {
		return l.at(projected, []graph.Dim{steps, heads, features}, along(steps), within(heads, features).Shifted(i*width))
	}
	compared, carried := l.inner(of(width/n.Heads)), l.inner(of(width/n.Heads))
	scores := l.Sum(graph.NewShape(compared), l.Mul(third(0, asking, compared), third(1, asked, compared)))
	scores = l.Scale(1/math.Sqrt(float64(width/n.Heads)), scores)
	if n.Causal {
		scores = l.IfLess(l.Iota(asking), l.Iota(asked), l.Const(math.Inf(-1)), scores)
	}
	mixed := l.Sum(graph.NewShape(asked), l.Mul(l.softmax(scores, graph.NewShape(asked)), third(2, asked, carried)))
	return affine("out_", l.Reshape(mixed, []graph.Dim{heads, carried}, []graph.Dim{units(width)}))
}
