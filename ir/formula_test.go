package ir_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/ir"
)

var arrays = map[string]ir.Array{
	"v":   {Shape: []int{3}, Data: []float64{1, 2, 4}},
	"m":   {Shape: []int{2, 3}, Data: []float64{1, 2, 3, 6, 5, 6}},
	"t":   {Shape: []int{2, 2, 2}, Data: []float64{0, 1, 2, 3, 4, 5, 6, 7}},
	"ids": {Shape: []int{2}, Data: []float64{-1, 0.4}},
}

// The values are worked out by NumPy's rules, and by PyTorch's for resize and unfold.
var formulas = map[string]string{
	"m - v":                               "[2 3] [0 0 -1 5 3 2]",
	"v[:2, None] * v":                     "[2 3] [1 2 4 2 4 8]",
	"m[::-1, -2:]":                        "[2 2] [5 6 2 3]",
	"t[..., 1][1]":                        "[2] [5 7]",
	"reshape(transpose(m), -1)[1::2]":     "[3] [6 5 6]",
	"transpose(t, 2, 0, 1)":               "[2 2 2] [0 2 4 6 1 3 5 7]",
	"concat(m, m[:, :1], axis=1)":         "[2 4] [1 2 3 1 6 5 6 6]",
	"concat(broadcast_to(7, 2), v)":       "[5] [7 7 1 2 4]",
	"sum(broadcast_to(v, 5, 3), axis=0)":  "[3] [5 10 20]",
	"tile(m[:, :2], 1, 2)":                "[2 4] [1 2 1 2 6 5 6 5]",
	"matmul(m, v)":                        "[2] [17 40]",
	"matmul(v[:2], t)":                    "[2 2] [4 7 16 19]",
	"matmul(t, m[:, :1])":                 "[2 2 1] [6 20 34 48]",
	"einsum('bii->b', t)":                 "[2] [3 11]",
	"einsum('ij,j,kj->ki', m, v, m)":      "[2 2] [45 98 98 230]",
	"mean(t, axis=[0, 2], keepdims=true)": "[1 2 1] [2.5 4.5]",
	"prod(m, axis=1) + amin(m) - amax(v)": "[2] [3 177]",
	"argmax(m, axis=1) + 10*argmin(-m)":   "[2] [32 30]",
	"cumsum(m, axis=0) + cumsum(v)":       "[2 3] [2 5 10 8 10 16]",
	"norm([3, 4]) + logsumexp([1000, 0])": "[1] [1005]",
	"softmax(log(m), axis=0)[:, 2]":       "[2] [0.33333333 0.66666667]",
	"(v < 2) + 2*(v <= 2) + 4*(v != 2)":   "[3] [7 2 4]",
	"(nan >= v) + (nan != v)":             "[3] [1 1 1]",
	"where(v - 2, v, nan)":                "[3] [1 NaN 4]",
	"pad(v, [1, 2], value=9)":             "[6] [9 1 2 4 9 9]",
	"pad(v, [2, 5], mode='reflect')":      "[10] [4 2 1 2 4 2 1 2 4 2]",
	"pad(v, [2, 1], mode='edge')":         "[6] [1 1 1 2 4 4]",
	"pad(v, [4, 1], mode='wrap')":         "[8] [4 1 2 4 1 2 4 1]",
	"unfold(m, 2, axis=1)[1]":             "[2 2] [6 5 5 6]",
	"resize(v, 6) + resize(v, 5)[3]":      "[6] [3 3 4 4 6 6]",
	"resize(v, 12, mode='linear')":        "[12] [1 1 1.125 1.375 1.625 1.875 2.25 2.75 3.25 3.75 4 4]",
	"resize(v[:1], 4, mode='linear')":     "[4] [1 1 1 1]",
	"resize(v, 6, mode='linear')":         "[6] [1 1.25 1.75 2.5 3.5 4]",
	"take(m, ids, axis=1)":                "[2 2] [3 1 6 6]",
	"take(v, [3, -4, nan, 1])":            "[4] [NaN NaN NaN 2]",
	"take_along_axis(m, ids[:, None])":    "[2 1] [3 6]",
	"scatter_add(v, [2, 2, 5], v)":        "[3] [1 2 7]",
	"scatter(v, [2, 0, -1], 10 * v)":      "[3] [20 2 40]",
	"scatter(v / 0, 1, -v[0])":            "[3] [+Inf -1 +Inf]",
	"scatter(v, [2, 5], v[:2])":           "[3] [NaN 2 NaN]",
	"scatter(m, [[2, 2], [1, 2]], reshape(arange(8), 2, 2, 2), axis=1)": "[2 3] [1 2 3 6 6 7]",
	"scatter(v[:1], [0, 0], v[1:])":                                     "[1] [4]",
	"grad(sum(scatter(v, [1, 1], v[::2] * v[::2])), v)":                 "[3] [1 0 9]",
	"arange(600)[255:258]":                                              "[3] [255 256 257]",
	"grad(sum(m * v * v), v)":                                           "[3] [14 28 72]",
	"jacobian(v[:2] * v[2], v)":                                         "[2 3] [4 0 1 0 4 2]",
	"jacobian(grad(prod(v - 1), v), v)":                                 "[3 3] [0 3 1 3 0 0 1 0 0]",
	"grad(amax(m), m)":                                                  "[2 3] [0 0 0 0.5 0 0.5]",
	"grad(norm(v - v[::-1][::-1]), v)":                                  "[3] [0 0 0]",
	"grad(sum(sqrt(max(v - 3, 0))), v)":                                 "[3] [0 0 0.5]",
	"grad(sum(1 / (1 + exp(1000*v))), v)":                               "[3] [0 0 0]",
	"grad(sum(floor(v) + sign(v - 2)), v)":                              "[3] [0 0 0]",

	"softmax(where(m > 3, m, -inf))":                 "[2 3] [NaN NaN NaN 0.4223188 0.1553624 0.4223188]",
	"log_softmax(v - inf)":                           "[3] [NaN NaN NaN]",
	"logsumexp(v - inf)":                             "[1] [-Inf]",
	"log(softmax(1000 * v))":                         "[3] [-3000 -2000 0]",
	"log(sigmoid(-1000 * v))[1:]":                    "[2] [-2000 -4000]",
	"log(concat(softmax(1000 * v)[:2], v[:1]))":      "[3] [-3000 -2000 0]",
	"log(take(reshape(softmax(1000 * m), -1), ids))": "[2] [-0.69314718 -2000]",
	"grad(log(softmax(1000 * v)[0]), v)":             "[3] [1000 0 -1000]",
	"fmod([16777217, -1e22], [3, 7])":                "[2] [2 -4]",
	"mod([1e22, -1e22], [-7, 7])":                    "[2] [-3 3]",

	"grad(sum(m * where(isnan(softmax(log(m > 3) + m)), 0, softmax(log(m > 3) + m))), m)[0]": "[3] [0 0 0]",
	"jacobian(grad(pow(v[1], v[0] - 1), v), v)[:2, :2]":                                      "[2 2] [0.48045301 0.5 0.5 0]",
	"jacobian(grad(pow(norm(v - [1, 2, 4]) / 2, 2), v), v)[0]":                               "[3] [0.5 0 0]",
	"jacobian(grad(pow(norm(v - [1, 2, 4]), v[1]), v), v)[0]":                                "[3] [2 0 0]",
	"grad(sum(grad(sum(-3 * abs(v - 2) * abs(v - 2)), v)), v)":                               "[3] [-6 -6 -6]",
	"grad(sum(grad(sum(pow(norm(m - [1, 2, 3], axis=1), 2)), m)), m)":                        "[2 3] [2 2 2 2 2 2]",

	"grad(sum(scan(sqrt(v * (v > 3)), v, 3)[-1]), v)":             "[3] [0 0 0]",
	"jacobian(scan(sqrt(abs(v - 1)) * (v > 0), v, 2)[-1], v)[0]":  "[3] [0 0 0]",
	"jacobian(scan(sqrt(v - 1 + (v < 1)) * (v > 0), v, 2), v)[3]": "[3] [0 0 0]",

	"resize(v, 5, mode='linear', align_corners=true)": "[5] [1 1.5 2 3 4]",
}

func TestFormulas(t *testing.T) {
	for text, want := range formulas {
		a, err := ir.Evaluate(text, arrays)
		for i := range a.Data {
			a.Data[i] += 0 // −0 prints as 0
		}
		if got := fmt.Sprintf("%d %.8g", a.Shape, a.Data); err != nil || got != want {
			t.Errorf("%s is %s (%v), want %s", text, got, err, want)
		}
	}
}

var inf, nan = math.Inf(1), math.NaN()

var arguments = []float64{-inf, -1e10, -100, -2.5, -1, -0.7, -1e-9, 0, 1e-9, 0.5, 1, 1.5, 3, 100, 1e10, inf, nan}

func isClose(got, want float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= 1e-13*math.Abs(want) && !math.IsInf(want, 0)
}

func TestFunctionsOverTheirWholeRange(t *testing.T) {
	softplus := func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
	gated := func(gate func(float64) float64) func(float64) float64 {
		return func(x float64) float64 { return max(x, -math.MaxFloat64) * gate(x) }
	}
	hardSigmoid := func(x float64) float64 { return min(max(x/6+0.5, 0), 1) }
	for name, want := range map[string]func(float64) float64{
		"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.RoundToEven,
		"tan": math.Tan, "sinh": math.Sinh, "cosh": math.Cosh, "expm1": math.Expm1, "log1p": math.Log1p,
		"asin": math.Asin, "acos": math.Acos, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"softplus": softplus, "hard_sigmoid": hardSigmoid, "hard_swish": gated(hardSigmoid),
		"mish":  gated(func(x float64) float64 { return math.Tanh(softplus(x)) }),
		"silu":  gated(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
		"elu":   func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) },
		"relu6": func(x float64) float64 { return min(max(x, 0), 6) },
	} {
		got, err := ir.Evaluate(name+"(x)", map[string]ir.Array{"x": {Shape: []int{len(arguments)}, Data: arguments}})
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range arguments {
			if !isClose(got.Data[i], want(x)) {
				t.Errorf("%s(%g) is %g, want %g", name, x, got.Data[i], want(x))
			}
		}
	}
}

func TestFunctionsOfTwoArguments(t *testing.T) {
	values := []float64{-7, -2, -0.5, 0, 0.25, 2, 5, nan}
	for name, want := range map[string]func(a, b float64) float64{
		"atan2": math.Atan2, "fmod": math.Mod,
		"mod": func(a, b float64) float64 { return math.Mod(math.Mod(a, b)+b, b) },
	} {
		got, err := ir.Evaluate(name+"(x[:, None], x)", map[string]ir.Array{"x": {Shape: []int{len(values)}, Data: values}})
		if err != nil {
			t.Fatal(err)
		}
		for i, y := range got.Data {
			if a, b := values[i/len(values)], values[i%len(values)]; !isClose(y, want(a, b)) {
				t.Errorf("%s(%g, %g) is %g, want %g", name, a, b, y, want(a, b))
			}
		}
	}
}

func TestDerivativesHaveALimit(t *testing.T) {
	check := func(order int) error {
		return ir.Check(parse(t, fmt.Sprintf(`input = [{ name = "x", size = 1 }]
			node.h = { from = "x", units = 16, activation = "tanh" }
			node.g = { from = "h", units = 16, activation = "tanh" }
			node.y = { kind = "formula", value = "%ssum(g)%s" }`, strings.Repeat("grad(", order), strings.Repeat(", x)", order))))
	}
	if err := check(9); err != nil {
		t.Error(err)
	}
	if err := check(60); err == nil || !strings.HasPrefix(err.Error(), "net.toml:4: node y: the calls of grad") {
		t.Errorf("got %v", err)
	}
}
