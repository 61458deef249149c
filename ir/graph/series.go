package graph

import "math"

// The last bit of math.Sin or math.Log depends on whether Go fuses its products and sums on a machine. These say where they do,
// so that gen can fold the codes and buckets of positions.

func sine(x float64) float64 { return turnedSine(x, 0) }

func cosine(x float64) float64 { return turnedSine(x, 1) }

// turnedSine is the sine of x plus so many right angles.
func turnedSine(x float64, quarters int64) float64 {
	const (
		right  = 0x1.921fb54442d18p0 // as far as float64 has it
		missed = math.Pi/2 - right
		vast   = 1 << 40 // from here on, those two do not have enough digits
	)
	if x == 0 || !(math.Abs(x) < vast) {
		return [...]float64{math.Sin(x), math.Cos(x)}[quarters]
	}
	turns := math.RoundToEven(x / right)
	rest := math.FMA(-turns, missed, math.FMA(-turns, right, x))
	quarters += int64(turns)

	// Taylor's series, from its last term: the sine's has the odd powers, and the cosine's the even ones.
	sum, square := 1.0, float64(rest*rest)
	for power := 19 - float64(quarters&1); power > 1; power -= 2 {
		sum = math.FMA(-square/(power*(power-1)), sum, 1)
	}
	if quarters&1 == 0 {
		sum *= rest
	}
	if quarters&2 != 0 {
		return -sum
	}
	return sum
}

func logarithm(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return math.Log(x)
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	// The logarithm of the fraction is twice the inverse tanh of this.
	ratio := (fraction - 1) / (fraction + 1)
	sum, square := 0.0, float64(ratio*ratio)
	for power := 23.0; power > 0; power -= 2 {
		sum = math.FMA(sum, square, 2/power)
	}
	return math.FMA(float64(exponent), math.Ln2, float64(sum*ratio))
}
