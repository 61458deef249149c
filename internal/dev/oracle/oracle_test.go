package oracle

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// probe is a random network at a random point, over a few steps.
type probe struct {
	*rand.Rand
	source []byte
	model  *ir.Model
	at     Arrays
	target []float64
}

func newProbe(seed uint64) *probe {
	d := randnet.Options{MaxWidth: 7}.New(seed)
	p := &probe{Rand: rand.New(rand.NewPCG(seed, 2)), source: d.Source, model: ir.Lower(d), at: randnet.Weights(d, seed)}
	steps := 1 + min(len(p.model.States), 2)
	p.at["x"], p.target = p.uniform(steps*d.NumInputs()), p.uniform(steps*d.NumOutputs())
	return p
}

func (p *probe) uniform(n int) (values []float64) {
	for range n {
		values = append(values, p.Float64()-0.3)
	}
	return values
}

func (p *probe) moved(direction Arrays, distance float64) *Point {
	at := maps.Clone(p.at)
	for name, values := range direction {
		at[name] = floats.AddScaledTo(make([]float64, len(values)), at[name], distance, values)
	}
	return At(p.model, at, at["x"], p.target)
}

func isNear(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

func TestValuesAgreeWithTheInterpreter(t *testing.T) {
	for seed := range uint64(300) {
		p := newProbe(seed)
		if err := graph.Verify(p.model.Y, p.model.Loss); err != nil {
			t.Fatalf("%v\n%s", err, p.source)
		}
		var y, want, state []float64
		for x := range slices.Chunk(p.at["x"], p.model.X.Shape.Len()) {
			y, state = p.model.Step(tensors(p.at), state, x)
			want = append(want, y...)
		}
		point := p.moved(nil, 0)
		if got := point.Value(slices.Concat(point.Y, point.State)); !floats.EqualApprox(got, append(want, state...), 1e-12) {
			t.Errorf("the outputs and state are %v, want %v and %v\n%s", got, want, state, p.source)
		}
	}
}

func tensors(at Arrays) Arrays {
	at = maps.Clone(at)
	delete(at, "x")
	return at
}

// The compiler and the oracle both trust the derivatives that lowering states, so only this test can find a wrong one.
func TestDerivativesAgreeWithFiniteDifferences(t *testing.T) {
	const step = 1e-6
	results := map[string]func(*Point) Vector{
		"output": func(p *Point) Vector { return p.Y },
		"loss":   func(p *Point) Vector { return p.Loss },
	}
	for seed := range uint64(300) {
		p := newProbe(seed)
		point, direction := p.moved(nil, 0), Arrays{}
		for _, name := range slices.Sorted(maps.Keys(p.at)) {
			direction[name] = p.uniform(len(p.at[name]))
		}
		ahead, behind := p.moved(direction, step), p.moved(direction, -step)
		if min(point.Margin, ahead.Margin) < 20*step {
			continue
		}
		along := func(gradients Arrays) (derivative float64) {
			for name, values := range direction {
				derivative += floats.Dot(gradients[name], values)
			}
			return derivative
		}
		for _, name := range slices.Sorted(maps.Keys(results)) {
			of := results[name]
			weighting := p.uniform(len(of(point)))
			difference := func(f func(*Point) float64) float64 { return (f(ahead) - f(behind)) / (2 * step) }
			derivative := difference(func(q *Point) float64 { return floats.Dot(weighting, q.Value(of(q))) })
			curvature := difference(func(q *Point) float64 { return along(q.Pullback(of(q), weighting)) })
			for method, pair := range map[string][2]float64{
				"Pullback":    {along(point.Pullback(of(point), weighting)), derivative},
				"Pushforward": {floats.Dot(weighting, point.Pushforward(of(point), direction)), derivative},
				"Curvature":   {along(point.Curvature(of(point), weighting, direction)), curvature},
			} {
				if !isNear(pair[0], pair[1], 1e-5) {
					t.Errorf("seed %d: the %s of the %s is %g, but differences give %g\n%s", seed, method, name, pair[0], pair[1], p.source)
				}
			}
		}
	}
}
