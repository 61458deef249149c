package ir_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
)

func parsed(t *testing.T, format string, args ...any) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// widened gives the floats that d's quantised tensors stand for, element by element.
func widened(d *desc.Description, weights map[string][]float64) map[string][]float64 {
	floats := map[string][]float64{}
	for _, t := range d.Tensors() {
		values := slices.Clone(weights[t.Name()])
		for i := 0; t.Quantized != nil && i < len(values); i++ {
			block, stride, rest := 0, 1, i
			for axis, length := range slices.Backward(t.Shape) {
				block += rest % length / t.Quantized.Block[axis] * stride
				stride, rest = stride*t.Companions()[0].Shape[axis], rest/length
			}
			if zeros := weights[t.Name()+desc.ZeroPointSuffix]; zeros != nil {
				values[i] -= zeros[block]
			}
			values[i] *= weights[t.Name()+desc.ScaleSuffix][block]
		}
		floats[t.Name()] = values
	}
	return floats
}

func wavy(count int) []float64 {
	x := make([]float64, count)
	for i := range x {
		x[i] = 1 + math.Sin(float64(3*i+1))
	}
	return x
}

func requireNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(b)) }) {
		t.Errorf("%s gives %v, want %v", what, got, want)
	}
}

func TestQuantizedTensorsStandForTheirFloats(t *testing.T) {
	const network = "[[input]]\nname = 'x'\nshape = [3, 7]\n[node.y]\n%s\n%s"
	matrices := []string{"", ", block = 'tensor'", ", block = [1, 3]", ", block = [2, 2]", ", block = [99, 1]", ", block = [3, 99]"}
	for _, c := range []struct {
		node, tensor string
		blocks       []string
	}{
		{"from = ['x', 'x[0]']\nunits = 5", "weight", matrices},
		{"from = 'x'\nunits = 5\nrowwise = true", "weight", matrices},
		{"kind = 'embedding'\nfrom = 'x'\ncount = 5\nunits = 7", "weight", matrices},
		{"kind = 'gru'\nfrom = 'x'\nunits = 4\nreset = 'before'", "weight_hh", matrices},
		{"kind = 'attention'\nfrom = 'x'\nheads = 1", "out_weight", matrices},
		{"kind = 'formula'\nvalue = 'matmul(x, transpose(w)) + sum(take(w, x))'\nparams.w.shape = [5, 7]", "w", matrices},
		{"kind = 'conv'\nfrom = 'x'\nchannels = 6\nkernel = 3\ngroups = 3", "weight", []string{"", ", block = [4, 1, 2]"}},
		{"kind = 'layernorm'\nfrom = 'x'", "bias", []string{"", ", block = [4]"}},
	} {
		plain := ir.Lower(parsed(t, network, c.node, ""))
		for _, block := range c.blocks {
			for _, kind := range []string{"'int8'", "'uint4', zero_point = true"} {
				d := parsed(t, network, c.node, "stored."+c.tensor+" = { type = "+kind+block+" }")
				weights := randnet.Weights(d, 1)
				for i := range weights["y."+c.tensor+desc.ScaleSuffix] {
					weights["y."+c.tensor+desc.ScaleSuffix][i] /= 100
				}
				requireNear(t, string(d.Source), ir.Lower(d).Forward(weights, wavy(21)), plain.Forward(widened(d, weights), wavy(21)))
			}
		}
	}
}

func TestDynamicTensorsQuantizeEachRowThatTheyMultiply(t *testing.T) {
	const network = "outputs = ['y']\n[[input]]\nname = 'x'\nshape = [3, 7]\n[node.z]\nkind = 'formula'\nvalue = '%s'\n[node.y]\n%s\nstored.weight = { type = 'int8', dynamic = %t%s }"
	for _, c := range []struct{ node, block, rounding string }{
		{"from = 'z'\nunits = 5\nrowwise = true", "", "dynamic_quantize(x, axis=-1)"},
		{"from = 'z'\nunits = 5\nrowwise = true", ", block = [1, 4]", "dynamic_quantize(x, axis=-1)"},
		{"from = ['z[0]', 'z[1:]']\nunits = 5", "", "dynamic_quantize(x)"},
		{"kind = 'conv'\nfrom = 'z'\nchannels = 2\nkernel = 3", "", "dynamic_quantize(x)"},
		{"kind = 'formula'\nvalue = 'matmul(z, weight)'\nparams.weight.shape = [7, 2]", "", "dynamic_quantize(x, axis=1)"},
	} {
		d, spelled := parsed(t, network, "x", c.node, true, c.block), parsed(t, network, c.rounding, c.node, false, c.block)
		weights := randnet.Weights(d, 1)
		requireNear(t, c.node, ir.Lower(d).Forward(weights, wavy(21)), ir.Lower(spelled).Forward(weights, wavy(21)))
	}
}

func TestQuantizing(t *testing.T) {
	const network = "[[input]]\nname = 'x'\nsize = 4\n[node.y]\nkind = 'formula'\nvalue = '%s'"
	for value, want := range map[string][]float64{
		"quantize(x, 2, -3, 4)":               {-6, 0, 4, 8},
		"dynamic_quantize(x)":                 {-10, 0, 4, 500},
		"dynamic_quantize(0 * x)":             {0, 0, 0, 0},
		"grad(sum(quantize(x, 2, -3, 4)), x)": {0, 1, 1, 0},
		"grad(sum(dynamic_quantize(x)), x)":   {1, 1, 1, 1},
	} {
		requireNear(t, value, ir.Lower(parsed(t, network, value)).Forward(nil, []float64{-10, 1, 3, 500}), want)
	}
	for _, value := range []string{"quantize(x, 2, -3, 4)", "quantize(2 * quantize(x, 1, 0, 9), 2, -3, 4)", "dynamic_quantize(x)", "quantize(log(quantize(0 * x, 1, 0, 9)), 1, 0, 9)"} {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			y := ir.Lower(parsed(t, network, value)).Forward(nil, []float64{1, bad, 3, 4})
			if slices.ContainsFunc(y, func(v float64) bool { return !math.IsNaN(v) }) {
				t.Errorf("%s of %v is %v, want only NaN", value, bad, y)
			}
		}
	}
}
