package ir_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// The expected figures are those of independent Bernoulli draws.
func TestDropoutDrawsAsIfIndependently(t *testing.T) {
	const rows, width, share = 1500, 80, 0.3
	d, err := desc.Parse("net.toml", []byte(`input = [{ name = "x", size = 1 }]
node.a = { kind = "formula", value = "broadcast_to(x, 5, 8)", dropout = 0.3 }
node.b = { kind = "formula", value = "broadcast_to(x, 5, 8)", dropout = 0.3 }
node.y = { kind = "formula", value = "concat(a, b)" }`))
	if err != nil {
		t.Fatal(err)
	}
	if y := ir.Lower(d).Forward(nil, []float64{1}); floats.Min(y) != 1 || floats.Max(y) != 1 {
		t.Errorf("a prediction drops values: %v", y)
	}
	m, random := ir.LowerDropping(d), rand.New(rand.NewPCG(1, 1))
	kept, counts := mat.NewDense(rows, width, nil), make([]float64, rows)
	for row := range rows {
		reads := map[string][]float64{"x": {1 - share}}
		for range ir.NoiseWords {
			reads[m.Noise.Name] = append(reads[m.Noise.Name], float64(random.Float32()))
		}
		double, single := graph.Evaluate(reads, m.Y).Numbers(m.Y, m.Y.Shape), graph.EvaluateIn(4, reads, m.Y).Numbers(m.Y, m.Y.Shape)
		if !floats.EqualApprox(single, double, 1e-6) || slices.ContainsFunc(double, func(v float64) bool { return v != 0 && math.Abs(v-1) > 1e-12 }) {
			t.Fatalf("float32 gives %v, and float64 %v; want the same zeros and ones", single, double)
		}
		kept.SetRow(row, double)
		counts[row] = floats.Sum(double)
	}
	mean, variance := stat.MeanVariance(counts, nil)
	if want := width * share * (1 - share); math.Abs(mean/width-(1-share)) > 0.005 || math.Abs(variance/want-1) > 0.15 || floats.Min(counts) < 35 {
		t.Errorf("a row keeps %v values, with a variance of %v (want %v), and at least %v", mean, variance, want, floats.Min(counts))
	}
	var correlations mat.SymDense
	stat.CorrelationMatrix(&correlations, kept, nil)
	for i := range width {
		for k := range i {
			if r := correlations.At(i, k); math.Abs(r) > 5/math.Sqrt(rows) {
				t.Errorf("values %d and %d have a correlation of %v", i, k, r)
			}
		}
	}
}
