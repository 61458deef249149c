package emit_test

import (
	"math/rand/v2"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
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
		d, random := s.parse("sparse", sparseNetwork), rand.New(rand.NewPCG(1, 2))
		d.Precision = precisions[i%2]
		weights := randnet.Weights(d, 1)
		for _, name := range []string{"first.weight", "between.weight", "second.weight"} {
			for k := range weights[name] {
				if random.Float64() > c.density {
					weights[name][k] = 0
				}
			}
		}
		plan, skipped := s.add(d, weights), 0
		if plan.Sparse != nil {
			skipped = len(plan.Sparse.Products)
		}
		if skipped != c.skipped {
			t.Errorf("at a density of %g, %d nodes go link by link, want %d", c.density, skipped, c.skipped)
		}
		s.expect(oracle.Cases(plan, weights, 1))
	}
	s.run()
}
