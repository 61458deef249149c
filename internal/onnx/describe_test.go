package onnx

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func randomValues(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(float32(r.NormFloat64()))
	}
	return values
}

// policy is a scaled perceptron with a skip link and batch normalisation, named as PyTorch names things.
func policy() *onnxtest.Model {
	r := rand.New(rand.NewPCG(1, 2))
	return onnxtest.New(17).Input("obs", batch, 2).Output("action").
		Vector("obs_mean", 0.1, -2).Vector("obs_std", 0.5, 3).Scalar("limit", 1.5).
		Weight("onnx::MatMul_7", []int{2, 2}, randomValues(r, 4)...).Vector("net.0.bias", randomValues(r, 2)...).
		Vector("bn.weight", 1.1, 0.9).Vector("bn.bias", 0.1, 0.2).Vector("bn.running_mean", 1, 2).Vector("bn.running_var", 3, 8).
		Weight("head.weight", []int{2, 4}, randomValues(r, 8)...).
		Nodes("a = Sub(obs, obs_mean)", "b = Div(a, obs_std)", "c = MatMul(b, onnx::MatMul_7)", "d = Add(net.0.bias, c)", "e = Tanh(d)").
		Node("f = BatchNormalization(e, bn.weight, bn.bias, bn.running_mean, bn.running_var)", "epsilon", 1.0).
		Node("g = Concat(f, b)", "axis", 1).Node("h = Gemm(g, head.weight)", "transB", 1).Node("action = Mul(h, limit)")
}

func TestReadsAsWrittenByHand(t *testing.T) {
	const want = `# Imported from "model.onnx".

version = 1
weights = "net.safetensors"

[[input]]
name = "obs"
size = 2

[node.obs_scaled]
kind = "formula"
value = "(obs - offset) / scale"
frozen = true
params = { offset = [0.1, -2], scale = [0.5, 3] }

[node.net_0]
from = "obs_scaled"
units = 2
activation = "tanh"

[node.net_0_norm]
kind = "formula"
value = "(net_0 - mean) / deviation * weight + bias"

[node.net_0_norm.params]
mean = { start = [1, 2], fixed = true }
deviation = { start = [2, 3], fixed = true }
weight = { shape = [2] }
bias = { shape = [2] }

[node.head]
from = ["net_0_norm", "obs_scaled"]
units = 2
bias = false

[node.action]
kind = "formula"
value = "head * 1.5"
`
	for range 10 {
		if diff := cmp.Diff(want, string(mustImport(t, policy()).Description.Source)); diff != "" {
			t.Fatal(diff)
		}
	}
}

// layer starts a model in which z is a layer's sum.
func layer() *onnxtest.Model {
	return model(20, 1).Weight("w", []int{1, 2}, 1, -2).Vector("b", 0.5, 0.25).Nodes("p = MatMul(x, w)", "z = Add(p, b)").
		Scalar("half", 0.5).Scalar("one", 1).Scalar("root", math.Sqrt2).Scalar("twenty", 20)
}

func TestIdiomsBecomeOneDenseNode(t *testing.T) {
	for _, c := range []struct {
		activation desc.Activation
		nodes      []string
		want       func(float64) float64
	}{
		{"relu", []string{"a = Identity(z)", "d = Dropout(a)", "e = Relu(d)", "y = Flatten(e)"}, func(x float64) float64 { return max(x, 0) }},
		{"relu", []string{"zero = Sub(one, one)", "y = Max(zero, z)"}, func(x float64) float64 { return max(x, 0) }},
		{"gelu", []string{"n = Neg(z)", "a = Div(n, root)", "e = Erf(a)", "s = Sub(one, e)", "m = Mul(half, z)", "y = Mul(m, s)"}, gelu},
		{"leaky_relu", []string{"y = LeakyRelu(z)"}, below(func(x float64) float64 { return x / 100 })},
		{"elu", []string{"y = Elu(z)"}, below(math.Expm1)},
		{"elu", []string{"y = Celu(z)"}, below(math.Expm1)},
		{"elu", []string{"zero = Sub(one, one)", "g = Greater(z, zero)", "safe = Where(g, zero, z)", "e = Exp(safe)", "m = Sub(e, one)", "y = Where(g, z, m)"}, below(math.Expm1)},
		{"silu", []string{"s = Sigmoid(z)", "y = Mul(s, z)"}, func(x float64) float64 { return x * sigmoid(x) }},
		{"softplus", []string{"s = Softplus(z)", "g = Greater(z, twenty)", "y = Where(g, z, s)"}, softplus},
		{"gelu", []string{"a = Div(z, root)", "e = Erf(a)", "s = Add(e, one)", "m = Mul(z, s)", "y = Mul(m, half)"}, gelu},
		{"gelu", []string{"a = Div(z, root)", "e = Erf(a)", "s = Add(one, e)", "m = Mul(half, z)", "y = Mul(s, m)"}, gelu},
	} {
		m := mustImport(t, layer().Nodes(c.nodes...))
		if nodes := m.Description.Nodes; len(nodes) != 1 || nodes[0].Activation != c.activation || !nodes[0].Bias {
			t.Errorf("want one dense node with %s, got\n%s", c.activation, m.Description.Source)
		}
		checkForward(t, m, []float64{1}, []float64{c.want(1.5), c.want(-1.75)})
	}
}

func TestNearIdiomsStayAsTheyAre(t *testing.T) {
	// The sigmoid is of another value, and the layer is read before its bias too.
	m := mustImport(t, layer().Nodes("s = Sigmoid(p)", "y = Mul(z, s)"))
	checkForward(t, m, []float64{1}, []float64{1.5 * sigmoid(1), -1.75 * sigmoid(-2)})

	m = mustImport(t, layer().Node("y = Tanh(z)").Output("z"))
	checkForward(t, m, []float64{1}, []float64{math.Tanh(1.5), math.Tanh(-1.75), 1.5, -1.75})

	// In float64, the attribute's 0.01 is not that of leaky_relu.
	m = mustImport(t, onnxtest.New(16).Of(onnxfile.Float64).Input("x", 1, 1).Node("y = LeakyRelu(x)").Output("y"))
	if d := m.Description; d.Precision != desc.Float64 || !strings.Contains(d.Nodes[0].Text, "0.009999999776482582") {
		t.Errorf("want the exact slope in float64, got\n%s", d.Source)
	}
}

func TestSpelledOutLayerNorm(t *testing.T) {
	m := mustImport(t, model(11, 2).Scalar("two", 2).Scalar("epsilon", 0.75).Vector("g", 2, 4).Vector("b", 10, 20).
		Node("m = ReduceMean(x)", "axes", []int{-1}).Nodes("d = Sub(x, m)", "q = Pow(d, two)").
		Node("v = ReduceMean(q)", "axes", []int{-1}).
		Nodes("e = Add(v, epsilon)", "s = Sqrt(e)", "n = Div(d, s)", "a = Mul(n, g)", "y = Add(a, b)"))
	if nodes := m.Description.Nodes; len(nodes) != 1 || nodes[0].Kind != desc.LayerNorm {
		t.Errorf("want one layernorm node, got\n%s", m.Description.Source)
	}
	checkForward(t, m, []float64{1, 2}, []float64{9, 22})
}

func TestClassesBecomeLabels(t *testing.T) {
	scores := func() *onnxtest.Model {
		return onnxtest.New(13).Input("x", batch, 2).Of(onnxfile.Int64).Output("label").Of(onnxfile.Float32).Node("p = Softmax(x)")
	}
	tail := func(m *onnxtest.Model) *onnxtest.Model {
		return m.Ints("classes", -1, 1<<60+1).Node("best = ArgMax(p)", "axis", 1).Node("label = ai.onnx.ml.ArrayFeatureExtractor(classes, best)")
	}
	names := []string{"no", "\"yes\"\n"}
	for name, c := range map[string]struct {
		model *onnxtest.Model
		want  []string
	}{
		"ZipMap": {scores().Node("map = ai.onnx.ml.ZipMap(p)", "classlabels_strings", names).Of(onnxfile.Undefined).Output("map"), names},
		"ArgMax": {tail(scores()).Output("p"), []string{"-1", "1152921504606846977"}},
		"LinearClassifier": {
			scores().Node("label, s = ai.onnx.ml.LinearClassifier(x)", "classlabels_strings", names, "coefficients", count(4), "post_transform", "SOFTMAX").
				Node("y = ai.onnx.ml.Normalizer(s)", "norm", "L1").Output("y"),
			names,
		},
		"other scores": {tail(scores()).Node("y = Neg(p)").Output("y"), nil},
	} {
		if got := mustImport(t, c.model).Description.Labels; !slices.Equal(got, c.want) {
			t.Errorf("%s: got labels %q, want %q", name, got, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for weight, want := range map[string]string{
		"encoder.fc1.weight":                         "fc1",
		"layers.2.weight":                            "layers_2",
		"sequential/dense_1/MatMul/ReadVariableOp:0": "dense_1",
		"fc_2_MatMul_W":                              "fc_2",
		"größe */ \"x\".bias":                        "x",
		"coefficient1":                               "hidden1",
		"0.weight":                                   "hidden1",
		"y.weight":                                   "y_layer",
		"conv2d_3.w_0":                               "conv2d_3",
		"rnn.weight_ih_l0_reverse":                   "rnn",
		"model/dense/Reshape_1:0_quantized":          "dense",
		"pi.weight":                                  "pi_2",
	} {
		m := onnxtest.New(13).Input("input.1", batch, 1).Weight(weight, []int{1, 1}, 2).
			Nodes("7 = MatMul(input.1, "+weight+")", "y = Exp(7)").Output("y")
		if got := mustImport(t, m).Description.Nodes[0].Name; got != want {
			t.Errorf("the layer of %q is named %q, want %q", weight, got, want)
		}
	}
}

func TestLongChainsAreCutIntoNodes(t *testing.T) {
	m, last := model(13, 1).Scalar("one", 1), "x"
	for i := range 3000 {
		next := "v" + strconv.Itoa(i)
		m.Node(next + " = Sub(one, " + last + ")")
		last = next
	}
	checkForward(t, mustImport(t, m.Node("y = Identity("+last+")")), []float64{5}, []float64{5})
}
