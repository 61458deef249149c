package emit_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/oracle"
	"github.com/nngen-go/nngen/internal/randnet"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random network")
	numSeeds  = flag.Uint64("networks", 12, "how many random networks to compile")
)

var (
	precisions = []desc.Precision{desc.Float32, desc.Float64}
	modes      = []desc.Mode{desc.Reverse, desc.Forward}
)

func TestRandomNetworksAgreeWithTheOracle(t *testing.T) {
	s := newSuite(t)
	for i := range *numSeeds {
		seed := *firstSeed + i
		d := randnet.Options{MaxWidth: []int{19, 5, 40}[seed%3], Precision: precisions[seed%2]}.New(seed)
		d.Mode = modes[seed/2%2]
		s.exercise(d, seed, 3, 83)
	}
	s.run()
}

// chain is a description of dense layers.
func chain(inputs int, activation string, units ...int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "[[input]]\nname = \"h0\"\nsize = %d\n", inputs)
	for i, n := range units {
		fmt.Fprintf(&text, "[node.h%d]\nfrom = \"h%d\"\nunits = %d\nactivation = %q\n", i+1, i, n, activation)
	}
	return text.String()
}

func TestEveryRemainder(t *testing.T) {
	var widths []int
	for n := 1; n <= 18; n++ { // wide and narrow by turns, so that both layouts come up
		widths = append(widths, 36-n, n)
	}
	s := newSuite(t)
	for _, precision := range precisions {
		d := s.parse("widths", chain(7, "tanh", widths...))
		d.Precision, d.Generate = precision, []desc.Product{desc.GenForward, desc.GenGradient}
		s.exercise(d, 1, 1, 59)
	}
	s.run()
}

// These shapes need tiles of directions, kernels cut into chunks, and scratch in pieces.
func TestLargeShapes(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		source   string
		mode     desc.Mode
		products []desc.Product
		batches  []int
	}{
		{chain(300, "tanh", 700, 3), desc.Reverse, []desc.Product{desc.GenForward, desc.GenGradient, desc.GenJacobianX}, []int{0, 5, 407}},
		{chain(421, "sigmoid", 9, 2), desc.Forward, []desc.Product{desc.GenJacobianX, desc.GenJacobianW}, nil},
		{chain(3, "elu", 9, 401), desc.Reverse, []desc.Product{desc.GenJacobianX, desc.GenJacobianW}, nil},
		{chain(2, "tanh", 16384, 1), desc.Reverse, desc.Products, []int{11}},
		{chain(2, "tanh", 403, 1), desc.Forward, []desc.Product{desc.GenGradient}, []int{3}},
	} {
		d := s.parse(fmt.Sprint("large", i), c.source)
		d.Precision, d.Mode, d.Generate = precisions[i%2], c.mode, c.products
		s.exercise(d, 1, c.batches...)
	}
	s.run()
}

// trial is a generated network with its weights, and a few samples that batches repeat.
type trial struct {
	*suite
	*rand.Rand
	d       *desc.Description
	layout  schedule.Layout
	w       []float64
	samples []sample
}

type sample struct {
	*oracle.Point
	x, target, gradient []float64
}

// exercise holds every function of d to the oracle, and its batch calls at the given sizes.
func (s *suite) exercise(d *desc.Description, seed uint64, batches ...int) {
	const samples = 5 // no tile's size is a multiple of it
	r := trial{suite: s, Rand: rand.New(rand.NewPCG(seed, 3)), d: d, layout: s.add(d, nil).Layout}
	weights, model := randnet.Weights(d, seed), ir.Lower(d)
	for _, values := range weights {
		r.round(values)
	}
	r.w = r.laidOut(weights, math.NaN(), true) // padding must not count
	for range samples {
		x, target := r.uniform(d.NumInputs(), -1), r.uniform(d.NumOutputs(), 0)
		p := oracle.At(model, weights, x, target)
		r.samples = append(r.samples, sample{p, x, target, r.laidOut(p.Pullback(p.Loss, []float64{1}), 0, false)})
	}
	r.single(r.samples[0])
	for _, n := range batches {
		r.batch(n)
	}
}

func (r trial) round(values []float64) []float64 {
	for i, v := range values {
		values[i] = float64(float32(v))
	}
	return values
}

func (r trial) uniform(n int, low float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = low + (1-low)*r.Float64()
	}
	return r.round(values)
}

func (r trial) laidOut(tensors oracle.Arrays, padding float64, withFrozen bool) []float64 {
	flat := slices.Repeat([]float64{padding}, r.layout.Length)
	for _, t := range r.layout.Tensors {
		columns := t.Len() / t.Shape[0]
		for i, v := range tensors[t.Name()] {
			if withFrozen || !t.Frozen {
				flat[t.Offset+i/columns*t.Strides[0]+i%columns*t.Strides[len(t.Strides)-1]] = v
			}
		}
	}
	return flat
}

// expect calls a method whose first arguments must become outputs, and which may return a loss.
func (r trial) expect(p desc.Product, method string, outputs, inputs [][]float64, loss ...float64) {
	if !r.d.Generates(p) {
		return
	}
	args := [][]float64{r.w}
	for _, output := range outputs {
		args = append(args, slices.Repeat([]float64{math.NaN()}, len(output)))
	}
	want := slices.Concat(outputs, inputs, [][]float64{loss})
	tolerance := map[desc.Precision]float64{desc.Float32: 1e-4, desc.Float64: 1e-11}[r.d.Precision]
	r.call(method, append(args, inputs...), func(arrays [][]float64) error {
		for a, got := range arrays[1:] {
			scale := 0.01
			for _, v := range want[a] {
				scale = max(scale, math.Abs(v))
			}
			for i, v := range want[a] {
				if !(math.Abs(got[i]-v) <= tolerance*scale) {
					return fmt.Errorf("value %d of array %d is %g, want %g", i, a, got[i], v)
				}
			}
		}
		return nil
	})
}

func arrays(all ...[]float64) [][]float64 { return all }

func (r trial) single(p sample) {
	y, loss := p.Value(p.Y), p.Value(p.Loss)
	r.expect(desc.GenForward, "Forward", arrays(y), arrays(p.x))
	r.expect(desc.GenGradient, "Loss", nil, arrays(p.x, p.target), loss...)
	r.expect(desc.GenGradient, "Gradient", arrays(p.gradient), arrays(p.x, p.target), loss...)

	var jx, jw, dy []float64
	dx, gy := r.uniform(len(p.x), -1), r.uniform(len(y), -1)
	for o, row := range p.Jacobian() {
		jx, jw, dy = append(jx, row["x"]...), append(jw, r.laidOut(row, 0, false)...), append(dy, 0)
		for i := range dx {
			dy[o] += row["x"][i] * dx[i]
		}
	}
	r.expect(desc.GenJacobianX, "JacobianX", arrays(jx, y), arrays(p.x))
	r.expect(desc.GenJacobianW, "JacobianW", arrays(jw, y), arrays(p.x))
	r.expect(desc.GenJVP, "JVP", arrays(dy, y), arrays(p.x, dx))
	back := p.Pullback(p.Y, gy)
	r.expect(desc.GenVJP, "VJP", arrays(back["x"], r.laidOut(back, 0, false)), arrays(p.x, gy))
}

func (r trial) batch(n int) {
	var xs, targets, ys []float64
	gradient, loss := make([]float64, r.layout.Length), 0.0
	for i := range n {
		p := r.samples[i%len(r.samples)]
		xs, targets, ys = append(xs, p.x...), append(targets, p.target...), append(ys, p.Value(p.Y)...)
		for k, v := range p.gradient {
			gradient[k] += v
		}
		loss += p.Value(p.Loss)[0]
	}
	r.expect(desc.GenForward, "ForwardBatch", arrays(ys), arrays(xs))
	r.expect(desc.GenGradient, "GradientBatch", arrays(gradient), arrays(xs, targets), loss)
}
