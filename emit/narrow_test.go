package emit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// In these networks every scale is a power of two, and every other number is whole. So nothing is rounded but
// what quantize rounds, and each back end must give just what the graph gives in float64.

// addNarrow generates d with such weights, after change has had its way with them.
func (s *suite) addNarrow(d *desc.Description, change func(weights map[string][]float64)) *schedule.Plan {
	weights, random := randnet.Weights(d, 1), rand.New(rand.NewPCG(1, 2))
	for _, t := range d.Tensors() {
		for i := range weights[t.Name()] {
			if strings.HasSuffix(t.Param, desc.ScaleSuffix) {
				weights[t.Name()][i] = math.Ldexp(1, -random.IntN(2))
			} else if !t.Type.IsWhole() {
				weights[t.Name()][i] = float64(random.IntN(41) - 20)
			}
		}
	}
	change(weights)
	plan := s.add(d, weights)
	pkg := fmt.Sprint("model", len(s.models)-1)
	s.write(pkg+"/predict.go", "package "+pkg+`
func (*Weights) Predict(y *Output, x *Input) { PredictInto(y, x) }
func (w *Weights) Widen() { *w = *Trained() }`)
	s.call("Widen", [][]float64{make([]float64, plan.Layout.Length)}, func(arrays [][]float64) error {
		for _, t := range plan.Layout.Tensors {
			for i, want := range weights[t.Name()] {
				if got := arrays[0][t.Index(i)]; got != want {
					return fmt.Errorf("Trained has %g as element %d of %s, want %g", got, i, t.Name(), want)
				}
			}
		}
		return nil
	})
	return plan
}

// expectExact holds a prediction to the network, which has no sizes or is fixed at some.
func (s *suite) expectExact(plan *schedule.Plan, fixed *desc.Description, x []float64) {
	want := ir.Lower(fixed).Forward(plan.Trained, x)
	s.call("Predict", [][]float64{make([]float64, plan.Layout.Length), make([]float64, len(want)), x}, func(arrays [][]float64) error {
		first := 0
		for _, n := range fixed.Outputs {
			for i := range n.Size {
				if got, want := arrays[1][first+i], float64(float32(want[first+i])); got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
					return fmt.Errorf("element %d of %s is %v, want %v", i, n.Name, got, want)
				}
			}
			first += n.Size
		}
		return nil
	})
}

// nodesWith lists those whose prediction has a primitive.
func nodesWith(plan *schedule.Plan, op graph.Op) (nodes []string) {
	for step := range kernel.Kernels(plan.Prediction.Program.Steps) {
		if slices.ContainsFunc(step.Kernel.Exprs, func(e kernel.Expr) bool { return e.Op == op }) {
			nodes = append(nodes, step.Label.Node)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func wholeNumbers(count, low, high int, seed uint64) []float64 {
	x, random := make([]float64, count), rand.New(rand.NewPCG(seed, 3))
	for i := range x {
		x[i] = float64(low + random.IntN(high-low+1))
	}
	return x
}

const extremeNetwork = `
generate = ["forward"]
outputs = ["signed", "unsigned", "shifted", "small", "seven", "nearly"]
input = [{ name = "x", size = 4099 }]
[node]
bytes = { kind = "formula", value = "quantize(x, 1, 0, 255)" }
below = { kind = "formula", value = "quantize(x - 255, 1, -255, 0)" }
signed = { from = "bytes", units = 3, bias = false, stored.weight = "int8" }
unsigned = { from = "bytes", units = 3, bias = false, stored.weight = { type = "uint8", zero_point = true } }
shifted = { from = "below", units = 3, bias = false, stored.weight = "int8" }
small = { from = "bytes", units = 3, bias = false, stored.weight = "int8" }
seven = { from = "bytes", units = 3, bias = false, stored.weight = { type = "uint8", zero_point = true } }
nearly = { from = "bytes", units = 3, bias = false, stored.weight = "int8" }
`

const imageNetwork = `
generate = ["forward"]
outputs = ["head", "grouped", "transposed", "moving", "q4", "strided"]
input = [{ name = "x", shape = [3, 11, 10] }]
[node]
q0 = { kind = "formula", value = "quantize(x, 2, -101, 154)" }
first = { kind = "conv", from = "q0", channels = 21, kernel = 3, padding = 1, stored.weight = "int8" }
q1 = { kind = "formula", value = "quantize(first / 256, 1, 0, 255)" }
pooled = { kind = "pool", from = "q1", by = "max", kernel = 3, stride = 2, padding = 1 }
wide = { kind = "conv", from = "pooled", channels = 70, kernel = 1, stored.weight = { type = "uint8", block = "tensor", zero_point = true } }
q2 = { kind = "formula", value = "quantize(wide, 1024, -128, 127)" }
deep = { kind = "conv", from = "q2", channels = 70, groups = 70, kernel = 3, padding = 1, stored.weight = { type = "int8", zero_point = true } }
strided = { kind = "conv", from = "q1", channels = 21, groups = 21, kernel = 3, stride = 2, padding = 1, stored.weight = "int8" }
q3 = { kind = "formula", value = "quantize(deep, 131072, -7, 200)" }
q4 = { kind = "formula", value = "quantize(relu(q2 * 128 + q3), 262144, 0, 255)" }
head = { from = "q4", units = 5, bias = false, stored.weight = "int8" }
grouped = { kind = "conv", from = "pooled", channels = 6, groups = 3, kernel = 2, stored.weight = "int8" }
transposed = { kind = "conv", from = "pooled", channels = 2, kernel = 2, stride = 2, transposed = true, stored.weight = { type = "int8", block = "tensor" } }
moving = { kind = "conv", from = "x", channels = 5, kernel = 3, padding = 1, stored.weight = { type = "int8", dynamic = true } }
`

const textNetwork = `
generate = ["forward"]
outputs = ["rows", "whole", "scores", "half", "plain", "four", "odd", "table", "pairs", "blocks", "runs"]
sizes.tokens = { max = 19 }
input = [{ name = "x", shape = ["tokens", 42] }, { name = "ids", shape = ["tokens"] }]
[node]
q = { kind = "formula", value = "dynamic_quantize(x)" }
rows = { from = "x", units = 67, rowwise = true, stored.weight = { type = "int8", dynamic = true } }
whole = { from = "q", units = 17, rowwise = true, stored.weight = { type = "uint8", zero_point = true } }
scores = { kind = "formula", value = "matmul(q[:, 4:24], transpose(q[:, 21:41]))" }
half = { from = "x", units = 19, rowwise = true, stored.weight = "float16", stored.bias = "float16" }
plain = { from = "x", units = 9, rowwise = true, stored.weight = { type = "int8", zero_point = true } }
four = { from = "x", units = 18, rowwise = true, stored.weight = { type = "uint4", block = [1, 8], zero_point = true }, stored.weight_scale = "float16" }
odd = { from = "x[0, 1:]", units = 7, stored.weight = "int4" }
table = { kind = "embedding", from = "ids", count = 9, units = 21, stored.weight = { type = "uint8", zero_point = true } }
pairs = { kind = "embedding", from = "ids", count = 9, units = 21, stored.weight = "int4" }
blocks = { kind = "embedding", from = "ids", count = 9, units = 40, stored.weight = { type = "uint4", block = [1, 4], zero_point = true } }
runs = { from = ["q[0, :9]", "q[0, 9:]"], units = 4, stored.weight = "int8" }
`

const panelNetwork = `
generate = ["forward"]
input = [{ name = "x", shape = [7, 256] }]
node.y = { from = "x", units = 149, rowwise = true, activation = "relu", stored.weight = { type = "uint4", block = [1, 32], zero_point = true } }
`

const packedNetwork = `
generate = ["forward"]
outputs = ["bytes", "half", "lone_bytes", "lone_half", "lone_pairs"]
input = [{ name = "x", shape = [7, 264] }]
[node]
bytes = { from = "x", units = 96, rowwise = true, stored.weight = { type = "int8", dynamic = true } }
half = { from = "x", units = 48, rowwise = true, stored.weight = "float16" }
lone_bytes = { from = "x[0]", units = 176, stored.weight = { type = "int8", dynamic = true } }
lone_half = { from = "x[1]", units = 80, stored.weight = "float16" }
lone_pairs = { from = "x[2]", units = 208, stored.weight = { type = "int4", block = [1, 8] } }
`

func TestNarrowPredictionsAreExact(t *testing.T) {
	s := newSuite(t)
	expectIntegers := func(plan *schedule.Plan, want ...string) {
		var listed []string
		for _, product := range plan.Products() {
			if product.Floats == "" {
				listed = append(listed, product.Node)
			}
		}
		slices.Sort(listed)
		if got := nodesWith(plan, graph.IntSum); !slices.Equal(got, want) || !slices.Equal(listed, want) {
			t.Errorf("%s sums %v in integers and lists %v, want %v", plan.Description.Path, got, listed, want)
		}
	}

	d := s.parse("extreme", extremeNetwork)
	plan := s.addNarrow(d, func(weights map[string][]float64) {
		for name, units := range map[string][]float64{
			"signed": {-128, 127}, "unsigned": {0, 255}, "shifted": {-128, 127}, "small": {-64, 64}, "seven": {0, 128}, "nearly": {-65, 65},
		} {
			w := weights[name+".weight"]
			for i := range w {
				w[i] = units[min(i/d.NumInputs(), 1)]
			}
			copy(w[2*d.NumInputs():], wholeNumbers(d.NumInputs(), int(units[0]), int(units[1]), 5))
		}
		copy(weights["unsigned.weight_zero_point"], []float64{255, 0})
	})
	expectIntegers(plan, "nearly", "seven", "shifted", "signed", "small", "unsigned")
	if got := nodesWith(plan, graph.DotSmall); !slices.Equal(got, []string{"seven", "small"}) {
		t.Errorf("%v have small weights, want seven and small", got)
	}
	for _, span := range [][2]int{{255, 255}, {0, 0}, {254, 255}, {-50, 300}} {
		s.expectExact(plan, d, wholeNumbers(d.NumInputs(), span[0], span[1], 1))
	}
	s.expectExact(plan, d, slices.Repeat([]float64{0x1p100, -0x1p100, 0x1p31, 0.5, 1.5, 254.5, -0.5}, d.NumInputs())[:d.NumInputs()])

	d = s.parse("image", imageNetwork)
	plan = s.addNarrow(d, func(map[string][]float64) {})
	expectIntegers(plan, "first", "head", "moving", "transposed", "wide")
	for _, first := range []float64{-200, math.NaN(), math.Inf(1)} {
		x := wholeNumbers(d.NumInputs(), -200, 310, 2)
		x[0], x[1] = first, 310 // makes the dynamic scale 2
		s.expectExact(plan, d, x)
	}

	d = s.parse("packed", packedNetwork)
	plan = s.addNarrow(d, func(map[string][]float64) {})
	for i, tensor := range plan.Layout.Tensors {
		if tensor.Param == "weight" && plan.Prediction.Tensors[i].PanelWidth == 0 {
			t.Errorf("%s is not packed in panels", tensor.Name())
		}
	}
	x := wholeNumbers(d.NumInputs(), -55, 200, 3)
	for row := range slices.Chunk(x, 264) { // makes each dynamic scale 1
		row[3], row[7] = -55, 200
	}
	s.expectExact(plan, d, x)

	d = s.parse("text", textNetwork)
	plan = s.addNarrow(d, func(map[string][]float64) {})
	expectIntegers(plan, "rows", "runs", "scores", "whole")
	for _, tokens := range []int{19, 1, 8, 17} {
		x := wholeNumbers(42*tokens, -55, 200, 3)
		for row := range slices.Chunk(x, 42) { // makes each dynamic scale 1
			row[3], row[7] = -55, 200
		}
		s.expectExact(plan, s.at(d, tokens), append(x, wholeNumbers(tokens, 0, 8, 4)...))
	}

	d = s.parse("panels", panelNetwork)
	plan = s.addNarrow(d, func(map[string][]float64) {})
	if program := plan.Prediction.Program; program.Scratch+program.Own >= 256*149 {
		t.Errorf("there is room for a whole matrix of floats in\n%v", program)
	}
	s.expectExact(plan, d, wholeNumbers(d.NumInputs(), -9, 9, 6))

	for i := range *numSeeds / 6 {
		s.addQuantized(*firstSeed + i)
	}
	s.run()
}

// The taps that a small call leaves out would have met the zero point, and not a zero.
func TestSmallCallsOfLargeIntegerFiltersAreExact(t *testing.T) {
	s := newSuite(t)
	d := s.parse("small", `
		generate = ["forward"]
		outputs = ["same", "strided"]
		sizes = { height = { max = 20 }, width = { max = 20 } }
		input = [{ name = "x", shape = [42, "height", "width"] }]
		[node]
		q = { kind = "formula", value = "quantize(x, 2, -101, 154)" }
		same = { kind = "conv", from = "q", channels = 48, kernel = 3, padding = 1, bias = false, stored.weight = "int8" }
		strided = { kind = "conv", from = "q", channels = 50, kernel = 3, stride = 2, padding = 1, bias = false, stored.weight = { type = "uint8", zero_point = true } }`)
	plan := s.addNarrow(d, func(map[string][]float64) {})
	s.expectKernel(plan.Prediction.Function, "from n×n×11 terms each")
	for _, sizes := range [][]int{{1, 1}, {2, 2}, {9, 1}, {1, 4}, {3, 5}} {
		fixed := s.at(d, sizes...)
		s.expectExact(plan, fixed, wholeNumbers(fixed.NumInputs(), -210, 310, 2))
	}
	s.run()
}
