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

func TestOnlyWhatIsReadIsWorkedOut(t *testing.T) {
	const encoder = `
		input = [{ name = "x", shape = [20, 16] }]
		node.a = { kind = "attention", from = "x", heads = 2 }
		node.b = { from = "a", units = 64, rowwise = true, activation = "gelu" }
		node.c = { kind = "layernorm", from = "b", rowwise = true }`
	for _, c := range []struct {
		source      string
		least, most float64 // of the work that is left
	}{
		{encoder + "\nnode.y = { kind = 'formula', value = 'c[0]' }", 0.25, 0.35}, // all keys and values,
		{encoder + "\nnode.y = { kind = 'formula', value = 'c[19] + c[17]' }", 0.35, 0.4},
		{encoder + "\nnode.y = { kind = 'formula', value = 'c[0] + amax(c)' }", 1, 1},
		{`input = [{ name = "x", shape = [3, 14, 14] }]
		  node.a = { kind = "conv", from = "x", channels = 4, kernel = 3, padding = 1 }
		  node.y = { kind = "pool", from = "a", kernel = 3 }`, 0.73, 0.74},
	} {
		d, err := desc.Parse("net.toml", []byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		m, x := ir.Lower(d), make([]float64, d.NumInputs())
		for i := range x {
			x[i] = math.Sin(float64(i * i))
		}
		g, optimized := m.Graph.Optimized(m.Y)
		whole := optimized[m.Y]
		trimmed := algebra.Trim(g, whole)[0]
		if err := graph.Verify(trimmed); err != nil {
			t.Fatal(err)
		}
		e := graph.Evaluate(m.Reads(randnet.Weights(d, 1), nil, x), whole, trimmed)
		if got, want := e.Numbers(trimmed, whole.Shape), e.Numbers(whole, whole.Shape); !slices.Equal(got, want) {
			t.Errorf("%s\ngives %v, want %v", c.source, got, want)
		}
		if left := float64(terms(trimmed)) / float64(terms(whole)); left < c.least || left > c.most {
			t.Errorf("%s\nkeeps %.2f of its work", c.source, left)
		}
	}
}
