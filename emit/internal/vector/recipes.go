package vector

import (
	"math"

	"github.com/nngen-go/nngen/ir/graph"
)

// recipes spell the primitives that are not one operation. Their constants come from exact
// arithmetic only, so that every machine prints the same.
var recipes map[graph.Op]func(*evaluator, []bundle) bundle

func init() {
	unary := func(f func(*evaluator, bundle) bundle) func(*evaluator, []bundle) bundle {
		return func(e *evaluator, args []bundle) bundle { return f(e, args[0]) }
	}
	recipes = map[graph.Op]func(*evaluator, []bundle) bundle{
		graph.Round: unary((*evaluator).round),
		graph.Neg:   unary((*evaluator).neg), graph.Abs: unary((*evaluator).abs),
		graph.Exp: unary((*evaluator).exp), graph.Log: unary((*evaluator).log), graph.Pow: (*evaluator).pow,
		graph.Tanh: unary((*evaluator).tanh), graph.Sigmoid: unary((*evaluator).sigmoid), graph.Erf: unary((*evaluator).erf),
		graph.Sin: unary((*evaluator).sin), graph.Cos: unary((*evaluator).cos), graph.Atan: unary((*evaluator).atan),
	}
}

func (f Facts) signBit() uint64 { return 1 << (8*f.ElementBytes - 1) }

func (e *evaluator) neg(x bundle) bundle { return e.each(Xor, x, e.integer(e.signBit())) }

func (e *evaluator) abs(x bundle) bundle { return e.each(And, x, e.integer(e.signBit()-1)) }

// signed is a magnitude with the sign of x.
func (e *evaluator) signed(magnitude, x bundle) bundle {
	return e.each(Xor, magnitude, e.each(And, x, e.integer(e.signBit())))
}

// round adds a number so large that no fraction is left. From that number on there are none.
func (e *evaluator) round(x bundle) bundle {
	size, large := e.abs(x), e.number(math.Ldexp(1, e.fractionBits()))
	return e.each(IfLess, size, large, e.signed(e.each(Sub, e.each(Add, size, large), large), x), x)
}

func (e *evaluator) clamp(x bundle, limit float64) bundle {
	return e.each(Min, e.number(limit), e.each(Max, e.number(-limit), x))
}

// polynomial has its constant term first. A last coefficient of 1 saves a multiplication.
func (e *evaluator) polynomial(x bundle, coefficients ...float64) bundle {
	last := len(coefficients) - 1
	p := e.number(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		if i == last-1 && coefficients[last] == 1 {
			p = e.each(Add, x, e.number(coefficients[i]))
		} else {
			p = e.each(MulAdd, p, x, e.number(coefficients[i]))
		}
	}
	return p
}

// series lists n coefficients, each made from the one before.
func series(n int, first float64, next func(i, before float64) float64) []float64 {
	coefficients := []float64{first}
	for i := 1; i < n; i++ {
		coefficients = append(coefficients, next(float64(i), coefficients[i-1]))
	}
	return coefficients
}

// rounder is a number so large that adding it rounds to a whole number, and leaves that plus the
// exponent's bias in the last bits.
func (f Facts) rounder() float64 { return pick[float64](f, 3<<22+127, 3<<51+1023) }

// split writes x as n·period + r, for a period given as a sum of ever smaller parts.
// biased is n + rounder.
func (e *evaluator) split(x bundle, inverse float64, period ...float64) (biased, n, r bundle) {
	biased = e.each(MulAdd, x, e.number(inverse), e.number(e.rounder()))
	n, r = e.each(Sub, biased, e.number(e.rounder())), x
	for _, part := range period {
		r = e.each(NegMulAdd, n, e.number(part), r)
	}
	return biased, n, r
}

// twoTo is 2ⁿ.
func (e *evaluator) twoTo(biased bundle) bundle { return e.sized(ShiftLeft, e.fractionBits(), biased) }

const ln2High = 0x1.62e4p-1

// exp is 2ⁿ·exp(r). It gives zero in place of a denormal number, which would slow all that follows.
func (e *evaluator) exp(x bundle) bundle {
	low, zero := e.number(pick(e.Facts, -87.3366, -708.3965)), e.number(0)
	parts := func(belowLow bundle) (biased, n, y bundle) {
		within := e.each(IfLess, x, low, belowLow, e.each(Min, e.number(pick(e.Facts, 89.0, 710.0)), x))
		biased, n, r := e.split(within, math.Log2E, ln2High, math.Ln2-ln2High)
		return biased, n, e.polynomial(r, series(pick(e.Facts, 7, 13), 1, func(i, c float64) float64 { return c / i })...)
	}
	if e.has(Scale) {
		_, n, y := parts(zero)
		return e.each(IfLess, x, low, zero, e.each(Scale, y, n))
	}
	// Below low, n becomes the one whose 2ⁿ has no bits set. The highest 2ⁿ overflows before the result does,
	// so its last doubling comes afterwards.
	biased, _, y := parts(e.number(pick(e.Facts, -88.0, -709.0)))
	finite := e.each(Min, e.number(e.rounder()+pick(e.Facts, 127.0, 1023.0)), biased)
	y = e.each(Mul, y, e.twoTo(finite))
	return e.each(MulAdd, y, e.each(Sub, biased, finite), y)
}

// sigmoid is 1/(1 + 2ⁿ·exp(r)), where exp(r) is Padé's (q + r·p)/(q − r·p), so one division does both.
// At the lower bound 2ⁿ is infinite, and so the result is zero.
func (e *evaluator) sigmoid(x bundle) bundle {
	x = e.each(Min, e.number(50), e.each(Max, e.number(pick(e.Facts, -88.6, -709.7)), x))
	biased, _, minusR := e.split(x, -math.Log2E, -ln2High, ln2High-math.Ln2)
	r2 := e.each(Mul, minusR, minusR)
	p := e.polynomial(r2, pick(e.Facts, []float64{1. / 2, 1. / 120}, []float64{1. / 2, 1. / 66, 1. / 15840})...)
	q := e.polynomial(r2, pick(e.Facts, []float64{1, 1. / 10}, []float64{1, 5. / 44, 1. / 792, 1. / 665280})...)
	above, below := e.each(NegMulAdd, minusR, p, q), e.each(MulAdd, minusR, p, q)
	return e.each(Div, below, e.each(MulAdd, e.twoTo(biased), above, below))
}

func (e *evaluator) tanh(x bundle) bundle {
	if e.single() {
		x = e.clamp(x, tanhReach32)
		x2 := e.each(Mul, x, x)
		return e.each(Div, e.each(Mul, x, e.polynomial(x2, tanhP32...)), e.polynomial(x2, tanhQ32...))
	}
	// Add the angles n·ln(2)/2 and r, whose tanh are (2ⁿ − 1)/(2ⁿ + 1) and Padé's p/q.
	// Nothing cancels near zero, and the limits are exact.
	biased, _, r := e.split(e.clamp(x, 20), 2*math.Log2E, math.Ln2/2)
	r2 := e.each(Mul, r, r)
	p, q := e.each(Mul, r, e.polynomial(r2, 10395, 1260, 21)), e.polynomial(r2, 10395, 4725, 210, 1)
	power := e.twoTo(biased)
	below, above := e.each(Sub, power, e.number(1)), e.each(Add, power, e.number(1))
	return e.each(Div, e.each(MulAdd, below, q, e.each(Mul, above, p)), e.each(MulAdd, above, q, e.each(Mul, below, p)))
}

// erf is tanh(x·p(x²)/q(x²)), with p and q fitted to the relative error of the result.
func (e *evaluator) erf(x bundle) bundle {
	x = e.clamp(x, pick(e.Facts, 4.5, 6.25))
	x2 := e.each(Mul, x, x)
	p := e.polynomial(x2, pick(e.Facts, erfP32, erfP64)...)
	q := e.polynomial(x2, pick(e.Facts, erfQ32, erfQ64)...)
	return e.tanh(e.each(Mul, x, e.each(Div, p, q)))
}

// log writes x as 2ⁿ·m with m near 1, and takes log m as 2·atanh((m − 1)/(m + 1)).
func (e *evaluator) log(x bundle) bundle {
	const boost = 60 // lifts a denormal number
	zero, one, smallest := e.number(0), e.number(1), e.number(pick(e.Facts, 0x1p-126, 0x1p-1022))
	normal := e.each(Mul, x, e.each(IfLess, x, smallest, e.number(1<<boost), one))
	low := e.bitsOf(1 / math.Sqrt2)
	shifted := e.each(IntAdd, normal, e.integer(e.bitsOf(1)-low))
	m := e.each(IntAdd, e.each(And, shifted, e.integer(1<<e.fractionBits()-1)), e.integer(low))
	biased := e.each(Or, e.sized(ShiftRight, e.fractionBits(), shifted), e.number(pick[float64](e.Facts, 3<<22, 3<<51)))
	n := e.each(Sub, biased, e.each(IfLess, x, smallest, e.number(e.rounder()+boost), e.number(e.rounder())))
	s := e.each(Div, e.each(Sub, m, one), e.each(Add, m, one))
	y := e.polynomial(e.each(Mul, s, s), series(pick(e.Facts, 5, 11), 2, func(i, _ float64) float64 { return 2 / (2*i + 1) })...)
	y = e.each(MulAdd, n, e.number(math.Ln2), e.each(Mul, y, s))
	y = e.each(IfLess, x, e.number(math.Inf(1)), y, x)
	return e.each(IfLess, zero, x, y, e.each(IfEqual, x, zero, e.number(math.Inf(-1)), e.number(math.NaN())))
}

// pow is exp(b·log a), where that is defined and the product is small enough to keep its digits.
func (e *evaluator) pow(args []bundle) bundle {
	t := e.each(Mul, args[1], e.log(args[0]))
	e.giveUp(e.each(IfEqual, t, e.number(math.Inf(-1)), e.number(0), t), pick(e.Facts, 16.0, 64.0))
	return e.exp(t)
}

func (e *evaluator) sin(x bundle) bundle { return e.wave(x, 0) }

func (e *evaluator) cos(x bundle) bundle { return e.wave(x, 1) }

// wave is the sine of x plus some quarter turns. The last two bits of x's own tell function and sign.
func (e *evaluator) wave(x bundle, quarters uint64) bundle {
	const (
		high32, middle32 = 0x1.921fb6p0, -0x1.777a5cp-25
		high64, middle64 = 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54
	)
	e.giveUp(x, pick(e.Facts, 0x1p17, 0x1p40))
	biased, _, r := e.split(x, 2/math.Pi, pick(e.Facts,
		[]float64{high32, middle32, math.Pi/2 - high32 - middle32},
		[]float64{high64, middle64, math.Pi/2 - high64 - middle64})...)
	turn := e.each(IntAdd, biased, e.integer(quarters+1)) // the bias is one short of a multiple of four
	r2, terms := e.each(Mul, r, r), pick(e.Facts, 5, 9)
	sine := e.each(Mul, r, e.polynomial(r2, series(terms, 1, func(i, c float64) float64 { return -c / (2 * i) / (2*i + 1) })...))
	cosine := e.polynomial(r2, series(terms, 1, func(i, c float64) float64 { return -c / (2 * i) / (2*i - 1) })...)
	y := e.each(IfEqual, turn, e.each(Or, turn, e.integer(1)), cosine, sine)
	return e.signed(y, e.sized(ShiftLeft, 8*e.ElementBytes-2, turn))
}

// atan measures |x| from the nearest of the angles 0, π/4 and π/2.
func (e *evaluator) atan(x bundle) bundle {
	a, one := e.abs(x), e.number(1)
	choose := func(low, middle, high bundle) bundle {
		return e.each(IfLess, e.number(math.Sqrt2+1), a, high, e.each(IfLess, e.number(math.Sqrt2-1), a, middle, low))
	}
	t := e.each(Div, choose(a, e.each(Sub, a, one), e.number(-1)), choose(one, e.each(Add, a, one), a))
	y := e.polynomial(e.each(Mul, t, t), series(pick(e.Facts, 9, 20), 1, func(i, c float64) float64 { return math.Copysign(1/(2*i+1), -c) })...)
	return e.signed(e.each(MulAdd, y, t, choose(e.number(0), e.number(math.Pi/4), e.number(math.Pi/2))), x)
}
