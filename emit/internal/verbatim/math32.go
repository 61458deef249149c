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

// nnTanhF32 is a ratio of polynomials, fitted to the relative error. It is short enough for Go to inline.
func nnTanhF32(x float32) float32 {
	switch {
	case x > 8.5:
		return 1
	case x < -8.5:
		return -1
	}
	z := float64(x)
	t := z * z
	return float32(z * (69768910 + t*(9360099+t*(246778.14+t*(1486.0353+t)))) /
		(69768910 + t*(32616398+t*(1816398.1+t*(23398.908+t*57.014397)))))
}

func nnSigmoidF32(x float32) float32 { return 1 / (1 + nnExpF32(-x)) }

func nnLogF32(x float32) float32 { return float32(math.Log(float64(x))) }

func nnPowF32(a, b float32) float32 { return float32(math.Pow(float64(a), float64(b))) }
