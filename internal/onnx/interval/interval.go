// Package interval bounds the results of arithmetic from the bounds of its operands.
package interval

import (
	"math"
	"strconv"
)

// Interval is the numbers from Low to High. Either may be infinite.
type Interval struct{ Low, High float64 }

// The intervals of all numbers, and of those that are not negative.
var (
	All         = Interval{math.Inf(-1), math.Inf(1)}
	NonNegative = Interval{0, math.Inf(1)}
)

// Of is the interval from low to high.
func Of(low, high float64) Interval { return Interval{low, high} }

// Point holds only x.
func Point(x float64) Interval { return Interval{x, x} }

// Around is the interval from −radius to radius.
func Around(radius float64) Interval { return Interval{-radius, radius} }

func (a Interval) String() string {
	return strconv.FormatFloat(a.Low, 'f', -1, 64) + ".." + strconv.FormatFloat(a.High, 'f', -1, 64)
}

// Magnitude is the largest absolute value.
func (a Interval) Magnitude() float64 { return max(-a.Low, a.High) }

// Holds reports whether all of b lies in a.
func (a Interval) Holds(b Interval) bool { return a.Low <= b.Low && b.High <= a.High }

// Hull is the least interval that holds both.
func (a Interval) Hull(b Interval) Interval { return Interval{min(a.Low, b.Low), max(a.High, b.High)} }

// Clip moves each number to the nearest in b. If the two meet, that leaves what they have in common.
func (a Interval) Clip(b Interval) Interval { return a.Max(Point(b.Low)).Min(Point(b.High)) }

// Min bounds min(a, b).
func (a Interval) Min(b Interval) Interval { return Interval{min(a.Low, b.Low), min(a.High, b.High)} }

// Max bounds max(a, b).
func (a Interval) Max(b Interval) Interval { return Interval{max(a.Low, b.Low), max(a.High, b.High)} }

// Neg bounds −a.
func (a Interval) Neg() Interval { return Interval{0 - a.High, 0 - a.Low} }

// Abs bounds |a|.
func (a Interval) Abs() Interval { return Interval{max(0, a.Low, -a.High), a.Magnitude()} }

// Add bounds a + b.
func (a Interval) Add(b Interval) Interval { return orAll(a.Low+b.Low, a.High+b.High) }

// Mul bounds a · b.
func (a Interval) Mul(b Interval) Interval {
	times := func(x, y float64) Interval {
		if x == 0 || y == 0 {
			return Point(0) // also beside an infinite bound, which no number reaches
		}
		return Point(x * y)
	}
	return times(a.Low, b.Low).Hull(times(a.Low, b.High)).Hull(times(a.High, b.Low)).Hull(times(a.High, b.High))
}

// Div bounds a / b.
func (a Interval) Div(b Interval) Interval {
	switch {
	case b.Low >= 0:
		return a.Mul(Interval{1 / math.Abs(b.High), 1 / math.Abs(b.Low)})
	case b.High <= 0:
		return a.Neg().Div(b.Neg())
	}
	return All
}

// Mod bounds the remainder that has the sign of the divisor b.
func (a Interval) Mod(b Interval) Interval { return b.Hull(Point(0)) }

// Fmod bounds the remainder that has the sign of a.
func (a Interval) Fmod(b Interval) Interval { return a.Hull(Point(0)).Clip(Around(b.Magnitude())) }

// Sum bounds the sums of up to count numbers.
func (a Interval) Sum(count int) Interval { return a.Mul(Interval{1, float64(count)}) }

// Product bounds the products of up to count numbers.
func (a Interval) Product(count float64) Interval {
	most := math.Pow(max(a.Magnitude(), 1), count)
	if a.Low >= 0 {
		return Interval{0, most}
	}
	return Around(most)
}

// Whole bounds a after any rounding to whole numbers.
func (a Interval) Whole() Interval { return Interval{math.Floor(a.Low), math.Ceil(a.High)} }

// Bits is the number of bits that whole numbers in a need, besides a sign.
func (a Interval) Bits() int {
	_, exponent := math.Frexp(min(max(-a.Low-1, a.High, 0), 0x1p63))
	return exponent
}

func orAll(low, high float64) Interval {
	if math.IsNaN(low) || math.IsNaN(high) {
		return All
	}
	return Interval{low, high}
}
