package algebra_test

import (
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/internal/algebra"
)

// work counts the elements of all elementwise primitives.
func work(root *graph.Value) (n int) {
	for _, v := range graph.Order(root) {
		if v.Op.Class() == graph.Elementwise {
			n += v.Shape.Len()
		}
	}
	return n
}

func TestWorkGoesWhereItHasTheFewestElements(t *testing.T) {
	const picture, tokens = "input = [{ name = 'x', shape = [4, 6, 6] }]\n", "input = [{ name = 'x', shape = [10, 4] }]\n"
	const pooled = "\nnode.y = { kind = 'pool', from = 'a', kernel = 2 }"
	for name, c := range map[string]struct {
		source string
		saved  int
	}{
		"a pool after a bias and a ReLU": {picture + "node.a = { kind = 'conv', from = 'x', channels = 2, kernel = 1, activation = 'relu' }" + pooled, 2 * (72 - 18)},
		"a pool after rounding":          {picture + "node.a = { kind = 'formula', value = 'quantize(tanh(x), 0.03, -9, 9)' }" + pooled, 5 * (144 - 36)},
		"a pool after a falling step":    {picture + "node.a = { kind = 'formula', value = '-3 * x' }" + pooled, 0},
		"a pool after a quotient":        {picture + "node.a = { kind = 'formula', value = '3 / x' }" + pooled, 0},
		"a pool after a bias by place":   {picture + "node.a = { kind = 'formula', value = 'x + b', params.b.shape = [6, 6] }" + pooled, 0},
		"a pool of what is also kept":    {tokens + "node.y = { kind = 'formula', value = 'amax(x + 1) * (x + 1)' }", 0},
		"a gate of the channels": {picture + `node.a = { kind = 'formula', value = 'x * x[:, :1, :1]' }
			node.y = { kind = 'conv', from = 'a', channels = 2, kernel = 1 }`, 4*36 - 4*2},
		"a quantised matrix":           {tokens + "node.y = { from = 'x', units = 20, stored.weight = 'int8' }", 20*40 - 20},
		"a softmax that weighs values": {tokens + "node.y = { kind = 'formula', value = 'matmul(softmax(matmul(x, transpose(x)) / 3), x)' }", 10*10 - 10*4},
		"other exponentials":           {tokens + "node.y = { kind = 'formula', value = 'matmul(exp(matmul(x, transpose(x))) * x[:, :1], x)' }", 0},
		"a context for each token": {tokens + `node.a = { kind = 'formula', value = 'concat(x, broadcast_to(x[0], 10, 4), x[:, 1:2], axis=1)' }
			node.y = { from = 'a', rowwise = true, units = 8 }`, 9*4*8 - 2*10*8},
	} {
		d, err := desc.Parse("net.toml", []byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		m, x, weights := ir.Lower(d), make([]float64, d.NumInputs()), randnet.Weights(d, 1)
		for i := range x {
			x[i] = math.Sin(float64(1 + i*i))
		}
		g, optimized := m.Graph.Optimized(m.Y)
		plain := optimized[m.Y]
		fast := algebra.Reorder(g, algebra.Weights{Values: weights}, plain)[0]
		if err := graph.Verify(fast); err != nil {
			t.Fatal(err)
		}
		e := graph.Evaluate(m.Reads(weights, nil, x), plain, fast)
		got, want := e.Numbers(fast, plain.Shape), e.Numbers(plain, plain.Shape)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*max(1, math.Abs(b)) }) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
		if saved := work(plain) - work(fast); saved != c.saved {
			t.Errorf("%s saves %d, want %d", name, saved, c.saved)
		}
	}
}
