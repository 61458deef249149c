package onnx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func TestEveryUnsupportedNodeIsNamed(t *testing.T) {
	m := model(13, 2).Output("mean").
		Nodes("mean = Tanh(x)", "a = Unique(mean)", "b = Relu(a)", "c = Unique(b)", "noise = RandomNormalLike(x)", "d = com.acme.Relu(c)", "y = Add(d, noise)").
		Node("unread = LSTM(x)")
	const want = `model.onnx: the operator Unique is not supported, as the size of its result depends on the values: node "node_a", node "node_c"
model.onnx: the operator com.acme.Relu is not supported: node "node_d"
model.onnx: the operator RandomNormalLike is not supported, as it draws random numbers: node "node_noise"
model.onnx: these outputs can be imported: add --outputs mean`
	if _, err := tryImport(m); err == nil || err.Error() != want {
		t.Errorf("got error %v; %s", err, cmp.Diff(want, fmt.Sprint(err)))
	}
	checkForward(t, mustImport(t, m, "mean", "x"), []float64{0, 1}, []float64{0, math.Tanh(1), 0, 1})
}

func TestNoMendWhereNoneHelps(t *testing.T) {
	_, err := tryImport(model(13, 2).Nodes("a = Flatten(x)", "y = Unique(a)"))
	if err == nil || strings.Contains(err.Error(), "--outputs") {
		t.Errorf("got error %v, want one without --outputs", err)
	}
}

// doubling is a model of few nodes that asks for 2⁶⁰ operations, through functions that call the next twice.
func doubling() *onnxtest.Model {
	m := model(13, 2).Node("y = f.F0(x)").Function("out = f.F60(in)", onnxtest.New(13).Node("out = Tanh(in)"))
	for i := range 60 {
		next := "f.F" + strconv.Itoa(i+1)
		m.Function("out = f.F"+strconv.Itoa(i)+"(in)", onnxtest.New(13).Nodes("a = "+next+"(in)", "out = "+next+"(a)"))
	}
	return m
}

func TestRefusals(t *testing.T) {
	row := func() *onnxtest.Model { return model(15, 2).Scalar("one", 1).Vector("c", 1, 2) }
	for name, c := range map[string]struct {
		model   *onnxtest.Model
		want    string
		options Options
	}{
		"random dropout": {
			model: row().Initializer(onnxtest.Tensor("on", onnxfile.Bool).Raw([]uint8{1})).Node("y = Dropout(x, , on)"), want: "evaluation mode",
		},
		"training statistics": {model: row().Node("y = BatchNormalization(x, c, c, c, c)", "training_mode", 1), want: "evaluation mode"},
		"only a class": {
			model: onnxtest.New(13).Input("x", batch, 2).Node("y = ArgMax(x)", "axis", 1).Of(onnxfile.Int64).Output("y"), want: "add --outputs y",
		},
		"size by the values": {model: row().Node("y = NonZero(x)"), want: "the size of its result depends on the values"},
		"infinite scale":     {model: row().Scalar("s", math.Inf(1)).Node("y = QuantizeLinear(x, s)"), want: "its scale is"},
		"corners between places": {
			model: model(19, 5).Vector("s", 1, 0.5).Node("y = Resize(x, , s)", "coordinate_transformation_mode", "align_corners"), want: "with sizes",
		},
		"large value":   {model: model(13, 20_000, 1).Ints("s", 1, 20_000, 20_000).Node("y = Expand(x, s)"), want: `Expand node "node_y" has 400000000 values`},
		"overflow":      {model: row().Vector("e", 3e38, 1).Node("y = Sum(e, e, x)"), want: "beyond float32"},
		"unknown opset": {model: model(99, 2).Node("y = Relu(x)"), want: "opset 99"},
		"wrong shapes":  {model: row().Vector("w", 1, 2, 3).Node("y = MatMul(x, w)"), want: "[1, 2] and [3] cannot be multiplied"},
		"undefined":     {model: row().Node("y = Relu(z)"), want: `"z": the graph reads this name but does not define it`},
		"defined twice": {model: row().Nodes("y = Relu(x)", "y = Tanh(x)"), want: "twice"},
		"cycle":         {model: row().Nodes("a = Add(x, y)", "y = Relu(a)"), want: "its own result"},

		"open size":        {model: model(13, batch, 2).Node("y = Relu(x)"), want: `input "x": its size is not fixed; add --shape x=1,`},
		"misspelt output":  {row().Node("y = Relu(x)").Output("action"), `did you mean "action"?`, Options{Outputs: []string{"acton"}}},
		"unknown back end": {row().Node("y = Relu(x)"), `--backends: there is no "sse"`, Options{Backends: []string{"sse"}}},
		"misspelt input":   {detector(), `did you mean "rate"?`, Options{Sets: []string{"rat=8000"}}},
		"shape too short":  {detector(), "the file has the shape ?,? for it", Options{Shapes: []string{"audio=4"}}},
		"shape with x":     {detector(), "write the sizes with commas", Options{Shapes: []string{"audio=1x4"}}},
		"fraction for int": {detector(), "int64, which cannot hold 0.5", Options{Sets: []string{"rate=0.5"}}},
		"state of two sizes": {
			detector(), "a state keeps its size", Options{Shapes: []string{"audio=1,4"}, Sets: []string{"rate=8000"}, States: []string{"level=audio"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := importWith(c.model, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got error %.500v, want one that says %q", err, c.want)
			}
		})
	}
}

func TestSmallFilesCannotAskForMuch(t *testing.T) {
	large := func() *onnxtest.Model {
		return model(18, 2).Scalar("zero", 0).Scalar("one", 1).Scalar("many", 1e9).Ints("square", 30_000, 30_000).
			Nodes("ones = Expand(one, square)", "count = Range(zero, many, one)")
	}
	endless := onnxtest.New(18).Input("i").Input("on").Input("a", 1, 2).Node("b = Sin(a)").Output("on", "b")
	image := func() *onnxtest.Model { return model(18, 1, 2, 2).Weight("w", []int{1, 1, 1, 1}, 2) }
	for name, m := range map[string]*onnxtest.Model{
		"impossible shape":    large().Ints("s", 1<<40, 1<<40).Node("y = Expand(one, s)"),
		"huge output":         large().Nodes("s = ReduceSum(x)", "y = Mul(ones, s)"),
		"huge range":          large().Nodes("a = Sin(count)", "b = ReduceSum(a)", "y = Add(x, b)"),
		"huge table":          large().Node("y = Gather(count, x)"),
		"huge product":        large().Nodes("a = MatMul(ones, ones)", "b = ReduceSum(a)", "y = Add(x, b)"),
		"huge transform":      model(18, 600_000, 1).Node("y = DFT(x)"),
		"huge padding":        image().Node("y = Conv(x, w)", "pads", []int{9000, 9000, 9000, 9000}),
		"huge image":          image().Vector("s", 1, 1, 1e8, 1).Node("y = Resize(x, , s)", "mode", "cubic"),
		"huge input":          model(18, 40_000, 40_000).Node("y = Relu(x)"),
		"endless loop":        large().Node("y = Loop(, , x)", "body", endless),
		"endless function":    large().Node("y = f.F(x)").Function("out = f.F(in)", onnxtest.New(13).Node("out = f.F(in)")),
		"doubling functions":  doubling(),
		"lying about weights": model(18, 2).Initializer(onnxtest.Tensor("w", onnxfile.Float32, 2, 1<<29).Raw([]float32{1})).Node("y = MatMul(x, w)"),
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			if used := allocated(func() { _, err = tryImport(m) }); err == nil || used > 1<<29 {
				t.Errorf("got error %.300v after allocating %d MB", err, used>>20)
			}
		})
	}
}
