package emit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// exactExp avoids math.Exp near the top of its range, where on amd64 it overflows too soon.
func exactExp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

// exactLog avoids math.Log for denormal numbers, which on amd64 it takes for normal ones.
func exactLog(x float64) float64 {
	if 0 < x && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

var elementary = []struct {
	formula string
	exact   func(float64) float64
	floor   float64 // errors are relative to the result, or to this if it is larger
	slack   float64 // how many times the bound the error may be
	bounded bool    // by ±1, which are its exact limits
}{
	{"exp(x)", exactExp, 0, 1, false},
	{"tanh(x)", math.Tanh, 0, 1, true},
	{"sigmoid(x)", func(x float64) float64 { return 1 / (1 + exactExp(-x)) }, 0, 1, true},
	{"log(x)", exactLog, 0, 1, false},
	{"erf(x)", math.Erf, 0, 1, true},
	{"atan(x)", math.Atan, 0, 1, false},
	{"sin(x)", math.Sin, 1, 1, false},
	{"cos(x)", math.Cos, 1, 1, false},
	{"pow(x, 1.25)", func(x float64) float64 { return math.Pow(x, 1.25) }, 0, 10, false},
	{"relu(x)", func(x float64) float64 { return max(x, 0) }, 0, 0, false},
	{"min(x, -x)", func(x float64) float64 { return -math.Abs(x) }, 0, 0, false},
}

func TestAccuracyOfFunctions(t *testing.T) {
	const width = 16
	s := newSuite(t)
	for _, precision := range precisions {
		bound, smallest, round := 1e-14, 0x1p-1022, func(x float64) float64 { return x }
		if precision == desc.Float32 {
			bound, smallest, round = 1e-6, 0x1p-126, func(x float64) float64 { return float64(float32(x)) }
		}
		for _, f := range elementary {
			d := s.parse(f.formula, fmt.Sprintf("[[input]]\nname = \"x\"\nsize = %d\n[node.y]\nkind = \"formula\"\nvalue = %q\n", width, f.formula))
			d.Precision, d.Generate = precision, []desc.Product{desc.GenForward}
			s.add(d, nil)
			for _, xs := range sweeps(precision, width) {
				s.call("ForwardBatch", [][]float64{nil, make([]float64, len(xs)), xs}, func(arrays [][]float64) error {
					for i, got := range arrays[1] {
						x := arrays[2][i]
						want := f.exact(x)
						allowed := max(f.slack*bound*max(math.Abs(want), f.floor), 0)
						if math.Abs(want) < smallest {
							allowed = max(allowed, smallest)
						}
						if f.bounded && (math.Abs(got) > 1 || math.Abs(x) >= 100 && math.Abs(want) == 1 && got != want) {
							return fmt.Errorf("at %g it is %g, and does not saturate at ±1", x, got)
						}
						if got != round(want) && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got-want) <= allowed && !math.IsInf(want, 0)) {
							return fmt.Errorf("at %g it is %g, want %g", x, got, want)
						}
					}
					return nil
				})
			}
		}
	}
	s.run()
}

// sweeps are batches of arguments. They are apart because one that is beyond a recipe's range
// sends its whole batch to the portable code.
func sweeps(precision desc.Precision, width int) (all [][]float64) {
	reach, exponents := 750.0, 1074.0
	if precision == desc.Float32 {
		reach, exponents = 105, 149
	}
	random := rand.New(rand.NewPCG(1, 2))
	signed := func() float64 { return 2*random.Float64() - 1 }
	for _, draw := range []func() float64{
		func() float64 { return 2 * signed() },
		func() float64 { return 8 + signed()/4 }, // where a float32 tanh comes to 1
		func() float64 { return 24 * signed() },
		func() float64 { return reach * signed() },
		func() float64 { return 1e5 * signed() },
		func() float64 { return math.Exp2(16 * signed()) },
		func() float64 { return math.Copysign(math.Exp2(exponents*signed()), signed()) },
	} {
		xs := make([]float64, 500*width)
		for i := range xs {
			xs[i] = draw()
		}
		all = append(all, xs)
	}
	for _, x := range []float64{0, 1, 88.72, 87.3365, 709.78, 708.396, 100, 1e10, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN()} {
		for _, sign := range []float64{1, -1} {
			xs := make([]float64, width)
			xs[3] = sign * x
			all = append(all, xs)
		}
	}
	return all
}
