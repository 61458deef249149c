package verbatim

import (
	"math"
)

// nnExpF32 is 2ᵏ·exp(r) for |r| ≤ ln(2)/2, with Taylor's series for exp(r).
func nnExpF32(x float32) float32 {
	if !(-200 < x && x < 200) {
		return float32(math.Exp(float64(x)))
	}
	const round = 3<<51 + 1023 // adding it leaves the exponent of 2ᵏ in the last bits
	k := float64(x)*math.Log2E + round
	r := float64(x) - (k-round)*math.Ln2
	r2 := r * r
	p := 1 + r + r2*(1./2+r*(1./6)+r2*(1./24+r*(1./120)+r2*(1./720)))
	return float32(p * math.Float64frombits(math.Float64bits(k)<<52))
}

// nnTanhF32 adds the angles k·ln(2)/2 and r, whose tanh are (2ᵏ − 1)/(2ᵏ + 1) and Padé's p/q.
func nnTanhF32(x float32) float32 {
	switch {
	case x > 10:
		return 1
	case x < -10:
		return -1
	}
	const round = 3<<22 + 127
	k := x*(2*math.Log2E) + round
	r := x - (k-round)*(math.Ln2/2)
	p, q := r+r*r*r*(1./15), 1+r*r*(2./5)
	e := math.Float32frombits(math.Float32bits(k) << 23)
	return ((e-1)*q + (e+1)*p) / ((e+1)*q + (e-1)*p)
}

func nnSigmoidF32(x float32) float32 { return 1 / (1 + nnExpF32(-x)) }
