package vector

import "math"

// This file has the recipes of logarithms and powers.

// frexp writes a positive x as 2ⁿ·m, with m within a factor √2 of 1.
func (c *coder) frexp(x bundle) (n, m bundle) {
	const boost = 60 // lifts a denormal number
	smallest := c.number(pick(c.Facts, 0x1p-126, 0x1p-1022))
	normal := c.each(Mul, x, c.each(IfLess, x, smallest, c.number(1<<boost), c.number(1)))
	low := c.bitsOf(1 / math.Sqrt2)
	shifted := c.each(IntAdd, normal, c.integer(c.bitsOf(1)-low))
	m = c.each(IntAdd, c.each(And, shifted, c.integer(1<<c.fractionBits()-1)), c.integer(low))
	biased := c.each(Or, c.sized(ShiftRight, c.fractionBits(), shifted), c.number(pick[float64](c.Facts, 3<<22, 3<<51)))
	return c.each(Sub, biased, c.each(IfLess, x, smallest, c.number(c.rounder()+boost), c.number(c.rounder()))), m
}

// logSeries is that of log(m)/s in s², for s = (m − 1)/(m + 1).
func (f Facts) logSeries() []float64 {
	return series(pick(f, 5, 11), 2, func(i, _ float64) float64 { return 2 / (2*i + 1) })
}

// logOr is the logarithm of an x that is infinite, NaN or not positive, and y for any other.
func (c *coder) logOr(x, y bundle) bundle {
	zero := c.number(0)
	y = c.each(IfLess, x, c.number(math.Inf(1)), y, x)
	return c.each(IfLess, zero, x, y, c.each(IfEqual, x, zero, c.number(math.Inf(-1)), c.number(math.NaN())))
}

func (c *coder) log(x bundle) bundle {
	n, m := c.frexp(x)
	s := c.each(Div, c.each(Sub, m, c.number(1)), c.each(Add, m, c.number(1)))
	y := c.polynomial(c.each(Mul, s, s), c.logSeries()...)
	return c.logOr(x, c.each(MulAdd, n, c.number(math.Ln2), c.each(Mul, y, s)))
}

// twoSum is a + b and what rounding takes from that. The exponent of a must not be the smaller, unless a is 0.
func (c *coder) twoSum(a, b bundle) (sum, lost bundle) {
	sum = c.each(Add, a, b)
	return sum, c.each(Add, c.each(Sub, a, sum), b)
}

// longLog is the logarithm as a sum of two, with some seven more bits than one number has.
func (c *coder) longLog(x bundle) (high, low bundle) {
	n, m := c.frexp(x)
	above := c.each(Sub, m, c.number(1))
	s := c.each(Div, above, c.each(Add, m, c.number(1)))
	first, s2 := c.each(Add, s, s), c.each(Mul, s, s)
	left := c.each(NegMulAdd, s, above, c.each(Sub, above, first)) // by the division
	low = c.each(MulAdd, c.each(Mul, s, s2), c.polynomial(s2, c.logSeries()[1:]...), c.each(NegMulAdd, left, s, left))
	high, lost := c.twoSum(c.each(Mul, n, c.number(ln2High)), first)
	high, low = c.twoSum(high, c.each(MulAdd, n, c.number(math.Ln2-ln2High), c.each(Add, low, lost)))
	return c.logOr(x, high), low
}

// pow is exp(b·log|a|). The product needs the extra bits, as its whole part only goes into the exponent.
// The special cases are those of IEEE 754.
func (c *coder) pow(args []bundle) bundle {
	const beyondExp = 1000
	a, b, size, zero, one := args[0], args[1], c.abs(args[0]), c.number(0), c.number(1)
	high, low := c.longLog(size)
	t := c.each(Mul, b, high)
	correction := c.each(Sub, c.each(Mul, b, low), c.each(NegMulAdd, b, high, t))
	y := c.expOfSum(t, c.each(IfLess, c.abs(t), c.number(beyondExp), correction, zero))
	y = c.each(IfEqual, b, zero, one, c.each(IfEqual, size, one, one, y))

	half := c.each(Mul, b, c.number(0.5))
	ofWhole := c.each(IfEqual, c.round(half), half, y, c.signed(y, a))
	ofFraction := c.each(IfLess, a, zero, c.each(IfLess, size, c.number(math.Inf(1)), c.number(math.NaN()), y), y)
	return c.each(IfEqual, c.round(b), b, ofWhole, ofFraction)
}
