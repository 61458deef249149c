package vector

import (
	"math"
	"math/big"
)

// This file takes remainders: exact ones, and those of an angle. A fused multiply-add gives one without error
// while the quotient has few enough bits. Subroutines take longer quotients a digit at a time.

// maxExponent is that of the largest power of two.
func (f Facts) maxExponent() int { return pick(f, 127, 1023) }

// maxQuotient is the first whole number whose next one the precision lacks.
func (f Facts) maxQuotient() float64 { return math.Ldexp(2, f.fractionBits()) }

// remainder is a less a nearby multiple of b. It is exact, and smaller than b, if a/b is within maxQuotient.
func (c *coder) remainder(a, b bundle) bundle {
	return c.each(NegMulAdd, c.round(c.each(Div, a, b)), b, a)
}

func (c *coder) mod(args []bundle) bundle {
	a, b := c.abs(args[0]), c.abs(args[1])
	reach := c.each(Mul, b, c.number(c.maxQuotient()))
	r := c.remainder(c.callWhereLess(reach, a, longDivision, a, b), b)
	r = c.each(IfLess, r, c.number(0), c.each(Add, r, b), r)
	return c.signed(c.each(IfLess, a, b, a, r), args[0]) // b may be infinite
}

var longDivision = &subroutine{"longDivision", "takes multiples of y from x, until few are left.", func(c *coder, x, y bundle) bundle {
	digits, base := 1+ceilDiv(2*c.maxExponent()+c.fractionBits(), c.fractionBits()+1), c.maxQuotient()
	highest := c.iterate(digits, nil, y, func(divisor, _ bundle) bundle {
		next := c.each(Mul, divisor, c.number(base))
		return c.each(IfLess, next, c.number(math.Inf(1)), next, divisor)
	})
	return c.iterate(digits, nil, bundle{highest[0], x[0]}, func(state, _ bundle) bundle {
		divisor, rest := state[:1], state[1:]
		return bundle{c.each(Max, c.each(Mul, divisor, c.number(1/base)), y)[0], c.remainder(rest, divisor)[0]}
	})[1:]
}}

// maxAngle is the largest for which three parts of π leave all digits of a sine.
func (f Facts) maxAngle() float64 { return pick(f, 0x1p17, 0x1p40) }

// moderate is an angle with the same sine and cosine as x, and within maxAngle.
func (c *coder) moderate(x bundle) bundle {
	return c.callWhereLess(c.number(c.maxAngle()), c.abs(x), dropTurns, x, x)
}

// nearest rounds a·b, which must be well below the rounder, to a whole number.
func (c *coder) nearest(a, b bundle) bundle {
	return c.each(Sub, c.each(MulAdd, a, b, c.number(c.rounder())), c.number(c.rounder()))
}

// digitBits is the size of a digit of an angle. The bits to spare keep its product with a low part accurate.
func (f Facts) digitBits() int { return f.fractionBits() - 7 }

// dropTurns is the method of Payne and Hanek. Each digit of x is multiplied by the fraction of a turn that its place
// is worth. That fraction has a high part, whose products add up exactly, and a low one.
var dropTurns = &subroutine{"dropTurns", "takes whole turns from an angle x that is huge.", func(c *coder, x, _ bundle) bundle {
	var places [][]float64
	for exponent := c.maxExponent() / c.digitBits() * c.digitBits(); exponent >= 0; exponent -= c.digitBits() {
		high, low := fractionOfTurns(exponent, c.fractionBits()-1)
		places = append(places, []float64{math.Ldexp(1, exponent), math.Ldexp(1, -exponent), high, low})
	}
	zero := c.number(0)[0]
	sums := c.iterate(len(places), places, bundle{x[0], zero, zero}, func(state, place bundle) bundle {
		rest, high, low := state[:1], state[1:2], state[2:]
		digit := c.nearest(rest, place[1:2])
		fraction := c.each(NegMulAdd, digit, place[2:3], c.nearest(digit, place[2:3]))
		return bundle{c.each(NegMulAdd, digit, place[:1], rest)[0], c.each(Sub, high, fraction)[0], c.each(MulAdd, digit, place[3:], low)[0]}
	})
	turns := c.each(Add, c.each(Sub, sums[1:2], c.nearest(sums[1:2], c.number(1))), sums[2:])
	return c.each(IfLess, c.number(c.maxAngle()), c.abs(x), c.each(MulAdd, turns, c.number(2*math.Pi), sums[:1]), x)
}}

// fractionOfTurns is 2^exponent/2π less its whole part: the first so many bits after the point, and the rest.
func fractionOfTurns(exponent, bits int) (high, low float64) {
	const precision = 1280 // in bits after the point, well beyond the largest exponent
	shifted := func(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }
	arccot := func(times, x int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Mul(shifted(precision), big.NewInt(times*x))
		for n := int64(1); power.Sign() != 0; n += 2 {
			power.Quo(power, big.NewInt(-x*x))
			sum.Sub(sum, new(big.Int).Quo(power, big.NewInt(n)))
		}
		return sum
	}
	turn := new(big.Int).Sub(arccot(32, 5), arccot(8, 239)) // Machin's formula
	fraction := new(big.Int).Mod(new(big.Int).Quo(shifted(2*precision+exponent), turn), shifted(precision))
	first, rest := new(big.Int).QuoRem(fraction, shifted(precision-bits), new(big.Int))
	low, _ = new(big.Rat).SetFrac(rest, shifted(precision)).Float64()
	return math.Ldexp(float64(first.Int64()), -bits), low
}
