package oracle

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/ir"
)

// Both modes and the oracle share the slope of each primitive, so only this test can find a wrong one.
func TestSlopesAgreeWithFiniteDifferences(t *testing.T) {
	const step = 1e-6
	for seed := range uint64(200) {
		d, random := randnet.New(seed), rand.New(rand.NewPCG(seed, 2))
		uniform := func(n int) (values []float64) {
			for range n {
				values = append(values, random.Float64())
			}
			return values
		}
		m, at, target := ir.Lower(d), randnet.Weights(d, seed), uniform(d.NumOutputs())
		if err := graph.Verify(m.Y, m.Loss); err != nil {
			t.Fatalf("%v\n%s", err, d.Source)
		}
		at["x"] = uniform(d.NumInputs())
		point := At(m, at, at["x"], target)
		for _, v := range []*graph.Value{m.Y, m.Loss} {
			weighting := uniform(v.Shape.Len())
			gradients := point.Pullback(v, weighting)
			for _, name := range slices.Sorted(maps.Keys(at)) {
				direction := uniform(len(at[name]))
				along := func(distance float64) float64 {
					moved := maps.Clone(at)
					moved["target"], moved[name] = target, slices.Clone(at[name])
					for i := range direction {
						moved[name][i] += distance * direction[i]
					}
					return dot(weighting, ir.Interpret(moved, v)[0])
				}
				got, want := dot(gradients[name], direction), (along(step)-along(-step))/(2*step)
				if !(math.Abs(got-want) <= 1e-5*(1+math.Abs(want))) {
					t.Errorf("the slope along %s is %g, but differences give %g\n%s", name, got, want, d.Source)
				}
			}
		}
	}
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
