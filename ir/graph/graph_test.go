package graph_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

var last, second = graph.FromEnd(0), graph.FromEnd(1)

type reads = map[string][]float64

func numbers(r reads, v *graph.Value) []float64 { return graph.Evaluate(r, v).Numbers(v, v.Shape) }

func require(t *testing.T, r reads, v *graph.Value, want ...float64) {
	t.Helper()
	if err := graph.Verify(v); err != nil {
		t.Fatal(err)
	}
	if got := numbers(r, v); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%v is %v, want %v", v, got, want)
	}
}

func TestEqualValuesAreOne(t *testing.T) {
	g := graph.New()
	a, b := g.Read("a", features(3)), g.Read("b", features(2, 1))
	for name, pair := range map[string][2]*graph.Value{
		"a sum in either order": {g.Add(a, b), g.Add(b, a)},
		"neutral elements":      {g.Scale(1, g.Add(a, g.Const(0))), a},
		"signs":                 {g.Mul(g.Neg(a), g.Neg(b)), g.Mul(a, b)},
		"a whole power":         {g.Apply(graph.Pow, a, g.Const(2)), g.Square(a)},
		"constants":             {g.Div(g.Const(0), g.Const(0)), g.Const(math.NaN())},
		"a sum of repeats":      {g.Sum(features(2, 1), a), g.Scale(2, a)},
		"two renames":           {g.Rename(g.Rename(a, last, second), second, last), a},
		"a part of a join":      {g.Slice(g.Concat(last, shapes.Fixed(3, 2), a, b), last, shapes.Of(0), shapes.Of(3)), a},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: %v is not %v", name, pair[0], pair[1])
		}
	}
	if first := g.Variable(a, nil); g.Const(0) == g.Const(math.Copysign(0, -1)) || first == g.Variable(a, nil) {
		t.Error("−0 must differ from 0, and one variable from another")
	}
}

func TestSimplifyingKeepsNaN(t *testing.T) {
	g, r := graph.New(), reads{"x": {1, math.Inf(1), math.NaN()}}
	x := g.Read("x", features(3))
	require(t, r, g.Scale(0, x), 0, math.NaN(), math.NaN())
	require(t, r, g.Sub(g.Scale(3, x), g.Scale(3, x)), 0, math.NaN(), math.NaN())
}

func TestOnlyExactResultsAreFolded(t *testing.T) {
	g := graph.New()
	if root, power := g.Apply(graph.Sqrt, g.Const(4)), g.Apply(graph.Exp, g.Const(1)); !root.Is(2) || power.Op != graph.Exp {
		t.Errorf("got %v and %v", root, power)
	}
}

func TestWhatMayBeSingular(t *testing.T) {
	g := graph.New()
	x := g.Read("x", features(3))
	inverse := func(v *graph.Value) *graph.Value { return g.Div(g.Const(1), v) }
	for v, want := range map[*graph.Value]bool{
		g.Apply(graph.Tanh, x):          false,
		g.Apply(graph.Sqrt, x):          true,
		g.Apply(graph.Sin, inverse(x)):  true,
		inverse(g.Square(x)):            true,
		g.Add(x, g.Const(math.Inf(-1))): true,

		inverse(g.Apply(graph.Sqrt, g.Add(g.Sum(x.Shape, g.Square(x)), g.Const(1e-5)))): false,
	} {
		if v.Singular != want {
			t.Errorf("%v: want %v", v, want)
		}
	}
}

func TestGatherAndScatter(t *testing.T) {
	g, r := graph.New(), reads{"table": {1, 2, 3, 4, 5, 6}, "ids": {2, 0.4, 3, 2}, "values": {1, 10, 100, 1000}}
	rows, each := graph.Dim{Axis: second, Size: shapes.Of(3)}, features(4, 1, 1)
	ids := g.Read("ids", each)
	require(t, r, g.Gather(g.Read("table", features(3, 2)), rows, ids), 5, 6, 1, 2, math.NaN(), math.NaN(), 5, 6)
	require(t, r, g.Scatter(g.Read("values", each), each, rows, ids), 10, 0, 1001)
}

// runningSum adds x up along an axis of time.
func runningSum(g *graph.Graph, time graph.Dim, backwards bool, start, x *graph.Value) *graph.Value {
	return g.Scan(time, backwards, x.Shape, []*graph.Value{start}, func(before []*graph.Value) []*graph.Value {
		return []*graph.Value{g.Add(before[0], x)}
	})[0]
}

func TestScan(t *testing.T) {
	g, r := graph.New(), reads{"x": {1, 2, 4}}
	time := g.NewAxis(graph.Time, shapes.Of(3))
	x := g.Read("x", graph.NewShape(time))
	require(t, r, runningSum(g, time, false, g.Const(10), x), 11, 13, 17)
	require(t, r, runningSum(g, time, true, g.Const(0), x), 7, 6, 4)
}

func TestOnlyTheCycleIsInTheLoop(t *testing.T) {
	g := graph.New()
	time := g.NewAxis(graph.Time, shapes.Of(3))
	y := g.Apply(graph.Tanh, runningSum(g, time, false, g.Const(0), g.Apply(graph.Sin, g.Read("x", graph.NewShape(time)))))
	if got, want := outline(graph.Stages(graph.Order(y))), "const read sin (carry add) tanh"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func outline(stages []graph.Stage) string {
	var words []string
	for _, s := range stages {
		if s.Loop != nil {
			words = append(words, "("+outline(s.Loop.Body)+")")
		} else {
			words = append(words, s.Value.Op.String())
		}
	}
	return strings.Join(words, " ")
}

func TestScansNest(t *testing.T) {
	g := graph.New()
	inner, outer := g.NewAxis(graph.Time, shapes.Of(2)), g.NewAxis(graph.Time, shapes.Of(3))
	x := g.Read("x", graph.NewShape(inner, outer))
	totals := g.Scan(outer, false, nil, []*graph.Value{g.Const(0)}, func(before []*graph.Value) []*graph.Value {
		return []*graph.Value{g.Slice(runningSum(g, inner, false, before[0], x), inner.Axis, shapes.Of(1), shapes.Of(1))}
	})
	require(t, reads{"x": {1, 2, 3, 4, 5, 6}}, totals[0], 3, 10, 21)
}

func TestASubstitutesAxesPassThrough(t *testing.T) {
	g := graph.New()
	time := g.NewAxis(graph.Time, shapes.Of(2))
	x := g.Read("x", features(2))
	y := g.Sum(graph.NewShape(time), runningSum(g, time, false, g.Const(0), g.Rename(x, last, time.Axis)))
	batch := g.Read("xs", x.Shape.Union([]graph.Dim{{Axis: graph.Batch, Size: shapes.Of(3)}}))
	require(t, reads{"xs": {1, 2, 3, 4, 5, 6}}, g.Substitute(map[*graph.Value]*graph.Value{x: batch}, y)[y], 4, 10, 16)
}

func TestSettlingDropsWhatOnlyDerivativesNeed(t *testing.T) {
	g := graph.New()
	x := g.Read("x", features(2))
	y := g.Guarded(x, g.Mul(x, g.Custom(g.Div(g.Const(2), g.Variable(x, nil)), x, g.Apply(graph.Erf, x))))
	_, copies := g.Optimized(y)
	require(t, reads{"x": {0, 4}}, copies[y], 0, 2)
	if slices.ContainsFunc(graph.Order(copies[y]), func(v *graph.Value) bool { return v.Op.Class() == graph.Annotation || v.Op == graph.Erf }) {
		t.Errorf("got %v", graph.Order(copies[y]))
	}
}

func TestVerify(t *testing.T) {
	g := graph.New()
	for want, v := range map[string]*graph.Value{
		"leaves":   g.Slice(g.Read("x", features(3)), last, shapes.Of(2), shapes.Of(2)),
		"not tied": g.Carry(g.NewAxis(graph.Time, shapes.Of(2)), false, nil, g.Const(0)),
		"numbers":  g.Table(features(3), []float64{1, 2}),
	} {
		if err := graph.Verify(g.Neg(v)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func features(lengths ...int) graph.Shape { return graph.Features(shapes.Fixed(lengths...)...) }

func dims(lengths ...int) []graph.Dim { return graph.Dims(shapes.Fixed(lengths...)...) }
