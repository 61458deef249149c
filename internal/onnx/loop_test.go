package onnx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func waves(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(float32(math.Sin(float64(1 + i*i))))
	}
	return x
}

// checkLoop also holds the description to so many calls of scan, and to a length that no loop written out has.
func checkLoop(t *testing.T, m *onnxtest.Model, scans int, x, want []float64) {
	t.Helper()
	imported := mustImport(t, m)
	checkForward(t, imported, x, want)
	if source := string(imported.Description.Source); strings.Count(source, "scan(") != scans || len(source) > 3000 {
		t.Errorf("want %d scans in\n%.3000s", scans, source)
	}
}

// loopBody takes the turn's number i and the condition, and hands that on.
func loopBody() *onnxtest.Model {
	return onnxtest.New(13).Of(onnxfile.Int64).Input("i").Of(onnxfile.Bool).Input("on").Output("still").Of(onnxfile.Float32)
}

func yes() onnxtest.Message { return onnxtest.Tensor("yes", onnxfile.Bool).Raw([]uint8{1}) }

func TestScanWithTwoStatesAndALayer(t *testing.T) {
	const steps = 300
	x, w := waves(2*steps), []float64{0.5, -0.25, 0.75, 0.125}
	var want []float64
	var h, sum [2]float64
	for row := range slices.Chunk(x, 2) {
		want = append(want, sum[0]*h[0], sum[1]*h[1])
		h = [2]float64{math.Tanh(h[0]*w[0] + h[1]*w[2] + row[0]), math.Tanh(h[0]*w[1] + h[1]*w[3] + row[1])}
		sum = [2]float64{sum[0] + h[0], sum[1] + h[1]}
	}
	body := onnxtest.New(13).Input("h", 1, 2).Input("sum", 1, 2).Input("item", 1, 2).
		Nodes("z = MatMul(h, w)", "fed = Add(z, item)", "next = Tanh(fed)", "more = Add(sum, next)", "out = Mul(sum, h)").Output("next", "more", "out")
	// A fixed batch is taken apart, although its states start alike.
	for _, rows := range []int{1, 3} {
		checkLoop(t, onnxtest.New(13).Input("x", rows, steps, 2).Output("y").Weight("w", []int{2, 2}, w...).Weight("zero", []int{rows, 2}, make([]float64, 2*rows)...).
			Node("a, b, y = Scan(zero, zero, x)", "num_scan_inputs", 1, "scan_input_axes", []int{1}, "scan_output_axes", []int{1}, "body", body), 1, x, want)
	}
}

func TestScanBackwardsWithoutState(t *testing.T) {
	body := onnxtest.New(13).Input("item", 1).Nodes("out = Neg(item)").Output("out")
	checkLoop(t, model(13, 3).Node("y = Scan(x)", "num_scan_inputs", 1, "scan_input_axes", []int{1}, "scan_input_directions", []int{1}, "body", body),
		1, []float64{1, 2, 3}, []float64{-3, -2, -1})
}

func TestLoopInALoop(t *testing.T) {
	x, a := waves(40), 0.0
	for _, item := range x {
		for range 50 {
			a = math.Cos(a) / 2
		}
		a += item
	}
	inner := loopBody().Input("c", 1).Nodes("still = Identity(on)", "wave = Cos(c)", "d = Mul(wave, half)").Output("d")
	outer := loopBody().Input("a", 1).Node("settled = Loop(inner, yes, a)", "body", inner).
		Node("item = Gather(x, i)", "axis", 1).Nodes("still = Identity(on)", "b = Add(settled, item)").Output("b")
	checkLoop(t, model(13, 40).Int("outer", 40).Int("inner", 50).Initializer(yes()).Vector("start", 0).Vector("half", 0.5).
		Node("y = Loop(outer, yes, start)", "body", outer), 2, x, []float64{a})
}

// TensorFlow's exporter carries a counter, and ends the loop by a condition on it.
func TestLoopThatACounterEnds(t *testing.T) {
	body := loopBody().Of(onnxfile.Int64).Input("time").Output("later").Of(onnxfile.Float32).Input("a", 1).
		Node("item = Gather(x, time)", "axis", 1).Nodes("later = Add(time, two)", "still = Less(later, end)", "b = Add(a, item)").Output("b")
	checkLoop(t, model(13, 8).Int("zero", 0).Int("two", 2).Int("end", 7).Initializer(yes()).Vector("start", 0).
		Node("last, y = Loop(, yes, zero, start)", "body", body), 1, []float64{1, 2, 4, 8, 16, 32, 64, 128}, []float64{85})
}

func TestLoopThatCarriesAnIndex(t *testing.T) {
	body := loopBody().Of(onnxfile.Int64).Input("at").Output("best").Of(onnxfile.Float32).
		Node("row = Gather(x, at)", "axis", 1).Node("flat = Reshape(row, three)").Node("best = ArgMax(flat)", "keepdims", 0).
		Nodes("still = Identity(on)", "out = ReduceMax(flat)").Output("out")
	checkLoop(t, model(13, 3, 3).Int("turns", 4).Int("zero", 0).Ints("three", 3).Initializer(yes()).Node("last, y = Loop(turns, yes, zero)", "body", body),
		1, []float64{0, 1, 5, 7, 0, 1, 2, 6, 3}, []float64{5, 6, 7, 5})
}

func TestLoopThatCollectsASequence(t *testing.T) {
	a := math.Tanh(1 + 1)
	b := math.Tanh(2 + 3)
	m := scripted().Node("y = ConcatFromSequence(all)", "axis", 0)
	imported, err := importWith(m, Options{Shapes: []string{"x=1,2,2"}})
	if err != nil {
		t.Fatal(err)
	}
	checkForward(t, imported, []float64{1, -2, 3, -1}, []float64{1, 2, a, b, math.Tanh(a - 2), math.Tanh(b - 1)})
}

func TestLoopWhoseValueGrowsIsWrittenOut(t *testing.T) {
	body := loopBody().Input("a", 1, -1).Node("still = Identity(on)").Node("b = Concat(a, x)", "axis", 1).Output("b")
	checkLoop(t, model(13, 1).Int("turns", 3).Initializer(yes()).Node("y = Loop(turns, yes, x)", "body", body), 0, []float64{2}, []float64{2, 2, 2, 2})
}

func TestTopK(t *testing.T) {
	many, inf := waves(2100), math.Inf(1)
	sorted := slices.Sorted(slices.Values(many))
	checkLoop(t, model(13, 2100).Ints("k", 5).Node("y, at = TopK(x, k)", "largest", 0), 1, many, sorted[:5])

	places := func(largest int) *onnxtest.Model {
		return model(13, 7).Ints("k", 7).Node("top, at = TopK(x, k)", "largest", largest).Node("y = Cast(at)", "to", 1)
	}
	awkward := []float64{-inf, 2, math.NaN(), 2, -inf, 0, 2}
	checkLoop(t, places(1), 1, awkward, []float64{2, 1, 3, 6, 5, 0, 4})
	checkLoop(t, places(0), 1, awkward, []float64{0, 4, 5, 1, 3, 6, 2})
	checkLoop(t, model(13, 3, 2).Ints("k", 2).Node("y, at = TopK(x, k)", "axis", 1), 1, []float64{1, 6, 3, 4, 2, 5}, []float64{3, 6, 2, 5})
}
