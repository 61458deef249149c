package algebra_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
)

// convolution is a network of one, both as it is described and as it is rewritten for some weights.
type convolution struct {
	*ir.Model
	weights     map[string][]float64
	plain, fast *graph.Value
}

// newConvolution lets change alter the random filter before the rewrite sees it.
func newConvolution(t *testing.T, shape, keys string, change func(filter []float64)) convolution {
	t.Helper()
	return convolutionOf(t, "2 * x", shape, keys, change)
}

func convolutionOf(t *testing.T, image, shape, keys string, change func(filter []float64)) convolution {
	t.Helper()
	d, err := desc.Parse("conv.toml", fmt.Appendf(nil, `
		input = [{ name = "x", shape = %s }]
		node.image = { kind = "formula", value = %q }
		node.y = { kind = "conv", from = "image", activation = "leaky_relu", bias = false, %s }`, shape, image, keys))
	if err != nil {
		t.Fatal(err)
	}
	c := convolution{Model: ir.Lower(d), weights: randnet.Weights(d, 1)}
	if change != nil {
		change(c.weights["y.weight"])
	}
	g, optimized := c.Graph.Optimized(c.Y)
	c.plain = optimized[c.Y]
	c.fast = algebra.Rewrite(g, algebra.Weights{Values: c.weights}, c.plain)[0]
	if err := graph.Verify(c.fast); err != nil {
		t.Fatal(err)
	}
	return c
}

// agree holds the two forms together on an image of values from draw. A zero or a NaN must stay just that.
func (c convolution) agree(t *testing.T, draw func(*rand.Rand) float64) {
	t.Helper()
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float64, c.X.Shape.Len())
	for i := range x {
		x[i] = draw(random)
	}
	e := graph.Evaluate(c.Reads(c.weights, nil, x), c.plain, c.fast)
	got := e.Numbers(c.fast, c.plain.Shape)
	for i, want := range e.Numbers(c.plain, c.plain.Shape) {
		if math.IsNaN(got[i]) != math.IsNaN(want) || math.Abs(got[i]-want) > 1e-8*math.Abs(want) {
			t.Fatalf("%v: y[%d] is %v, want %v", c.X.Shape, i, got[i], want)
		}
	}
}

// share is that of the work that the rewrite leaves.
func (c convolution) share() float64 { return float64(terms(c.fast)) / float64(terms(c.plain)) }

func terms(root *graph.Value) (n int) {
	for _, v := range graph.Order(root) {
		if v.Op == graph.Sum {
			n += v.Shape.Len() * v.Over.Len()
		}
	}
	return n
}

// Most of the image is zero, and here and there lies a marker or a NaN, which only its own windows may see.
func TestWinogradSavesWorkAndKeepsToEachWindow(t *testing.T) {
	for _, c := range [][2]string{
		{"[32, 15, 16]", "channels = 32, kernel = 3, padding = 1"}, // along both axes
		{"[64, 201]", "channels = 96, kernel = 5, padding = [[4, 0]]"},
		{"[80, 202]", "channels = 96, kernel = 4"},
		{"[16, 203]", "channels = 96, kernel = 15, padding = 7"}, // in groups
		{"[32, 23, 21]", "channels = 64, kernel = [3, 5], stride = [2, 1], padding = [0, 2]"},
		{"[96, 16, 22]", "channels = 160, kernel = 3, dilation = [1, 2], groups = 2"},
	} {
		conv := newConvolution(t, c[0], c[1], nil)
		if conv.share() > 0.8 {
			t.Errorf("%s keeps %.2f of its work", c, conv.share())
		}
		conv.agree(t, func(r *rand.Rand) float64 {
			return append([]float64{1e20, math.NaN(), 1, -1, 0.3, 0.7, 2}, make([]float64, 1000)...)[r.IntN(1007)]
		})
	}
}

// Zeros and round weights do no harm there, and whole numbers stay whole.
func TestWinogradTakesAnyFilterOfAQuantizedImage(t *testing.T) {
	for _, keys := range []string{"kernel = 3, padding = 1", "kernel = 6, padding = 2"} {
		conv := convolutionOf(t, "quantize(x, 1, -128, 127)", "[32, 17, 16]", "channels = 48, "+keys, func(filter []float64) {
			for i := range filter {
				filter[i] = float64(i%7 - 3)
			}
		})
		if conv.share() > 0.85 {
			t.Errorf("%s keeps %.2f of its work", keys, conv.share())
		}
		conv.agree(t, func(r *rand.Rand) float64 { return 50 * r.NormFloat64() })
	}
}

func TestWinogradLeavesFiltersMadeByHand(t *testing.T) {
	for name, change := range map[string]func([]float64){
		"a masked tap": func(filter []float64) { filter[8] = 0 },
		"a count":      func(filter []float64) { copy(filter, slices.Repeat([]float64{1}, 32*9)) },
	} {
		if c := newConvolution(t, "[32, 16, 16]", "channels = 32, kernel = 3", change); c.fast != c.plain {
			t.Errorf("a filter with %s is rewritten", name)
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
		if left := newConvolution(t, c[0], c[1], nil).share(); left != 1 {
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
		conv := newConvolution(t, c.shape, c.keys, nil)
		conv.agree(t, (*rand.Rand).NormFloat64)
		if left := conv.share(); math.Abs(left-c.want) > 1e-9 {
			t.Errorf("%s, %s keeps %.3f of its work, want %.3f", c.shape, c.keys, left, c.want)
		}
	}
}
