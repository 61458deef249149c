package emit_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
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

// exactPow avoids math.Pow's many roundings for large exponents, by taking the whole part in more digits.
func exactPow(a, b float64) float64 {
	whole, fraction := math.Modf(b)
	if size := b * exactLog(math.Abs(a)); !(math.Abs(size) < 800) || a < 0 && fraction != 0 {
		return math.Pow(a, b)
	}
	mantissa, exponent := math.Frexp(math.Abs(a))
	scaled := float64(exponent) * fraction
	shift, rest := math.Modf(scaled)
	power := big.NewFloat(math.Pow(mantissa, fraction) * math.Exp2(rest+math.FMA(float64(exponent), fraction, -scaled))).SetPrec(200)
	base := big.NewFloat(a).SetPrec(200)
	if whole < 0 {
		base.Quo(big.NewFloat(1), base)
	}
	for n := math.Abs(whole); n > 0; n = math.Floor(n / 2) {
		if math.Mod(n, 2) == 1 {
			power.Mul(power, base)
		}
		base.Mul(base, base)
	}
	y, _ := power.SetMantExp(power, int(shift)).Float64()
	return y
}

type elementaryFunction struct {
	formula string
	exact   func(float64) float64
	floor   float64 // errors are relative to the result, or to this if it is larger
	slack   float64 // how many times the bound the error may be
	bounded bool    // by ±1, which are its exact limits
}

var elementary = withOtherPrimitives([]elementaryFunction{
	{"exp(x)", exactExp, 0, 1, false},
	{"tanh(x)", math.Tanh, 0, 1, true},
	{"sigmoid(x)", func(x float64) float64 { return 1 / (1 + exactExp(-x)) }, 0, 1, true},
	{"log(x)", exactLog, 0, 1, false},
	{"erf(x)", math.Erf, 0, 1, true},
	{"sin(x)", math.Sin, 1, 1, false},
	{"cos(x)", math.Cos, 1, 1, false},
	{"pow(x, 1.25)", func(x float64) float64 { return exactPow(x, 1.25) }, 0, 10, false},
	{"relu(x)", func(x float64) float64 { return max(x, 0) }, 0, 0, false},
	{"min(x, -x)", func(x float64) float64 { return -math.Abs(x) }, 0, 0, false},
})

// withOtherPrimitives adds each costly primitive of one argument that has no row, with its own evaluation as exact.
func withOtherPrimitives(rows []elementaryFunction) []elementaryFunction {
	for op := range graph.Elementwise.Ops() {
		formula := op.String() + "(x)"
		isListed := slices.ContainsFunc(rows, func(f elementaryFunction) bool { return f.formula == formula })
		if op.Arity() == 1 && kernel.IsCostly(op) && !isListed {
			rows = append(rows, elementaryFunction{formula, func(x float64) float64 { return op.Eval(x) }, 0, 1, false})
		}
	}
	return rows
}

func TestAccuracyOfFunctions(t *testing.T) {
	const width = 16
	s := newSuite(t)
	for _, precision := range precisions {
		bound, smallest := 1e-14, 0x1p-1022
		if precision == desc.Float32 {
			bound, smallest = 1e-6, 0x1p-126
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
						if got != rounded(want, precision) && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got-want) <= allowed && !math.IsInf(want, 0)) {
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

// sweeps are batches of arguments, of each size and then the special ones.
func sweeps(precision desc.Precision, width int) (all [][]float64) {
	reach, exponents := 750.0, 1074.0
	if precision == desc.Float32 {
		reach, exponents = 105, 149
	}
	random := rand.New(rand.NewPCG(1, 2))
	signed := func() float64 { return 2*random.Float64() - 1 }
	for _, draw := range []func() float64{
		func() float64 { return 2 * signed() },
		func() float64 { return 8 + signed()/4 },   // where a float32 tanh comes to 1
		func() float64 { return 3.6 + signed()/8 }, // and erf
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

// rounded is x in a precision.
func rounded(x float64, precision desc.Precision) float64 {
	if precision == desc.Float32 {
		return float64(float32(x))
	}
	return x
}

// pairs holds a formula of a and b to a function, on rows of so many a and then as many b.
func (s *suite) pairs(formula string, precision desc.Precision, width int, all [][2]float64, isRight func(a, b, got float64) bool) {
	d := s.parse(formula, fmt.Sprintf(`generate = ["forward"]
		input = [{ name = "a", size = %d }, { name = "b", size = %[1]d }]
		node.y = { kind = "formula", value = %q }`, width, formula))
	d.Precision = precision
	s.add(d, nil)
	all = all[:len(all)/width*width]
	xs := make([]float64, 2*len(all))
	for i, pair := range all {
		xs[i/width*width+i], xs[i/width*width+i+width] = rounded(pair[0], precision), rounded(pair[1], precision)
	}
	check := func(arrays [][]float64) error {
		for i, got := range arrays[1] {
			if a, b := xs[i/width*width+i], xs[i/width*width+i+width]; !isRight(a, b, got) {
				return fmt.Errorf("at %g and %g it is %g", a, b, got)
			}
		}
		return nil
	}
	s.call("ForwardBatch", [][]float64{nil, make([]float64, len(all)), xs}, check)
	s.call("Forward", [][]float64{nil, make([]float64, width), xs[:2*width]}, check)
}

func isSame(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func TestRemaindersAndPowersOverTheirWholeRange(t *testing.T) {
	s := newSuite(t)
	for i, precision := range precisions {
		bound, smallest, exponents := []float64{1e-6, 1e-13}[i], []float64{0x1p-126, 0x1p-1022}[i], []float64{149, 1074}[i]
		random := rand.New(rand.NewPCG(3, 4))
		signed := func() float64 { return 2*random.Float64() - 1 }
		anySize := func(exponents float64) float64 { return math.Copysign(math.Exp2(exponents*signed()), signed()) }
		var special, divisions, powers [][2]float64
		values := []float64{0, 0.5, 1, 2, 3, 10, 100, 1e30, math.Inf(1), math.NaN()}
		for _, a := range values {
			for _, b := range values {
				special = append(special, [2]float64{a, b}, [2]float64{-a, b}, [2]float64{a, -b}, [2]float64{-a, -b})
			}
		}
		for range 2000 {
			b := rounded(anySize(8), precision)
			divisions = append(divisions, [2]float64{anySize(exponents), anySize(exponents)}, [2]float64{anySize(60), b}, [2]float64{b * math.Round(anySize(30)), b})
			a := math.Abs(anySize([]float64{0.6, 8, exponents}[random.IntN(3)]))
			b = min(max(exponents*signed()/math.Log2(a), -300), 300)
			powers = append(powers, [2]float64{a, b}, [2]float64{-a, math.Round(b)}, [2]float64{2, math.Round(100 * signed())})
		}
		s.pairs("fmod(a, b)", precision, 5+14*i, append(divisions, special...), func(a, b, got float64) bool {
			want := math.Mod(a, b)
			// What is a denormal number away from a multiple of b may count as one.
			return isSame(got, want) || got == 0 && min(math.Abs(want), math.Abs(b)-math.Abs(want)) < smallest
		})
		s.pairs("pow(a, b)", precision, 19-14*i, append(powers, special...), func(a, b, got float64) bool {
			want := exactPow(a, b)
			if a == 2 && b == math.Round(b) || math.IsInf(want, 0) {
				return isSame(got, rounded(want, precision))
			}
			return isSame(got, rounded(want, precision)) || math.Abs(got-want) <= max(bound*math.Abs(want), smallest) && math.Signbit(got) == math.Signbit(want)
		})
	}
	s.run()
}
