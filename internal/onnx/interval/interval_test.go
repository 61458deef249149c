package interval

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestResultsLieWithinTheirBounds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	around := func() (float64, Interval) {
		x := float64(r.IntN(17) - 8)
		reach := func() float64 { return []float64{0, 1, 5, math.Inf(1)}[r.IntN(4)] }
		return x, Of(x-reach(), x+reach())
	}
	for range 5000 {
		x, a := around()
		y, b := around()
		for name, c := range map[string]struct {
			result float64
			bounds Interval
		}{
			"add": {x + y, a.Add(b)}, "mul": {x * y, a.Mul(b)}, "div": {math.Trunc(x / y), a.Div(b).Whole()},
			"min": {min(x, y), a.Min(b)}, "max": {max(x, y), a.Max(b)}, "neg": {-x, a.Neg()}, "abs": {math.Abs(x), a.Abs()},
			"fmod": {math.Mod(x, y), a.Fmod(b)}, "mod": {x - y*math.Floor(x/y), a.Mod(b)},
			"sum": {2 * x, a.Sum(3)}, "product": {x * x * x, a.Product(3)},
		} {
			if y != 0 && !c.bounds.Holds(Point(c.result)) {
				t.Fatalf("%s of %v in %v and %v in %v is %v, beyond %v", name, x, a, y, b, c.result, c.bounds)
			}
		}
	}
}

func TestBits(t *testing.T) {
	for span, want := range map[Interval]int{Point(0): 0, Of(0, 255): 8, Of(0, 256): 9, Of(-128, 127): 7, Of(-129, 0): 8, All: 64} {
		if got := span.Bits(); got != want {
			t.Errorf("%v needs %d bits, want %d", span, got, want)
		}
	}
}
