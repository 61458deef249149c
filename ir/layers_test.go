package ir_test

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir"
)

// This file holds each layer to its definition in plain loops, for one item of a batch.

// plain is a layer with its tensors.
type plain struct {
	*desc.Node
	weights map[string][]float64
	initial [][]float64
}

var definitions = map[desc.Kind]func(l plain, x ir.Array, out []int) []float64{
	desc.Conv: plain.conv, desc.Pool: plain.pool, desc.Attention: plain.attention, desc.Embedding: plain.embedding,
	desc.RNN: plain.recurrent, desc.GRU: plain.recurrent, desc.LSTM: plain.recurrent,
}

func TestLayersFollowTheirDefinitions(t *testing.T) {
	for kind, define := range definitions {
		for seed := range uint64(60) {
			d := randnet.Options{Kinds: []desc.Kind{kind}, MaxNodes: 3, MaxWidth: 8, Stateless: true}.New(seed)
			weights := randnet.Weights(d, seed)
			values := valuesOf(d, weights, seed)
			for _, n := range d.Nodes {
				if n.Kind != kind || len(n.From) > 1 {
					continue
				}
				if got, want := values[n], apply(define, n, weights, values); !floats.EqualApprox(got, want, 1e-12) {
					t.Fatalf("%s is %v, want %v\n%s", n.Name, got, want, d.Source)
				}
			}
		}
	}
}

// valuesOf evaluates every input and node.
func valuesOf(d *desc.Description, weights map[string][]float64, seed uint64) map[*desc.Node][]float64 {
	random, x := rand.New(rand.NewPCG(seed, 0)), make([]float64, d.NumInputs())
	for i := range x {
		x[i] = 2*random.Float64() - 1
	}
	d.Outputs, d.Loss = slices.Concat(d.Inputs, d.Nodes), desc.Loss{Kind: desc.SSE}
	for _, n := range d.Outputs {
		n.Standardize = false
	}
	y, values := ir.Lower(d).Forward(weights, x), map[*desc.Node][]float64{}
	for _, n := range d.Outputs {
		values[n], y = y[:n.Size], y[n.Size:]
	}
	return values
}

func apply(define func(plain, ir.Array, []int) []float64, n *desc.Node, weights map[string][]float64, values map[*desc.Node][]float64) (y []float64) {
	source, items, in, out := n.From[0].Node, 1, n.From[0].Shape(), n.Shape
	if n.Batched {
		items, in, out = in[0].Int(), in[1:], out[1:]
	}
	for i := range items {
		l := plain{Node: n, weights: weights}
		for _, s := range n.Cell.Initial {
			l.initial = append(l.initial, row(values[s.Node], i, s.Len()/items))
		}
		y = append(y, define(l, ir.Array{Shape: in.Ints(), Data: row(values[source], i, in.Size())}, out.Ints())...)
	}
	return y
}

func row(matrix []float64, i, width int) []float64 { return matrix[i*width:][:width] }

// tensor is zeros for a bias that is left out.
func (l plain) tensor(param string) []float64 {
	if t, ok := l.Tensor(param); ok {
		return l.weights[t.Name()]
	}
	return make([]float64, 4*l.Units)
}

// points yields the positions of a shape in row-major order.
func points(shape []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		for i := range shapes.Fixed(shape...).Size() {
			at := make([]int, len(shape))
			for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
				at[axis], rest = rest%shape[axis], rest/shape[axis]
			}
			if !yield(i, at) {
				return
			}
		}
	}
}

// tap is where a tap of the window at a place meets an image: its index, or −1 in the padding.
func (l plain) tap(place, tap, image []int) (index int, isInPadded bool) {
	s, isInside := l.Sliding, true
	isInPadded = true
	for axis, size := range image {
		at := place[axis]*s.Stride[axis] + tap[axis]*s.Dilation[axis] - s.Padding[axis][0]
		index, isInside, isInPadded = index*size+at, isInside && at >= 0 && at < size, isInPadded && at < size+s.Padding[axis][1]
	}
	if !isInside {
		index = -1
	}
	return index, isInPadded
}

func (l plain) conv(x ir.Array, out []int) []float64 {
	s, y, weight := l.Sliding, make([]float64, shapes.Fixed(out...).Size()), l.tensor("weight")
	coarse, fine := out, x.Shape // the windows lie on the fine side
	if s.Transposed {
		coarse, fine = fine, coarse
	}
	members, area, taps := fine[0]/s.Groups, shapes.Fixed(fine[1:]...).Size(), shapes.Fixed(s.Kernel...).Size()
	for c, place := range points(coarse) {
		for k, tap := range points(append([]int{members}, s.Kernel...)) {
			f, _ := l.tap(place[1:], tap[1:], fine[1:])
			w, channel := weight[place[0]*members*taps+k], place[0]/(coarse[0]/s.Groups)*members+tap[0]
			if f >= 0 && s.Transposed {
				y[channel*area+f] += w * x.Data[c]
			} else if f >= 0 {
				y[c] += w * x.Data[channel*area+f]
			}
		}
	}
	for i, place := range points(out) {
		y[i] += l.tensor("bias")[place[0]]
	}
	return activate(l.Activation, ir.Array{Shape: out, Data: y})
}

func activate(a desc.Activation, x ir.Array) []float64 {
	text := string(a)
	if a == desc.Softmax {
		text += "(x, axis=0)"
	} else if a.Formula() == nil {
		text += "(x)"
	}
	y, err := ir.Evaluate(text, map[string]ir.Array{"x": x})
	if err != nil {
		panic(fmt.Sprint(text, err))
	}
	return y.Data
}

func (l plain) pool(x ir.Array, out []int) (y []float64) {
	for _, place := range points(out) {
		var window []float64
		count := 0.0
		for _, tap := range points(l.Sliding.Kernel) {
			i, isInPadded := l.tap(place[1:], tap, x.Shape[1:])
			if i >= 0 {
				window = append(window, row(x.Data, place[0], len(x.Data)/x.Shape[0])[i])
			}
			if i >= 0 || isInPadded && !l.Sliding.SkipPadding {
				count++
			}
		}
		if l.Sliding.By == desc.MaxPool {
			y = append(y, floats.Max(window))
		} else {
			y = append(y, floats.Sum(window)/count)
		}
	}
	return y
}

func (l plain) embedding(ids ir.Array, _ []int) (y []float64) {
	for _, id := range ids.Data {
		y = append(y, row(l.tensor("weight"), int(math.RoundToEven(id)), l.Units)...)
	}
	return y
}

func affine(matrix, bias, v []float64) (y []float64) {
	for weights := range slices.Chunk(matrix, len(v)) {
		y = append(y, floats.Dot(weights, v)+bias[len(y)])
	}
	return y
}

func (l plain) attention(x ir.Array, _ []int) (y []float64) {
	var projected [][]float64
	for v := range slices.Chunk(x.Data, x.Shape[1]) {
		projected = append(projected, affine(l.tensor("in_weight"), l.tensor("in_bias"), v))
	}
	size := x.Shape[1] / l.Heads
	for step, asking := range projected {
		mixed, seen := make([]float64, x.Shape[1]), projected
		if l.Causal {
			seen = projected[:step+1]
		}
		for head := range l.Heads {
			total := 0.0
			for _, asked := range seen {
				share := math.Exp(floats.Dot(row(asking, head, size), row(asked, l.Heads+head, size)) / math.Sqrt(float64(size)))
				floats.AddScaled(row(mixed, head, size), share, row(asked, 2*l.Heads+head, size))
				total += share
			}
			floats.Scale(1/total, row(mixed, head, size))
		}
		y = append(y, affine(l.tensor("out_weight"), l.tensor("out_bias"), mixed)...)
	}
	return y
}

func (l plain) recurrent(x ir.Array, _ []int) []float64 {
	steps, finals := make([][]float64, x.Shape[0]), []float64(nil)
	for direction, ending := range l.Cell.Directions() {
		state := [2][]float64{make([]float64, l.Units), make([]float64, l.Units)}
		for k, both := range l.initial {
			state[k] = row(both, direction, l.Units)
		}
		for step := range steps {
			if direction > 0 || l.Cell.Reverse {
				step = len(steps) - 1 - step
			}
			state[0], state[1] = l.step(ending, row(x.Data, step, x.Shape[1]), state[0], state[1])
			steps[step] = append(steps[step], state[0]...)
		}
		finals = append(finals, state[0]...)
	}
	if l.Cell.Last {
		return finals
	}
	return slices.Concat(steps...)
}

func (l plain) step(ending string, x, hidden, cell []float64) (nextHidden, nextCell []float64) {
	recall := func(v []float64) []float64 {
		return affine(l.tensor("weight_hh"+ending), l.tensor("bias_hh"+ending), v)
	}
	fed, recalled := affine(l.tensor("weight_ih"+ending), l.tensor("bias_ih"+ending), x), recall(hidden)
	block := func(v []float64, i int) []float64 { return row(v, i, l.Units) }
	add := func(a, b []float64) []float64 { return floats.AddTo(make([]float64, l.Units), a, b) }
	mul := func(a, b []float64) []float64 { return floats.MulTo(make([]float64, l.Units), a, b) }
	through := func(a desc.Activation, v []float64) []float64 {
		return activate(a, ir.Array{Shape: []int{l.Units}, Data: v})
	}
	sum := func(i int) []float64 { return add(block(fed, i), block(recalled, i)) }
	gate := func(i, peephole int, cell []float64) []float64 {
		return through(cmp.Or(l.Cell.GateActivation, desc.Sigmoid), add(sum(i), mul(block(l.tensor("weight_peephole"+ending), peephole), cell)))
	}
	switch l.Kind {
	case desc.LSTM:
		cell = add(mul(gate(1, 1, cell), cell), mul(gate(0, 0, cell), through(l.Activation, sum(2))))
		return mul(gate(3, 2, cell), through(l.Cell.CellActivation, cell)), cell
	case desc.GRU:
		reset, update := gate(0, 0, cell), gate(1, 0, cell)
		past := mul(reset, block(recalled, 2))
		if l.Cell.ResetBefore {
			past = block(recall(mul(reset, hidden)), 2)
		}
		next := through(l.Activation, add(block(fed, 2), past))
		for i, z := range update {
			next[i] = (1-z)*next[i] + z*hidden[i]
		}
		return next, cell
	}
	return through(l.Activation, sum(0)), cell
}

func TestAStreamIsItsSequenceOneStepAtATime(t *testing.T) {
	for _, kind := range []desc.Kind{desc.RNN, desc.GRU, desc.LSTM} {
		const layer = "input = [{ name = 'x', %s }]\nnode.y = { kind = %q, from = 'x', units = 3, stream = %v }"
		whole, stream := parse(t, fmt.Sprintf(layer, "shape = [3, 2]", kind, false)), parse(t, fmt.Sprintf(layer, "size = 2", kind, true))
		weights, xs := randnet.Weights(whole, 1), []float64{1, -2, 0.5, 0, -1, 3}
		var got, y, state []float64
		for x := range slices.Chunk(xs, 2) {
			y, state = ir.Lower(stream).Step(weights, state, x)
			got = append(got, y...)
		}
		if want := ir.Lower(whole).Forward(weights, xs); !floats.EqualApprox(got, want, 1e-14) {
			t.Errorf("%s: got %v, want %v", kind, got, want)
		}
	}
}

func TestStatesChangeAtOnce(t *testing.T) {
	m := ir.Lower(parse(t, `
		input = [{ name = "x", size = 1 }]
		state = [{ name = "a", size = 1, next = "b" }, { name = "b", size = 1, next = "y" }]
		node.y = { kind = "formula", value = "a + x" }`))
	if y, state := m.Step(nil, []float64{1, 2}, []float64{10}); y[0] != 11 || !slices.Equal(state, []float64{2, 11}) {
		t.Errorf("got %v and the state %v", y, state)
	}
}

func TestAStrayIDGivesARowOfNaN(t *testing.T) {
	m := ir.Lower(parse(t, "input = [{ name = 'x', size = 6 }]\nnode.y = { kind = 'embedding', from = 'x', count = 2, units = 1 }"))
	got := m.Forward(map[string][]float64{"y.weight": {7, 8}}, []float64{-0.4, 1.4, -1, 2, nan, inf})
	if want := "[7 8 NaN NaN NaN NaN]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestTheGraphDoesNotGrowWithTheImageOrTheSteps(t *testing.T) {
	size := func(side int) int {
		return ir.Lower(parse(t, fmt.Sprintf(`
			input = [{ name = "x", shape = [2, %d, %[1]d] }]
			node.edges = { kind = "conv", from = "x", channels = 4, kernel = %d, padding = "same" }
			node.memory = { kind = "lstm", from = "edges[0]", units = 4 }
			node.y = { kind = "attention", from = "memory" }`, side, side/2))).Graph.Len()
	}
	if small, large := size(6), size(200); large > small {
		t.Errorf("the graph has %d values, and %d for a larger image", small, large)
	}
}

func parse(t *testing.T, src string) *desc.Description {
	t.Helper()
	d, err := desc.Parse("net.toml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return d
}
