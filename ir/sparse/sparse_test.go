package sparse_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/ir/sparse"
)

// network has an input x of some shape, and nodes that are formulas unless they begin with a brace. The last is the output.
func network(t *testing.T, shape string, nodes ...string) *desc.Description {
	t.Helper()
	source := fmt.Sprintf("precision = 'float64'\ninput = [{ name = 'x', shape = [%s] }]\n", shape)
	for i, node := range nodes {
		if !strings.HasPrefix(node, "{") {
			node = fmt.Sprintf("{ kind = 'formula', value = %q }", node)
		}
		source += fmt.Sprintf("node.%c = %s\n", 'a'+i, node)
	}
	d, err := desc.Parse("net.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func solve(d *desc.Description, hessian bool, mode desc.Mode) (*sparse.Derivative, error) {
	m := ir.Lower(d)
	p := sparse.Problem{X: m.X, Y: m.Y, Outputs: m.Target.Shape, Bytes: 8, Mode: mode, Effort: 1e8, Lower: hessian}
	if hessian {
		p.GY = m.Graph.Read("gy", p.Outputs)
	}
	return sparse.Solve(m.Graph, p)
}

// agree holds the values to the oracle. It returns the places of the pattern at which the oracle has 0.
func agree(t *testing.T, d *desc.Description, hessian bool, s *sparse.Derivative) (spare int) {
	t.Helper()
	random, reads := rand.New(rand.NewPCG(1, 2)), randnet.Weights(d, 1)
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = 0.2 + random.Float64()
		}
		return values
	}
	x, gy := draw(d.NumInputs()), draw(d.NumOutputs())
	point := oracle.From(ir.Lower(d), reads, nil, x, gy)
	var want [][]float64
	if hessian {
		for i := range x {
			direction := make([]float64, len(x))
			direction[i] = 1
			want = append(want, point.Curvature(point.Y, gy, oracle.Arrays{"x": direction})["x"][:i+1])
		}
	} else {
		for _, row := range point.Jacobian() {
			want = append(want, row["x"])
		}
	}
	reads["x"], reads["gy"] = x, gy
	var got []float64
	if s.Pattern.Len() > 0 {
		got = graph.Evaluate(reads, s.Values).Numbers(s.Values, graph.NewShape(s.Places))
	}
	for i, k := range s.Pattern.All() {
		if !(math.Abs(got[0]-want[i][k]) <= 1e-10*max(1, math.Abs(want[i][k]))) {
			t.Fatalf("%+v gives %g at (%d, %d), want %g", s.Ways[0], got[0], i, k, want[i][k])
		}
		if want[i][k] == 0 {
			spare++
		}
		got, want[i][k] = got[1:], 0
	}
	for i, row := range want {
		if k := slices.IndexFunc(row, func(v float64) bool { return v != 0 }); k >= 0 {
			t.Fatalf("the pattern lacks (%d, %d), which is %g", i, k, row[k])
		}
	}
	return spare
}

func TestPatternsAreExactAndColoursFew(t *testing.T) {
	const left, right = "[0, 0, 1, 2, 2, 2, 5, 6, 3, 7]", "[1, 2, 2, 3, 4, 7, 6, 7, 8, 8]"
	for _, c := range []struct {
		name, shape       string
		nodes             []string
		jacobian, hessian int // the most colours
	}{
		{"band", "30", []string{"sin(x[:-2] * x[1:-1] + x[2:])"}, 3, 5},
		{"blocks", "9, 3", []string{"{ from = 'x', units = 5, activation = 'tanh', rowwise = true }", "{ from = 'a', units = 4, rowwise = true }"}, 3, 3},
		{"periodic stencil", "7, 9", []string{"pad(x, [[1, 1], [1, 1]], mode='wrap')", "a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] - 4 * x + x * x * x"}, 1, 1},
		{"fluxes", "90", []string{"tanh(x[1:] - x[:-1])", "a[1:] - a[:-1]"}, 2, 3},
		{"forces on a graph", "9, 2", []string{
			"take(x, " + left + ") - take(x, " + right + ")", "a * tanh(norm(a, axis=1, keepdims=true))", "scatter_add(x, " + left + ", b)",
		}, 8, 12},
		{"shooting", "12, 3", []string{
			"{ from = 'x[:-1]', units = 16, activation = 'tanh', rowwise = true }", "{ from = 'a', units = 3, rowwise = true }", "x[:-1] + 0.1 * b - x[1:]",
		}, 3, 3},
		{"arrowhead", "60", []string{"concat(log(sum(exp(x[1:]))), sin(x[0] * x[1:]))"}, 3, 60},
		{"hub", "60", []string{"sum(sin(x[0] * x[1:]))"}, 2, 2},
		{"hubs", "60", []string{"sum(sin(x[0] * x[1:-1] + x[-1]) * x[1:-1]) * 2 + x[0] * x[-1]"}, 3, 3},
		{"dense column", "6, 11", []string{"tanh(sum(x[:, 1:] * x[:, 1:], axis=1)) * x[0, 0]"}, 2, 11},
		{"masks", "8", []string{"sin(x) * [1, 0, 1, 0, 0, 2, 0, 0] + where(arange(8) < 3, x[::-1] * x[::-1], 0)"}, 2, 1},
		{"constant matrix", "12", []string{"tanh(sum(x * (abs(arange(12)[:, None] - arange(12)) <= 1), axis=1))"}, 3, 5},
		{"unused results", "9", []string{"exp(x * x[::-1])", "a[:2]"}, 2, 2},
		{"padding", "9", []string{"pad(x[:4], [[3, 2]]) * exp(x)"}, 2, 3},
		{"convolution", "2, 20", []string{"{ kind = 'conv', from = 'x', channels = 3, kernel = 3, padding = 1, activation = 'tanh' }"}, 9, 10},
		{"recurrence", "6, 2", []string{"{ kind = 'gru', from = 'x', units = 2 }"}, 12, 12},
		{"running sum", "10", []string{"sin(cumsum(x))"}, 10, 10},
		{"separate rollouts", "7, 2", []string{"sin(x[:, ::-1]) * x", "scan(rk4(a, x, 0.1), x, 3)"}, 2, 2},
		{"linear", "20", []string{"x[1:] - 2 * x[:-1]"}, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := network(t, c.shape, c.nodes...)
			for hessian, most := range map[bool]int{false: c.jacobian, true: c.hessian} {
				for _, mode := range desc.Modes {
					s, err := solve(d, hessian, mode)
					if err != nil {
						t.Fatal(err)
					}
					if spare := agree(t, d, hessian, s); spare > 0 {
						t.Errorf("hessian %v: %d places of the pattern are 0", hessian, spare)
					}
					if way := s.Ways[0]; mode == desc.Auto && way.Colours.Forward+way.Colours.Reverse > most {
						t.Errorf("hessian %v: got %+v, want at most %d colours", hessian, way, most)
					}
				}
			}
		})
	}
}

func TestAPatternHoldsForAllInputsAndWeights(t *testing.T) {
	for formula, places := range map[string]int{
		"relu(x - 100)":                   4,
		"take(x, argmax(x, axis=0))":      4,
		"where(x > 100, x[::-1], x)":      8,
		"scatter_add(x, x[:1], x[3:])":    7,
		"max(x[:2], x[2:]) + floor(x[0])": 4,
	} {
		d := network(t, "4", formula)
		s, err := solve(d, false, desc.Auto)
		if err != nil {
			t.Fatal(err)
		}
		if agree(t, d, false, s); s.Pattern.Len() != places {
			t.Errorf("%s has %d places, want %d", formula, s.Pattern.Len(), places)
		}
	}
}

func TestTooManyPlacesAreCountedWithoutListingThem(t *testing.T) {
	d := network(t, "100000", "x * sum(x)")
	for hessian, places := range map[bool]int64{false: 1e10, true: 5_000_050_000} {
		if _, err := solve(d, hessian, desc.Auto); !errors.Is(err, sparse.TooLarge{Places: places}) {
			t.Errorf("got %v, want %d places", err, places)
		}
	}
}

func TestTheGraphDoesNotGrowWithAGrid(t *testing.T) {
	values := func(side int) int {
		s, err := solve(network(t, fmt.Sprint(side, ",", side), "pad(x, [[1, 1], [1, 1]], mode='wrap')", "sin(a[:-2, 1:-1] - a[1:-1, 2:]) * x"), false, desc.Auto)
		if err != nil {
			t.Fatal(err)
		}
		return len(graph.Order(s.Values))
	}
	if small, large := values(30), values(120); large > small {
		t.Errorf("it has %d values for the small grid, and %d for the large", small, large)
	}
}
