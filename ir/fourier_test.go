package ir_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"testing"

	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// slowTransform is the definition, for n rows of complex numbers with one or two parts each.
func slowTransform(x []float64, n, parts int, sign, scale float64) (y []float64) {
	columns := len(x) / n / parts
	for k := range n {
		for column := range columns {
			var sum complex128
			for j := range n {
				z := append(append([]float64{}, x[(j*columns+column)*parts:][:parts]...), 0)
				sum += complex(z[0], z[1]) * cmplx.Rect(scale, sign*2*math.Pi*float64(j*k%n)/float64(n))
			}
			y = append(y, real(sum), imag(sum))
		}
	}
	return y
}

func TestFourierTransforms(t *testing.T) {
	for _, n := range []int{1, 2, 3, 4, 24, 25, 61, 67, 134, 400} {
		for parts := 1; parts <= 2; parts++ {
			x := wavy(n * 2 * parts)
			for name, want := range map[string][]float64{"fft": slowTransform(x, n, parts, -1, 1), "ifft": slowTransform(x, n, parts, 1, 1/float64(n))} {
				got, err := ir.Evaluate(name+"(x, axis=0)", map[string]ir.Array{"x": {Shape: []int{n, 2, parts}, Data: x}})
				if err != nil {
					t.Fatal(err)
				}
				requireNear(t, fmt.Sprintf("%s of [%d, 2, %d]", name, n, parts), got.Data, want)
			}
		}
	}
}

func TestDerivativeOfAFourierTransform(t *testing.T) {
	for _, n := range []int{50, 67} { // by Parseval's theorem
		x := wavy(2 * n)
		got, err := ir.Evaluate(fmt.Sprintf("grad(sum(fft(x) * fft(x)), x) / %d", 2*n), map[string]ir.Array{"x": {Shape: []int{n, 2}, Data: x}})
		if err != nil {
			t.Fatal(err)
		}
		requireNear(t, fmt.Sprint("the gradient at the length ", n), got.Data, x)
	}
}

func TestFourierTransformsAreFast(t *testing.T) {
	for _, n := range []int{4096, 4099, 48_000} {
		work := 0
		for _, v := range graph.Order(ir.Lower(parsed(t, "input = [{ name = 'x', shape = [%d, 2] }]\nnode.y = { kind = 'formula', value = 'fft(x)' }", n)).Y) {
			if v.Op == graph.Mul {
				work += v.Shape.Len()
			}
		}
		if most := 250 * float64(n) * math.Log2(float64(n)); float64(work) > most {
			t.Errorf("%d points take %d multiplications, over %.0f", n, work, most)
		}
	}
}
