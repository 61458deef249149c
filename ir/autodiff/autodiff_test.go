package autodiff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

var f0, f1, f2 = graph.FromEnd(0), graph.FromEnd(1), graph.FromEnd(2)

const inputs = 12

func matrix(g *graph.Graph, x *graph.Value) *graph.Value {
	return g.Reshape(x, dims(inputs), dims(3, 4))
}

// functions take 12 numbers through every way of moving them.
var functions = map[string]func(g *graph.Graph, x *graph.Value) *graph.Value{
	"slices": func(g *graph.Graph, x *graph.Value) *graph.Value {
		y := g.Concat(f0, shapes.Fixed(3, 1, 3), g.Mul(g.Slice(x, f0, shapes.Of(0), shapes.Of(3)), g.Slice(x, f0, shapes.Of(2), shapes.Of(3))), g.Slice(x, f0, shapes.Of(11), shapes.Of(1)), g.Slice(x, f0, shapes.Of(0), shapes.Of(1)))
		return g.Apply(graph.Tanh, g.Add(y, g.Slice(x, f0, shapes.Of(4), shapes.Of(7))))
	},
	"product of matrices": func(g *graph.Graph, x *graph.Value) *graph.Value {
		m := g.Rename(g.Apply(graph.Sin, matrix(g, x)), f0, f2)
		y := g.Sum(features(4, 1, 1), g.Mul(m, g.Rename(m, f1, f0)))
		return g.Reshape(g.Rename(y, f0, f1, f1, f0), dims(3, 3), dims(9))
	},
	"window": func(g *graph.Graph, x *graph.Value) *graph.Value {
		padded := g.Place(features(14), 0, graph.Part{Value: x, Map: graph.Map{
			Over: x.Shape, To: graph.Coordinates{{Axis: f0, Index: graph.Along(f0).Shifted(1)}},
		}})
		w := g.View(padded, graph.Map{Over: features(3, 6), To: graph.Coordinates{{Axis: f0, Index: graph.Along(f0).Times(2).Plus(graph.Along(f1))}}})
		return g.Add(g.Reduce(graph.Maximum, features(3, 1), w), g.Sum(features(3, 1), g.Square(w)))
	},
	"product with a zero": func(g *graph.Graph, x *graph.Value) *graph.Value {
		return g.Reduce(graph.Product, features(4), matrix(g, x))
	},
	"table": func(g *graph.Graph, x *graph.Value) *graph.Value {
		ids := g.Table(features(4, 1), []float64{2, 0, 2, 1})
		rows := g.Apply(graph.Cos, g.Gather(matrix(g, x), graph.Dim{Axis: f1, Size: shapes.Of(3)}, ids))
		return g.Square(g.Scatter(rows, ids.Shape, graph.Dim{Axis: f1, Size: shapes.Of(2)}, ids))
	},
	"scans": func(g *graph.Graph, x *graph.Value) *graph.Value {
		time := g.NewAxis(graph.Time, shapes.Of(3))
		steps := g.Rename(matrix(g, x), f1, time.Axis)
		start := []*graph.Value{g.Slice(x, f0, shapes.Of(1), shapes.Of(4)), g.Const(1)}
		for _, backwards := range []bool{false, true} {
			steps = g.Scan(time, backwards, features(4), start, func(h []*graph.Value) []*graph.Value {
				turned := g.Concat(f0, shapes.Fixed(3, 1), g.Slice(h[0], f0, shapes.Of(1), shapes.Of(3)), g.Slice(h[0], f0, shapes.Of(0), shapes.Of(1)))
				return []*graph.Value{g.Apply(graph.Tanh, g.Add(g.Mul(turned, h[1]), steps)), h[0]}
			})[0]
		}
		return g.Slice(steps, time.Axis, shapes.Of(0), shapes.Of(1))
	},
}

func TestBothModesMatchDifferencesToSecondOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	at := make([]float64, inputs)
	for i := 1; i < inputs; i++ { // the first stays zero
		at[i] = random.Float64() + 0.1
	}
	for name, f := range functions {
		g := graph.New()
		x := g.Read("x", features(inputs))
		for order, y := range []*graph.Value{f(g, x), first(Rows(g, f(g, x), f(g, x).Shape, x)), first(Columns(g, f(g, x), x))} {
			t.Run(fmt.Sprint(name, order), func(t *testing.T) { checkJacobians(t, g, y, x, at) })
		}
	}
}

func first(v *graph.Value, _ graph.Dim) *graph.Value { return v }

func numbers(t *testing.T, g *graph.Graph, v *graph.Value, shape graph.Shape, x ...float64) []float64 {
	t.Helper()
	if err := graph.Verify(v); err != nil {
		t.Fatal(err)
	}
	_, optimized := g.Optimized(v)
	return graph.Evaluate(map[string][]float64{"x": x}, optimized[v]).Numbers(optimized[v], shape)
}

func checkJacobians(t *testing.T, g *graph.Graph, y, x *graph.Value, at []float64) {
	const step = 1e-6
	byRows, rows := Rows(g, y, y.Shape, x)
	byColumns, columns := Columns(g, y, x)
	reverse := numbers(t, g, byRows, x.Shape.Union([]graph.Dim{rows}), at...)
	forward := numbers(t, g, byColumns, y.Shape.Union([]graph.Dim{columns}), at...)
	for i, middle := range at {
		at[i] = middle + step
		above := numbers(t, g, y, y.Shape, at...)
		at[i] = middle - step
		below := numbers(t, g, y, y.Shape, at...)
		at[i] = middle
		for k := range above {
			want := (above[k] - below[k]) / (2 * step)
			if f, r := forward[i*rows.Size.Int()+k], reverse[k*inputs+i]; !(math.Abs(f-want) < 1e-6 && math.Abs(r-want) < 1e-6) {
				t.Fatalf("y[%d] by x[%d] is %v forward and %v in reverse, want %v", k, i, f, r, want)
			}
		}
	}
}

func TestZeroTimesAnythingIsZero(t *testing.T) {
	g := graph.New()
	x, zero, one := g.Read("x", nil), g.Const(0), g.Const(1)
	for name, y := range map[string]*graph.Value{
		"root of a maximum": g.Apply(graph.Sqrt, g.Apply(graph.Max, x, zero)),
		"branch":            g.IfLess(zero, x, g.Apply(graph.Tanh, g.Apply(graph.Log, x)), one),
		"logistic":          g.Div(one, g.Add(one, g.Apply(graph.Exp, g.Neg(x)))),
	} {
		for _, d := range []*graph.Value{first(Rows(g, y, nil, x)), first(Columns(g, y, x))} {
			if got := numbers(t, g, d, nil, -1000); got[0] != 0 {
				t.Errorf("%s has the derivative %v", name, got[0])
			}
		}
	}
}

func TestALayersJacobianIsItsMatrix(t *testing.T) {
	g := graph.New()
	x, w := g.Read("x", features(5)), g.Read("w", features(4, 5))
	y := g.Sum(x.Shape, g.Mul(w, x))
	for _, d := range []*graph.Value{first(Rows(g, y, y.Shape, x)), first(Columns(g, y, x))} {
		if d.Op != graph.View || d.Args[0] != w {
			t.Errorf("got a %v, want a view of the weights", d.Op)
		}
	}
}

func features(lengths ...int) graph.Shape { return graph.Features(shapes.Fixed(lengths...)...) }

func dims(lengths ...int) []graph.Dim { return graph.Dims(shapes.Fixed(lengths...)...) }
