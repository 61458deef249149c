package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEachRowHasItsColumns(t *testing.T) {
	names := map[string]bool{"": true}
	for op, p := range ops {
		for column, filled := range map[string]bool{
			"name of its own": !names[p.name],
			"class":           p.class != 0,
			"arity":           p.arity != 0 || p.class == Leaf,
			"effort":          p.effort > 0 || !Op(op).IsElementwise(),
			"eval":            p.eval != nil || !Op(op).IsElementwise(),
			"step":            p.step.IsElementwise() || p.class != Reduction,
			"partial":         p.partial != nil || p.class == Leaf || p.class == Integer,
			"sign":            p.sign != nil,
			"singular":        p.singular != nil,
		} {
			if !filled {
				t.Errorf("primitive %d (%s) has no %s", op, p.name, column)
			}
		}
		names[p.name] = true
	}
}

func TestReductionsStartFromWhatChangesNothing(t *testing.T) {
	for op := range Reduction.Ops() {
		step, start := op.Fold()
		for _, x := range []float64{-1e300, 0, 3} {
			if got := step.Eval(start, x); got != x {
				t.Errorf("the %v of %g alone is %g", op, x, got)
			}
		}
	}
}

// applied is op on reads that are named "a", "b" and so on.
func applied(g *Graph, op Op, prepare func(arg int, read *Value) *Value) (v *Value, reads []*Value) {
	var args []*Value
	for i := range op.Arity() {
		reads = append(reads, g.Read(string(rune('a'+i)), nil))
		args = append(args, prepare(i, reads[i]))
	}
	return g.Apply(op, args...), reads
}

func valueAt(v *Value, reads []*Value, x []float64) float64 {
	data := map[string][]float64{}
	for i, read := range reads {
		data[read.Name] = x[i : i+1]
	}
	return Evaluate(data, v).Numbers(v, nil)[0]
}

func TestPartialsAgreeWithFiniteDifferences(t *testing.T) {
	const step = 1e-6
	random := rand.New(rand.NewPCG(1, 2))
	for op := range Elementwise.Ops() {
		g, tried := New(), 0
		y, reads := applied(g, op, func(_ int, read *Value) *Value { return read })
		for range 50 {
			x := make([]float64, len(reads))
			for i := range x {
				x[i] = 6*random.Float64() - 3
			}
			for i, read := range reads {
				moved := func(by float64) float64 { return op.Eval(slices.Replace(slices.Clone(x), i, i+1, x[i]+by)...) }
				got, want := 0.0, (moved(step)-moved(-step))/(2*step)
				if math.IsNaN(want) {
					continue
				}
				if variable := slices.Index(Variables(y), read); variable >= 0 {
					got = valueAt(g.Partial(y, variable), reads, x)
				}
				if tried++; !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
					t.Errorf("%v%v by argument %d: the rule gives %g, and differences %g", op, x, i, got, want)
				}
			}
		}
		if tried == 0 {
			t.Errorf("no point lay in the domain of %v", op)
		}
	}
}

func TestSignsAndSingularitiesHold(t *testing.T) {
	numbers := []float64{-1000, -1, -0.5, 0, 0.5, 1, 1000}
	random := rand.New(rand.NewPCG(3, 4))
	for op := range Elementwise.Ops() {
		for range 300 {
			g, x := New(), make([]float64, op.Arity())
			y, reads := applied(g, op, func(i int, read *Value) *Value {
				x[i] = numbers[random.IntN(len(numbers))]
				size := g.Apply(Abs, read)
				return []*Value{anySign: read, notNegative: size, positive: g.Add(size, g.Const(0.5))}[random.IntN(3)]
			})
			got := valueAt(y, reads, x)
			if !y.Singular && (math.IsNaN(got) || math.IsInf(got, 0)) || y.sign == notNegative && got < 0 || y.sign == positive && got <= 0 {
				t.Fatalf("%v is %g at %v, against its sign %d and singular = %v", y, got, x, y.sign, y.Singular)
			}
		}
	}
}

func TestSineAndCosineAreWithinTheirLastBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for op, want := range map[Op]func(float64) float64{Sin: math.Sin, Cos: math.Cos} {
		for range 10000 {
			x := math.Ldexp(r.NormFloat64(), r.IntN(80)-30)
			if got := op.Eval(x); !(math.Abs(got-want(x)) <= 1e-15*min(1, max(math.Abs(x), math.Abs(got)))) {
				t.Fatalf("%v(%v) is %v, want %v", op, x, got, want(x))
			}
		}
	}
	if Sin.Eval(math.Pi) != 1.2246467991473532e-16 || !math.Signbit(Sin.Eval(math.Copysign(0, -1))) || !math.IsNaN(Cos.Eval(math.Inf(1))) {
		t.Error("wrong at π, −0 or ∞")
	}
}

func TestLogarithmsAreWithinTheirLastBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 10000 {
		x := []float64{math.Ldexp(r.Float64()+0.5, r.IntN(2000)-1000), 1 + math.Ldexp(r.Float64()-0.5, -r.IntN(50))}[i%2]
		if got, want := Log.Eval(x), math.Log(x); !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
			t.Fatalf("log(%v) is %v, want %v", x, got, want)
		}
	}
	if Log.Eval(1) != 0 || !math.IsInf(Log.Eval(0), -1) || !math.IsNaN(Log.Eval(-1)) || !math.IsInf(Log.Eval(math.Inf(1)), 1) {
		t.Error("wrong at 1, 0, −1 or ∞")
	}
}
