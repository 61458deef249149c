package oracle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

// Case is a call to a generated function, and what must come of it.
type Case struct {
	Function string
	Args     []Arg // as the function takes them: the weights first, and a loss that it returns last
	Samples  int   // of a batch
}

// Arg is an array before a call and after it. Its name is the one that a plan uses.
type Arg struct {
	Name          string
	Before, After []float64
}

func source(name string, values []float64) Arg { return Arg{name, values, values} }

func result(name string, values []float64) Arg {
	return Arg{name, slices.Repeat([]float64{math.NaN()}, len(values)), values}
}

// Check compares what a call left in its arguments, to a tolerance for the largest value of each.
func (c Case) Check(arrays [][]float64, tolerance float64) error {
	for a, arg := range c.Args[1:] {
		scale := 0.01
		for _, v := range arg.After {
			scale = max(scale, math.Abs(v))
		}
		for i, want := range arg.After {
			if got := arrays[1+a][i]; !(math.Abs(got-want) <= tolerance*scale) {
				return fmt.Errorf("value %d of %s is %g, want %g", i, arg.Name, got, want)
			}
		}
	}
	return nil
}

// Cases calls every function of a plan once on random data, and its batch calls at the given sizes.
func Cases(plan *schedule.Plan, weights Arrays, seed uint64, batches ...int) []Case {
	const samples = 5 // batches repeat them; no tile's size is a multiple of it
	d := plan.Description
	t := &trial{Rand: rand.New(rand.NewPCG(seed, 3)), plan: plan}
	t.w = source("w", t.laidOut(weights, math.NaN(), true)) // padding must not count
	model := ir.Lower(d)
	for range samples {
		x, target := t.uniform(d.NumInputs(), -1), t.uniform(d.NumOutputs(), 0)
		p := At(model, weights, x, target)
		t.samples = append(t.samples, sample{p, x, target, t.derivative(p.Pullback(p.Loss, []float64{1}))})
	}
	t.single(t.samples[0])
	for _, n := range batches {
		t.batch(n)
	}
	return t.cases
}

// trial is the state of Cases.
type trial struct {
	*rand.Rand
	plan    *schedule.Plan
	w       Arg
	samples []sample
	cases   []Case
}

type sample struct {
	*Point
	x, target, gradient []float64
}

func (t *trial) uniform(n int, low float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(float32(low + (1-low)*t.Float64()))
	}
	return values
}

func (t *trial) laidOut(tensors Arrays, padding float64, withFrozen bool) []float64 {
	flat := slices.Repeat([]float64{padding}, t.plan.Layout.Length)
	for _, p := range t.plan.Layout.Tensors {
		columns := p.Len() / p.Shape[0]
		for i, v := range tensors[p.Name()] {
			if withFrozen || !p.Frozen {
				flat[p.Offset+i/columns*p.Strides[0]+i%columns*p.Strides[len(p.Strides)-1]] = v
			}
		}
	}
	return flat
}

func (t *trial) derivative(tensors Arrays) []float64 { return t.laidOut(tensors, 0, false) }

func (t *trial) add(p desc.Product, function string, samples int, args ...Arg) {
	if t.plan.Description.Generates(p) {
		t.cases = append(t.cases, Case{function, append([]Arg{t.w}, args...), samples})
	}
}

func (t *trial) single(p sample) {
	x, target := source("x", p.x), source("target", p.target)
	y, loss := result("y", p.Value(p.Y)), result("loss", p.Value(p.Loss))
	t.add(desc.GenForward, "Forward", 1, y, x)
	if t.plan.Trained != nil {
		t.add(desc.GenForward, "Predict", 1, y, x)
	}
	t.add(desc.GenGradient, "Loss", 1, x, target, loss)
	t.add(desc.GenGradient, "Gradient", 1, result("grad", p.gradient), x, target, loss)

	var jx, jw, dy []float64
	dx, gy := t.uniform(len(p.x), -1), t.uniform(len(y.After), -1)
	for o, row := range p.Jacobian() {
		jx, jw, dy = append(jx, row["x"]...), append(jw, t.derivative(row)...), append(dy, 0)
		for i := range dx {
			dy[o] += row["x"][i] * dx[i]
		}
	}
	t.add(desc.GenJacobianX, "JacobianX", 1, result("j", jx), y, x)
	t.add(desc.GenJacobianW, "JacobianW", 1, result("j", jw), y, x)
	t.add(desc.GenJVP, "JVP", 1, result("dy", dy), y, x, source("dx", dx))
	back := p.Pullback(p.Y, gy)
	t.add(desc.GenVJP, "VJP", 1, result("gx", back["x"]), result("gw", t.derivative(back)), x, source("gy", gy))
}

func (t *trial) batch(n int) {
	var xs, targets, ys []float64
	gradient, loss := make([]float64, t.plan.Layout.Length), []float64{0}
	for i := range n {
		p := t.samples[i%len(t.samples)]
		xs, targets, ys = append(xs, p.x...), append(targets, p.target...), append(ys, p.Value(p.Y)...)
		for k, v := range p.gradient {
			gradient[k] += v
		}
		loss[0] += p.Value(p.Loss)[0]
	}
	t.add(desc.GenForward, "ForwardBatch", n, result("ys", ys), source("xs", xs))
	t.add(desc.GenGradient, "GradientBatch", n, result("grad", gradient), source("xs", xs), source("targets", targets), result("loss", loss))
}
