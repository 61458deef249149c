package onnx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxtest"
)

func TestEveryUnsupportedNodeIsNamed(t *testing.T) {
	m := model(13, 2).Output("mean").
		Nodes("mean = Tanh(x)", "a = Conv(mean)", "b = Relu(a)", "c = Conv(b)", "noise = RandomNormalLike(x)", "d = com.acme.Relu(c)", "y = Add(d, noise)").
		Node("unread = LSTM(x)")
	const want = `model.onnx: the operator Conv is not supported: node "node_a", node "node_c"
model.onnx: the operator com.acme.Relu is not supported: node "node_d"
model.onnx: the operator RandomNormalLike is not supported: node "node_noise"
model.onnx: the other outputs can be imported: add --outputs mean`
	if _, err := tryImport(m); err == nil || err.Error() != want {
		t.Errorf("got error %v; %s", err, cmp.Diff(want, fmt.Sprint(err)))
	}
	checkForward(t, mustImport(t, m, "mean", "x"), []float64{0, 1}, []float64{0, math.Tanh(1), 0, 1})
}

func TestNoMendWhereNoneHelps(t *testing.T) {
	_, err := tryImport(model(13, 2).Nodes("a = Flatten(x)", "y = Conv(a)"))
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
	row := func() *onnxtest.Model { return model(15, 2).Scalar("one", 1).Scalar("five", 5).Vector("c", 1, 2) }
	for name, c := range map[string]struct {
		model   *onnxtest.Model
		want    string
		outputs []string
	}{
		"softmax over the batch": {model: row().Node("y = Softmax(x)", "axis", 0), want: `Softmax node "node_y": it mixes the samples`},
		"sum of all":             {model: row().Node("y = ReduceSum(x)"), want: "mixes the samples"},
		"one sample picked":      {model: row().Ints("first", 0).Nodes("a = Gather(x, first)", "y = Sub(x, a)"), want: "mixes the samples"},
		"divided by batch size": {
			model: row().Node("n = Shape(x)", "end", 1).Node("f = Cast(n)", "to", 1).Node("y = Div(x, f)"),
			want:  "depends on the size of the batch",
		},
		"softplus cut early": {model: row().Nodes("s = Softplus(x)", "g = Greater(x, five)", "y = Where(g, x, s)"), want: "computed condition"},
		"step":               {model: row().Node("g = Greater(x, one)").Node("y = Cast(g)", "to", 1), want: "comparison"},
		"rounding":           {model: row().Node("i = Cast(x)", "to", 7).Node("y = Cast(i)", "to", 1), want: "casts to int64"},
		"floor":              {model: row().Node("y = Floor(x)"), want: "reads computed values"},
		"integer division":   {model: onnxtest.New(13).Of(onnxfile.Int64).Input("x", 2).Node("y = Div(x, x)").Output("y"), outputs: []string{"y"}, want: "computes with int64"},
		"random dropout": {
			model: row().Initializer(onnxtest.Tensor("on", onnxfile.Bool).Raw([]uint8{1})).Node("y = Dropout(x, , on)"), want: "evaluation mode",
		},
		"training statistics": {model: row().Node("y = BatchNormalization(x, c, c, c, c)", "training_mode", 1), want: "evaluation mode"},
		"only a class": {
			model: onnxtest.New(13).Input("x", batch, 2).Nodes("p = Relu(x)", "y = ArgMax(p)").Of(onnxfile.Int64).Output("y"),
			want:  "add --outputs p",
		},
		"misspelt output": {model: row().Node("y = Relu(x)").Output("action"), outputs: []string{"acton"}, want: `did you mean "action"?`},
		"old opset":       {model: model(6, 2).Node("y = Relu(x)"), want: "opset 6"},
		"unknown opset":   {model: model(99, 2).Node("y = Relu(x)"), want: "opset 99"},
		"sequence":        {model: model(13, batch, 2).Node("y = Relu(x)"), want: `input "x": its size is not fixed`},
		"wide input":      {model: model(13, 20_000).Node("y = Relu(x)"), want: "from 1 to 16384"},
		"wrong shapes":    {model: row().Vector("w", 1, 2, 3).Node("y = MatMul(x, w)"), want: "[1 2] and [3] cannot be multiplied"},
		"infinity":        {model: row().Vector("w", 1, math.Inf(1)).Node("y = Add(x, w)"), want: "must be finite"},
		"undefined":       {model: row().Node("y = Relu(z)"), want: `"z": the graph reads this name but does not define it`},
		"defined twice":   {model: row().Nodes("y = Relu(x)", "y = Tanh(x)"), want: "twice"},
		"cycle":           {model: row().Nodes("a = Add(x, y)", "y = Relu(a)"), want: "its own result"},
		"huge constant":   {model: row().Ints("s", 1<<40, 1<<40).Node("y = Expand(one, s)"), want: "too large"},
		"endless function": {
			model: row().Node("y = f.F(x)").Function("out = f.F(in)", onnxtest.New(13).Node("out = f.F(in)")), want: "call themselves",
		},
		"doubling functions": {model: doubling(), want: "too large or too deep"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := tryImport(c.model, c.outputs...); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got error %.500v, want one that says %q", err, c.want)
			}
		})
	}
}
