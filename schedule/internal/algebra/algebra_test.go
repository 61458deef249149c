package algebra_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
)

// share rewrites a convolution, holds its values to the plain ones, and returns the share of the work that is left.
func share(t *testing.T, winograd bool, shape, keys string) float64 {
	t.Helper()
	d, err := desc.Parse("conv.toml", fmt.Appendf(nil, `
		input = [{ name = "x", shape = %s }]
		node.image = { kind = "formula", value = "sin(x)" }
		node.y = { kind = "conv", from = "image", activation = "tanh", %s }`, shape, keys))
	if err != nil {
		t.Fatal(err)
	}
	m, random, x := ir.Lower(d), rand.New(rand.NewPCG(1, 2)), make([]float64, d.NumInputs())
	for i := range x {
		x[i] = random.NormFloat64() / 8
	}
	g, optimized := m.Graph.Optimized(m.Y)
	plain := optimized[m.Y]
	fast := algebra.Rewrite(g, winograd, plain)[0]
	if err := graph.Verify(fast); err != nil {
		t.Fatal(err)
	}
	e := graph.Evaluate(m.Reads(randnet.Weights(d, 1), nil, x), plain, fast)
	got := e.Numbers(fast, plain.Shape)
	for i, want := range e.Numbers(plain, plain.Shape) {
		if !(math.Abs(got[i]-want) < 1e-12) {
			t.Fatalf("%s, %s: y[%d] is %v, want %v", shape, keys, i, got[i], want)
		}
	}
	return float64(terms(fast)) / float64(terms(plain))
}

func terms(root *graph.Value) (n int) {
	for _, v := range graph.Order(root) {
		if v.Op == graph.Sum {
			n += v.Shape.Len() * v.Over.Len()
		}
	}
	return n
}

func TestWinogradKeepsValuesAndSavesWork(t *testing.T) {
	for _, c := range [][2]string{
		{"[16, 13, 14]", "channels = 24, kernel = 3"},
		{"[48, 15, 16]", "channels = 48, kernel = 3, padding = 1"}, // along both axes
		{"[24, 301]", `channels = 32, kernel = 5, padding = "same"`},
		{"[32, 402]", "channels = 32, kernel = 4"},
		{"[12, 17, 23]", "channels = 16, kernel = [3, 5], stride = [2, 1], padding = [0, 2]"},
		{"[64, 20, 16]", "channels = 64, kernel = 3, dilation = [1, 2], groups = 2"},
	} {
		if left := share(t, true, c[0], c[1]); left > 0.8 {
			t.Errorf("%s keeps %.2f of its work", c, left)
		}
	}
}

func TestWinogradLeavesWhatItWouldSlow(t *testing.T) {
	for _, c := range [][2]string{
		{"[3, 32, 32]", "channels = 16, kernel = 3"},
		{"[32, 30, 30]", "channels = 32, kernel = 3, groups = 32"},
		{"[16, 21, 21]", "channels = 16, kernel = 3, stride = 2"},
		{"[64, 4, 4]", "channels = 64, kernel = 3"},
	} {
		if left := share(t, true, c[0], c[1]); left != 1 {
			t.Errorf("%s has %.2f of its work", c, left)
		}
	}
}

func TestTapsThatSeeOnlyPaddingAreSkipped(t *testing.T) {
	for _, c := range []struct {
		shape, keys string
		want        float64
	}{
		{"[4, 2, 9]", "channels = 4, groups = 4, kernel = 5, padding = 2", 2. / 5},
		{"[3, 3, 2]", "channels = 5, kernel = 5, padding = 2", 3. / 5 * 2 / 5},
		{"[3, 1, 7]", "channels = 2, kernel = 3, padding = 1", 1. / 3},
		{"[3, 2]", "channels = 2, kernel = 7, stride = 2, padding = 4", 2. / 7},
		{"[3, 4, 4]", "channels = 2, kernel = 5, padding = 2", 1}, // a corner's window misses the far side
	} {
		if left := share(t, false, c.shape, c.keys); math.Abs(left-c.want) > 1e-9 {
			t.Errorf("%s, %s keeps %.3f of its work, want %.3f", c.shape, c.keys, left, c.want)
		}
	}
}
