// Package scaling decides how a column of numbers is standardised, for the commands and for programs alike.
package scaling

import (
	"math"
	"slices"
)

const (
	// Values this close, relatively, differ only by the rounding of float64 arithmetic or of 15 printed digits.
	rounding64 = 1e-13
	// And these by that of float32 arithmetic, if they are few.
	rounding32 = 0x1p-21
	fewValues  = 8
)

// Summary sums up a column in constant memory, whatever the size of its values.
type Summary struct {
	// Single is set, before any value is added, if the network will see the values as float32.
	Single bool

	Count       int
	Mean        float64
	Least, Most float64 // as they were given

	spread   Squares   // of the distances from the mean
	distinct []float64 // up to one more than fewValues

	hasFraction, beyondFlags, beyondDust bool
}

// ForShape returns the summary of each value of an input or output, in row-major order. With three axes
// or more it is an image, whose pixels share the summary of their channel: a convolution sees them all alike.
func ForShape(shape []int, single bool) (summaries []*Summary) {
	groups, sharing := 1, 1
	for axis, size := range shape {
		if len(shape) >= 3 && axis >= len(shape)-2 {
			sharing *= size
		} else {
			groups *= size
		}
	}
	for range groups {
		summaries = append(summaries, slices.Repeat([]*Summary{{Single: single}}, sharing)...)
	}
	return summaries
}

// Add takes in a value, unless it is NaN, which is a missing one.
func (s *Summary) Add(given float64) {
	if math.IsNaN(given) {
		return
	}
	s.Count++
	if s.Count == 1 {
		s.Least, s.Most = given, given
	}
	s.Least, s.Most = min(s.Least, given), max(s.Most, given)
	if len(s.distinct) <= fewValues && !slices.Contains(s.distinct, given) {
		s.distinct = append(s.distinct, given)
	}
	v, n := s.round(given), float64(s.Count)
	s.hasFraction = s.hasFraction || v != math.Trunc(v)
	s.beyondFlags = s.beyondFlags || v != 0 && v != 1
	s.beyondDust = s.beyondDust || !isDust(given)

	half := v/2 - s.Mean/2 // the whole distance may overflow
	s.Mean += half / n * 2
	s.spread.AddWeighted(half, 4*(n-1)/n) // Welford's method
}

func (s *Summary) round(v float64) float64 {
	if s.Single {
		return float64(float32(v))
	}
	return v
}

// isDust recognises what is left of a difference that should be 0, such as 0.1 + 0.2 − 0.3.
// Unlike a measurement as small, it has only a few bits.
func isDust(v float64) bool {
	bits := v * 0x1p60
	return math.Abs(v) < rounding64 && bits == math.Trunc(bits)
}

// Deviation is the population's standard deviation.
func (s *Summary) Deviation() float64 { return s.spread.RootMean(s.Count) }

func (s *Summary) size() float64 { return max(math.Abs(s.Least), math.Abs(s.Most)) }

// IsConstant reports whether the values are one but for rounding.
func (s *Summary) IsConstant() bool {
	return s.isRounding(s.Most-s.Least, len(s.distinct) <= fewValues)
}

func (s *Summary) isRounding(width float64, few bool) bool {
	return !s.beyondDust || width <= rounding64*s.size() || few && s.hasFraction && width <= rounding32*s.size()
}

// Scale is what the values are divided by: mostly their deviation. A constant column has the scale 1, or else its
// rounding would be magnified. So has one of zeros and ones: by its deviation, a rare category would outweigh all else.
func (s *Summary) Scale() float64 {
	width := s.round(s.Most) - s.round(s.Least)
	switch {
	case width == 0 || !s.beyondFlags:
		return 1
	case s.isRounding(width, s.Single || len(s.distinct) <= fewValues):
		return max(1, s.size())
	case s.Single:
		return max(s.Deviation(), 0x1p-126) // so that the reciprocal is finite
	}
	return max(s.Deviation(), 0x1p-1022)
}

// NeedsFloat64 reports whether float32 cannot hold the values, or would blur their differences.
func (s *Summary) NeedsFloat64() bool {
	const leastSteps = 1000
	step := max(s.size()*0x1p-23, 0x1p-126)
	return s.size() > 0x1p120 || !s.IsConstant() && s.Most-s.Least < leastSteps*step
}

// Squares is a sum of squares that neither overflows nor underflows.
type Squares struct {
	unit, sum float64 // it is unit² · sum
}

// Add adds v².
func (s *Squares) Add(v float64) { s.AddWeighted(v, 1) }

// AddWeighted adds weight · v².
func (s *Squares) AddWeighted(v, weight float64) {
	switch v = math.Abs(v); {
	case v == 0 || weight == 0:
	case v <= s.unit:
		s.sum += weight * (v / s.unit) * (v / s.unit)
	default:
		s.unit, s.sum = v, weight+s.sum*(s.unit/v)*(s.unit/v)
	}
}

// RootMean is the root of the sum divided by n.
func (s *Squares) RootMean(n int) float64 { return s.RootOver(float64(max(n, 1))) }

// RootOver is the root of the sum divided by a total weight.
func (s *Squares) RootOver(weight float64) float64 { return s.unit * math.Sqrt(s.sum/weight) }
