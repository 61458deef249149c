package emit_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/oracle"
	"github.com/nngen-go/nngen/internal/randnet"
	"github.com/nngen-go/nngen/ir"
)

const sparseNetwork = `
generate = ["forward"]
outputs = ["scores", "first"]
[[input]]
name = "x"
size = 301
standardize = true
[node.first]
from = "x"
units = 75
activation = "tanh"
sparse = true
[node.between]
from = "first"
units = 150
activation = "gelu"
[node.second]
from = ["between", "x[5:200]", "first"]
units = 45
bias = false
sparse = true
[node.scores]
from = "second"
units = 3
activation = "softmax"
sparse = true
`

func TestPredictSkipsAbsentLinksWhereFewAreLeft(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		density float64
		skipped int // the last node is too small to gain
	}{{0.02, 2}, {0.03, 2}, {0.5, 0}} {
		r := trial{suite: s, Rand: rand.New(rand.NewPCG(1, 2)), d: s.parse("sparse", sparseNetwork)}
		r.d.Precision = precisions[i%2]
		weights := randnet.Weights(r.d, 1)
		for name, values := range weights {
			for k := range r.round(values) {
				if strings.HasSuffix(name, ".weight") && name != "scores.weight" && r.Float64() > c.density {
					values[k] = 0
				}
			}
		}
		plan, skipped := s.add(r.d, weights), 0
		if plan.Sparse != nil {
			skipped = len(plan.Sparse.Products)
		}
		if skipped != c.skipped {
			t.Errorf("at a density of %g, %d nodes go link by link, want %d", c.density, skipped, c.skipped)
		}
		x := r.uniform(r.d.NumInputs(), -1)
		p := oracle.At(ir.Lower(r.d), weights, x, make([]float64, r.d.NumOutputs()))
		r.w = make([]float64, plan.Layout.Length)
		r.expect(desc.GenForward, "Predict", arrays(p.Value(p.Y)), arrays(x))
	}
	s.run()
}
