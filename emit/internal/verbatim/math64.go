package verbatim

import (
	"math"
)

// nnExpF64 is 2ᵏ·exp(r) for |r| ≤ ln(2)/2, with Taylor's series for exp(r).
func nnExpF64(x float64) float64 {
	if !(-700 < x && x < 700) {
		root := math.Exp(x / 2) // math.Exp(x) overflows too soon on some processors
		return root * root
	}
	const (
		round   = 3<<51 + 1023 // adding it leaves the exponent of 2ᵏ in the last bits
		ln2High = 0x1.62e42fep-1
	)
	k := x*math.Log2E + round
	r := x - (k-round)*ln2High - (k-round)*(math.Ln2-ln2High)
	r2 := r * r
	even := 1./2 + r2*(1./24+r2*(1./720+r2*(1./40320+r2*(1./3628800+r2*(1./479001600)))))
	odd := 1 + r2*(1./6+r2*(1./120+r2*(1./5040+r2*(1./362880+r2*(1./39916800)))))
	return (1 + (r*odd + r2*even)) * math.Float64frombits(math.Float64bits(k)<<52)
}

// nnTanhF64 adds the angles k·ln(2)/2 and r, whose tanh are (2ᵏ − 1)/(2ᵏ + 1) and Padé's p/q.
func nnTanhF64(x float64) float64 {
	switch {
	case x > 20:
		return 1
	case x < -20:
		return -1
	}
	const round = 3<<51 + 1023
	k := x*(2*math.Log2E) + round
	r := x - (k-round)*(math.Ln2/2)
	r2 := r * r
	p, q := r+r*r2*(4./33+r2*(1./495)), 1+r2*(5./11+r2*(2./99+r2*(1./10395)))
	e := math.Float64frombits(math.Float64bits(k) << 52)
	return ((e-1)*q + (e+1)*p) / ((e+1)*q + (e-1)*p)
}

func nnSigmoidF64(x float64) float64 { return 1 / (1 + nnExpF64(-x)) }

func nnLogF64(x float64) float64 {
	if 0 < x && x < 0x1p-1022 { // math.Log is wrong for denormal numbers on some processors
		return math.Log(x*0x1p60) - 60*math.Ln2
	}
	return math.Log(x)
}

func nnPowF64(a, b float64) float64 {
	if 0 < a && a < 0x1p-1022 { // math.Pow takes such a logarithm too
		a, b = math.Sqrt(a), 2*b
	}
	return math.Pow(a, b)
}
