package vector

import (
	"math"

	"github.com/nngen-go/nngen/ir/graph"
)

// plain are the primitives that are one operation.
var plain = map[graph.Op]Op{
	graph.Add: Add, graph.Sub: Sub, graph.Mul: Mul, graph.Div: Div, graph.Sqrt: Sqrt,
	graph.IfLess: IfLess, graph.IfEqual: IfEqual, graph.Min: Min, graph.Max: Max,
	graph.Round: Round, graph.IntAdd: IntAdd, graph.Float: Float,
}

// recipes lower the others. Their constants come from exact arithmetic only,
// so that every machine prints the same.
var recipes = map[graph.Op]func(*coder, []bundle) bundle{
	graph.Neg: unary((*coder).neg), graph.Abs: unary((*coder).abs), graph.Mod: (*coder).mod,
	graph.Exp: unary((*coder).exp), graph.Log: unary((*coder).log), graph.Pow: (*coder).pow,
	graph.Tanh: unary((*coder).tanh), graph.Sigmoid: unary((*coder).sigmoid), graph.Erf: unary((*coder).erf),
	graph.Sin: unary((*coder).sin), graph.Cos: unary((*coder).cos), graph.Atan: unary((*coder).atan),
	graph.IntProduct: (*coder).intProduct, graph.Skew: unary((*coder).skew),
}

func unary(f func(*coder, bundle) bundle) func(*coder, []bundle) bundle {
	return func(c *coder, args []bundle) bundle { return f(c, args[0]) }
}

func (f Facts) signBit() uint64 { return 1 << (8*f.ElementBytes - 1) }

func (c *coder) neg(x bundle) bundle { return c.each(Xor, x, c.integer(c.signBit())) }

func (c *coder) abs(x bundle) bundle { return c.each(And, x, c.integer(c.signBit()-1)) }

// signed is a magnitude with the sign of x.
func (c *coder) signed(magnitude, x bundle) bundle {
	return c.each(Xor, magnitude, c.each(And, x, c.integer(c.signBit())))
}

func (c *coder) round(x bundle) bundle { return c.each(Round, x) }

func (c *coder) clamp(x bundle, limit float64) bundle {
	return c.each(Min, c.number(limit), c.each(Max, c.number(-limit), x))
}

// polynomial has its constant term first. A last coefficient of 1 saves a multiplication.
func (c *coder) polynomial(x bundle, coefficients ...float64) bundle {
	last := len(coefficients) - 1
	p := c.number(coefficients[last])
	for i := last - 1; i >= 0; i-- {
		if i == last-1 && coefficients[last] == 1 {
			p = c.each(Add, x, c.number(coefficients[i]))
		} else {
			p = c.each(MulAdd, p, x, c.number(coefficients[i]))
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
func (c *coder) split(x bundle, inverse float64, period ...float64) (biased, n, r bundle) {
	biased = c.each(MulAdd, x, c.number(inverse), c.number(c.rounder()))
	n, r = c.each(Sub, biased, c.number(c.rounder())), x
	for _, part := range period {
		r = c.each(NegMulAdd, n, c.number(part), r)
	}
	return biased, n, r
}

// twoTo is 2ⁿ.
func (c *coder) twoTo(biased bundle) bundle { return c.sized(ShiftLeft, c.fractionBits(), biased) }

const ln2High = 0x1.62e4p-1

func (c *coder) exp(x bundle) bundle { return c.expOfSum(x, nil) }

// expOfSum is 2ⁿ·exp(r), for x plus a tiny correction if there is one. It gives zero in place of a denormal
// number, which would slow all that follows.
func (c *coder) expOfSum(x, correction bundle) bundle {
	low, zero := c.number(pick(c.Facts, -87.3366, -708.3965)), c.number(0)
	parts := func(belowLow bundle) (biased, n, y bundle) {
		within := c.each(IfLess, x, low, belowLow, c.each(Min, c.number(pick(c.Facts, 89.0, 710.0)), x))
		biased, n, r := c.split(within, math.Log2E, ln2High, math.Ln2-ln2High)
		if correction != nil {
			r = c.each(Add, r, correction)
		}
		return biased, n, c.polynomial(r, series(pick(c.Facts, 7, 13), 1, func(i, before float64) float64 { return before / i })...)
	}
	if c.has(Scale) {
		_, n, y := parts(zero)
		return c.each(IfLess, x, low, zero, c.each(Scale, y, n))
	}
	// Below low, n becomes the one whose 2ⁿ has no bits set. The highest 2ⁿ overflows before the result does,
	// so its last doubling comes afterwards.
	biased, _, y := parts(c.number(pick(c.Facts, -88.0, -709.0)))
	finite := c.each(Min, c.number(c.rounder()+pick(c.Facts, 127.0, 1023.0)), biased)
	y = c.each(Mul, y, c.twoTo(finite))
	return c.each(MulAdd, y, c.each(Sub, biased, finite), y)
}

// sigmoid is 1/(1 + 2ⁿ·exp(r)), where exp(r) is Padé's (q + r·p)/(q − r·p), so one division does both.
// At the lower bound 2ⁿ is infinite, and so the result is zero.
func (c *coder) sigmoid(x bundle) bundle {
	x = c.each(Min, c.number(50), c.each(Max, c.number(pick(c.Facts, -88.6, -709.7)), x))
	biased, _, minusR := c.split(x, -math.Log2E, -ln2High, ln2High-math.Ln2)
	r2 := c.each(Mul, minusR, minusR)
	p := c.polynomial(r2, pick(c.Facts, []float64{1. / 2, 1. / 120}, []float64{1. / 2, 1. / 66, 1. / 15840})...)
	q := c.polynomial(r2, pick(c.Facts, []float64{1, 1. / 10}, []float64{1, 5. / 44, 1. / 792, 1. / 665280})...)
	above, below := c.each(NegMulAdd, minusR, p, q), c.each(MulAdd, minusR, p, q)
	return c.each(Div, below, c.each(MulAdd, c.twoTo(biased), above, below))
}

func (c *coder) ratio(f oddRatio, x bundle) bundle {
	x = c.clamp(x, f.reach)
	x2 := c.each(Mul, x, x)
	return c.each(Div, c.each(Mul, x, c.polynomial(x2, f.p...)), c.polynomial(x2, f.q...))
}

func (c *coder) tanh(x bundle) bundle {
	if c.single() {
		return c.ratio(tanh32, x)
	}
	// Add the angles n·ln(2)/2 and r, whose tanh are (2ⁿ − 1)/(2ⁿ + 1) and Padé's p/q.
	// Nothing cancels near zero, and the limits are exact.
	biased, _, r := c.split(c.clamp(x, 20), 2*math.Log2E, math.Ln2/2)
	r2 := c.each(Mul, r, r)
	p, q := c.each(Mul, r, c.polynomial(r2, 10395, 1260, 21)), c.polynomial(r2, 10395, 4725, 210, 1)
	power := c.twoTo(biased)
	below, above := c.each(Sub, power, c.number(1)), c.each(Add, power, c.number(1))
	return c.each(Div, c.each(MulAdd, below, q, c.each(Mul, above, p)), c.each(MulAdd, above, q, c.each(Mul, below, p)))
}

func (c *coder) erf(x bundle) bundle {
	if c.single() {
		return c.ratio(erf32, x)
	}
	x = c.clamp(x, 6.25)
	x2 := c.each(Mul, x, x)
	return c.tanh(c.each(Mul, x, c.each(Div, c.polynomial(x2, erfP64...), c.polynomial(x2, erfQ64...))))
}

func (c *coder) sin(x bundle) bundle { return c.wave(x, 0) }

func (c *coder) cos(x bundle) bundle { return c.wave(x, 1) }

// wave is the sine of x plus some quarter turns. The last two bits of x's own tell function and sign.
func (c *coder) wave(x bundle, quarters uint64) bundle {
	const (
		high32, middle32 = 0x1.921fb6p0, -0x1.777a5cp-25
		high64, middle64 = 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54
	)
	biased, _, r := c.split(c.moderate(x), 2/math.Pi, pick(c.Facts,
		[]float64{high32, middle32, math.Pi/2 - high32 - middle32},
		[]float64{high64, middle64, math.Pi/2 - high64 - middle64})...)
	turn := c.each(IntAdd, biased, c.integer(quarters+1)) // the bias is one short of a multiple of four
	r2, terms := c.each(Mul, r, r), pick(c.Facts, 5, 9)
	sine := c.each(Mul, r, c.polynomial(r2, series(terms, 1, func(i, before float64) float64 { return -before / (2 * i) / (2*i + 1) })...))
	cosine := c.polynomial(r2, series(terms, 1, func(i, before float64) float64 { return -before / (2 * i) / (2*i - 1) })...)
	y := c.each(IfEqual, turn, c.each(Or, turn, c.integer(1)), cosine, sine)
	return c.signed(y, c.sized(ShiftLeft, 8*c.ElementBytes-2, turn))
}

// atan measures |x| from the nearest of the angles 0, π/4 and π/2.
func (c *coder) atan(x bundle) bundle {
	a, one := c.abs(x), c.number(1)
	choose := func(low, middle, high bundle) bundle {
		return c.each(IfLess, c.number(math.Sqrt2+1), a, high, c.each(IfLess, c.number(math.Sqrt2-1), a, middle, low))
	}
	t := c.each(Div, choose(a, c.each(Sub, a, one), c.number(-1)), choose(one, c.each(Add, a, one), a))
	y := c.polynomial(c.each(Mul, t, t), series(pick(c.Facts, 9, 20), 1, func(i, before float64) float64 { return math.Copysign(1/(2*i+1), -before) })...)
	return c.signed(c.each(MulAdd, y, t, choose(c.number(0), c.number(math.Pi/4), c.number(math.Pi/2))), x)
}
