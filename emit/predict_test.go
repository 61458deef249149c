package emit_test

import (
	"fmt"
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
		skips   bool
	}{{0.02, true}, {0.03, true}, {0.0005, true}, {0.5, false}} {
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
		plan := s.add(d, weights)
		if skips := plan.Prediction != nil && plan.Prediction.SkipsLinks; skips != c.skips {
			t.Errorf("at a density of %g, Predict skips links: %t", c.density, skips)
		}
		s.expect(oracle.Cases(plan, weights, 1))
	}
	s.run()
}

func TestPredictLeavesWorkOnTheWeightsToGen(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		shape, node string
		folds       bool
	}{
		{"[40]", `{ kind = "formula", value = "matmul(w + matmul(a, b), x)", params = { w = { shape = [30, 40] }, a = { shape = [30, 5] }, b = { shape = [5, 40] } } }`, true},
		{"[40]", `{ kind = "formula", value = "matmul(w / sqrt(sum(w * w, axis=1))[:, None], x) + exp(w[:, 0])", params = { w = { shape = [33, 40] } } }`, true},
		{"[48, 10, 10]", `{ kind = "conv", from = "x", channels = 48, kernel = 3, padding = 1 }`, true},
		{"[40]", `{ kind = "formula", value = "matmul(tanh(w), x)", params = { w = { shape = [30, 40] } } }`, false},
		{"[40]", `{ from = "x", units = 30 }`, false},
	} {
		d := s.parse("folded", fmt.Sprintf("generate = ['forward']\ninput = [{ name = 'x', shape = %s }]\nnode.y = %s", c.shape, c.node))
		d.Precision = precisions[i%2]
		weights := randnet.Weights(d, 1)
		plan := s.add(d, weights)
		if folds := plan.Prediction != nil; folds != c.folds {
			t.Errorf("Predict has a routine of its own for %s: %t", c.node, folds)
		}
		s.expect(oracle.Cases(plan, weights, 1))
	}
	s.run()
}
