package onnx

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

// outline lists each node's kind, with its activation if it has one.
func outline(m *Imported) string {
	var words []string
	for _, n := range m.Description.Nodes {
		words = append(words, strings.TrimSuffix(strings.TrimSuffix(string(n.Kind)+":"+string(n.Activation), "identity"), ":"))
	}
	return strings.Join(words, " ")
}

// convolutional pads, convolves, normalises, pools and classifies an image, as Keras would export it.
func convolutional() *onnxtest.Model {
	m := wavy(wavy(wavy(model(13, 4, 4, 2), "w", 3, 2, 3, 3), "gain", 3), "v", 12, 2).Vector("variance", 1, 2, 3).Vector("b", 0.1, 0.2, -0.1)
	return m.Ints("p", 0, 1, 1, 0, 0, 1, 1, 0).Node("padded = Pad(x, p)").Node("image = Transpose(padded)", "perm", []int{0, 3, 1, 2}).
		Nodes("c = Conv(image, w)", "n = BatchNormalization(c, gain, b, b, variance)", "a = Tanh(n)").
		Node("m = MaxPool(a)", "kernel_shape", []int{2, 2}, "strides", []int{2, 2}).Node("last = Transpose(m)", "perm", []int{0, 2, 3, 1}).
		Nodes("flat = Flatten(last)", "y = MatMul(flat, v)")
}

// sequential reads three steps both ways, and weighs the last states.
func sequential() *onnxtest.Model {
	return wavy(recurrent(4, 2), "v", 4, 2).Ints("row", 1, 4).Node("all, h = LSTM(x, w, r, b)", "direction", "bidirectional").
		Nodes("last = Reshape(h, row)", "y = MatMul(last, v)")
}

func TestLayersAreNodes(t *testing.T) {
	tied := wavy(model(13, 3), "w", 3, 3).Nodes("a = MatMul(x, w)", "b = Relu(a)", "c = MatMul(b, w)", "t = Transpose(w)", "y = MatMul(c, t)")
	for name, c := range map[string]struct {
		model   *onnxtest.Model
		outline string
		weights int
	}{
		"convolutional": {convolutional(), "formula conv:tanh pool dense", 54 + 3 + 24},
		"recurrent":     {sequential(), "lstm:tanh dense", 2*(16+16+16) + 8},
		"dense as Conv": {wavy(wavy(model(13, 3, 1, 1), "w", 2, 3, 1, 1), "b", 2).Nodes("a = Conv(x, w, b)", "y = Relu(a)"), "dense:relu", 8},
		"one-hot":       {allCases()["one-hot product with a bias"].model, "formula embedding", 4},
		"cut short":     {allCases()["LSTM cut short"].model, "lstm:tanh formula", 48 + 3},
		"tied":          {tied, "dense:relu dense formula", 9},
		"rounded twice": {allCases()["rounded twice"].model, "formula", 0},
	} {
		if m := mustImport(t, c.model); outline(m) != c.outline || m.Description.NumWeights() != c.weights {
			t.Errorf("%s: got %q with %d weights, want %q with %d, from\n%s",
				name, outline(m), m.Description.NumWeights(), c.outline, c.weights, m.Description.Source)
		}
	}
}

func TestAConvolutionThatCutsPatchesHasNoWeights(t *testing.T) {
	x := []float64{1, 2, 3, 4, 5, 6, 7, 8} // two channels
	for name, c := range map[string]struct {
		links   []int // that each channel picks
		weights int
		want    []float64
	}{
		"by channel": {[]int{0, 1, 2, 3}, 0, []float64{1, 3, 2, 4, 5, 7, 6, 8}},
		"by tap":     {[]int{0, 2, 1, 3}, 0, []float64{1, 3, 5, 7, 2, 4, 6, 8}},
		"otherwise":  {[]int{0, 0, 0, 0}, 16, []float64{1, 3, 1, 3, 1, 3, 1, 3}},
	} {
		filter := make([]float64, 16)
		for channel, link := range c.links {
			filter[4*channel+link] = 1
		}
		m := mustImport(t, model(13, 2, 4).Weight("w", []int{4, 2, 2}, filter...).Node("y = Conv(x, w)", "strides", []int{2}))
		if checkForward(t, m, x, c.want); m.Description.NumWeights() != c.weights {
			t.Errorf("%s: got %d weights, want %d", name, m.Description.NumWeights(), c.weights)
		}
	}
}

// chain builds a random model twice: with weights of its own, and with the same weights as inputs.
// The second has no layers and no constants, so it meets none of the first's fusions.
type chain struct {
	*rand.Rand
	stored, fed *onnxtest.Model
	inputs      []float64
	weights     map[string]string // by shape
	last        string
	made        int
}

// side is the size of the three axes of each value, after the batch. So any step may follow any other.
const side = 4

func (c *chain) weight(dims ...int) string {
	key := fmt.Sprint(dims)
	if c.weights[key] == "" || c.IntN(3) > 0 {
		values := randomValues(c.Rand, draft.Size(dims))
		for i := range values {
			values[i] /= 4
		}
		c.made++
		c.weights[key], c.inputs = fmt.Sprint("w", c.made), append(c.inputs, values...)
		c.stored.Weight(c.weights[key], dims, values...)
		c.fed.Input(c.weights[key], dims...)
	}
	return c.weights[key]
}

func (c *chain) ints(values ...int64) string {
	c.made++
	name := fmt.Sprint("i", c.made)
	c.stored.Ints(name, values...)
	c.fed.Ints(name, values...)
	return name
}

// apply adds a node that reads the last value, and then the others.
func (c *chain) apply(op string, others []string, attributes ...any) {
	c.made++
	name := fmt.Sprint("v", c.made)
	text := fmt.Sprintf("%s = %s(%s)", name, op, strings.Join(append([]string{c.last}, others...), ", "))
	c.stored.Node(text, attributes...)
	c.fed.Node(text, attributes...)
	c.last = name
}

func (c *chain) step(earlier []string) {
	with, groups := func(names ...string) []string { return names }, oneOf(c.Rand, 1, 2, side)
	switch c.IntN(12) {
	case 0:
		c.apply(oneOf(c.Rand, "Relu", "Tanh", "Neg", "Softmax", "HardSigmoid"), nil)
	case 1, 2, 3:
		c.apply(oneOf(c.Rand, "Add", "Sub", "Mul"), with(c.weight(oneOf(c.Rand, []int{1}, []int{side}, []int{side, 1}, []int{side, 1, 1})...)))
	case 4:
		c.apply("Add", with(oneOf(c.Rand, earlier...)))
	case 5:
		order := c.Perm(3)
		c.apply("Transpose", nil, "perm", []int{0, order[0] + 1, order[1] + 1, order[2] + 1})
	case 6:
		c.apply("MatMul", with(c.weight(side, side)))
	case 7:
		before := c.Int64N(3)
		c.apply("Pad", with(c.ints(0, 0, before, 1, 0, 0, 2-before, 0)))
		c.apply("Conv", with(c.weight(side, side/groups, 3, 2)), "group", groups)
	case 8:
		c.apply("ConvTranspose", with(c.weight(side, side/groups, 2, 2), c.weight(side)), "group", groups, "strides", []int{2, 2})
		c.apply("Mul", with(c.weight(side, 1, 1)))
		c.apply("AveragePool", nil, "kernel_shape", []int{2, 2}, "strides", []int{2, 2})
	case 9:
		c.apply("LayerNormalization", with(c.weight(side), c.weight(side)), "epsilon", 0.1)
	case 10:
		gates := 3 + c.IntN(2)
		c.apply("Reshape", with(c.ints(side, side, side)))
		c.apply([]string{"GRU", "LSTM"}[gates-3], with(c.weight(1, gates*side, side), c.weight(1, gates*side, side), c.weight(1, 2*gates*side)),
			"direction", oneOf(c.Rand, "forward", "reverse"), "linear_before_reset", c.IntN(2))
		c.apply("Reshape", with(c.ints(1, side, side, side)))
	case 11:
		c.apply("ArgMax", nil, "axis", 3, "keepdims", 0)
		ids := c.last
		c.last = c.weight(side, side)
		c.apply("Gather", with(ids))
	}
}

func TestFusionsChangeNoValue(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		start := func() *onnxtest.Model { return onnxtest.New(17).Input("x", 1, side, side, side) }
		c := chain{Rand: r, stored: start(), fed: start(), inputs: randomValues(r, side*side*side), weights: map[string]string{}, last: "x"}
		var values []string
		for range 6 {
			values = append(values, c.last)
			c.step(values)
		}
		fed := mustImport(t, c.fed.Output(c.last))
		want := ir.Lower(fed.Description).Forward(weightsOf(fed), c.inputs)
		checkForward(t, mustImport(t, c.stored.Output(c.last)), slices.Clip(c.inputs[:side*side*side]), want)
	}
}
