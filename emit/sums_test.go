package emit_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

// Equal terms are the worst case, as all their roundings go the same way. The sizes are primes, or have no use for blocks.
func TestLongSumsKeepTheirDigits(t *testing.T) {
	const shade = 200.1
	s := newSuite(t)
	for _, c := range []struct {
		shape, formula string
		want           float64
	}{
		{"[601, 701]", "mean(x)", shade},
		{"[100003, 3]", "mean(x, axis=0)", shade},
		{"[2, 3, 50021]", "matmul(x, x[0, 0]) / 50021", shade * shade},
		{"[300007]", "cumsum(x) / (1 + arange(300007))", shade},
		{"[200003]", "grad(sum(cumsum(x * x)), x) / (200003 - arange(200003))", 2 * shade},
	} {
		d := s.parse(c.formula, fmt.Sprintf(`generate = ["forward"]
			input = [{ name = "x", shape = %s }]
			node.y = { kind = "formula", value = %q }`, c.shape, c.formula))
		s.add(d, nil)
		s.call("Forward", [][]float64{nil, make([]float64, d.NumOutputs()), slices.Repeat([]float64{shade}, d.NumInputs())}, func(arrays [][]float64) error {
			return near(arrays[1], c.want)
		})
	}
	const rows = 700_001
	plan := s.add(s.parse("batch", `generate = ["gradient"]
		input = [{ name = "x", size = 1 }]
		node.y = { from = "x", units = 1, bias = false }`), nil)
	w := make([]float64, plan.Layout.Length)
	s.call("GradientBatch", [][]float64{w, w, slices.Repeat([]float64{0.5}, rows), slices.Repeat([]float64{-shade}, rows)}, func(arrays [][]float64) error {
		return near([]float64{arrays[1][0], arrays[4][0] / shade}, rows*shade/2)
	})
	s.run()
}

func near(values []float64, want float64) error {
	for i, got := range values {
		if !(math.Abs(got-want) < 3e-5*want) {
			return fmt.Errorf("value %d is %v, want %v", i, got, want)
		}
	}
	return nil
}
