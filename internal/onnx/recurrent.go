package onnx

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/shapes"
)

// activation is an element-wise function.
type activation = func(tensor) tensor

// recurrence is an RNN, GRU or LSTM node with its gates in PyTorch's order.
type recurrence struct {
	*node
	kind  desc.Kind
	units int
	x     tensor // [sequences, steps, features]
	ways  []way
}

// way is one direction of a recurrence.
type way struct {
	backwards bool
	tensors   map[string]tensor
	initial   []tensor // each [sequences, units]
	// The activations of the gates, of the new value, and of an LSTM's cell on its way out.
	gate, value, cell activation
	spelled           string // tells whether two ways have the same activations
}

func (n *node) rnn() []tensor { return n.recur(desc.RNN, []int{0}, "tanh") }
func (n *node) gru() []tensor { return n.recur(desc.GRU, []int{1, 0, 2}, "sigmoid", "tanh") }
func (n *node) lstm() []tensor {
	return n.recur(desc.LSTM, []int{0, 2, 3, 1}, "sigmoid", "tanh", "tanh")
}

// recur reads a recurrent node. order lists ONNX's gates as PyTorch has them.
func (n *node) recur(kind desc.Kind, order []int, usual ...string) []tensor {
	r := recurrence{node: n, kind: kind, x: n.filled(0, 3, 3), units: n.filled(2, 3, 3).Dim(2)}
	batchFirst := n.flag("layout")
	if !batchFirst {
		r.x = r.x.Move(1, 0)
	}
	switch n.choice("direction", "forward", "reverse", "bidirectional") {
	case "forward":
		r.ways = []way{{}}
	case "reverse":
		r.ways = []way{{backwards: true}}
	default:
		r.ways = []way{{}, {backwards: true}}
	}
	for i := range r.ways {
		r.readTensors(i, order)
		r.readInitial(i, batchFirst)
	}
	r.readActivations(usual)

	results := r.run()
	sequences, steps, ways, units := r.x.Shape[0], r.x.Shape[1], shapes.Of(len(r.ways)), shapes.Of(r.units)
	results[0] = results[0].Reshape(sequences, steps, ways, units)
	if !batchFirst {
		results[0] = results[0].Move(0, 2)
	}
	for i := 1; i < len(results); i++ {
		results[i] = results[i].Reshape(sequences, ways, units)
		if !batchFirst {
			results[i] = results[i].Move(0, 1)
		}
	}
	return results
}

func (r recurrence) readTensors(i int, order []int) {
	rows := len(order) * r.units
	ofWay := func(input int, dims ...int) tensor {
		return r.shaped(input, shapes.Fixed(slices.Insert(dims, 0, len(r.ways))...)...).At(0, i)
	}
	reordered := func(t tensor, order ...int) tensor {
		gates := make([]tensor, len(order))
		for k, gate := range order {
			gates[k] = t.Part(0, gate*r.units, (gate+1)*r.units)
		}
		return draft.Concat(0, gates...)
	}
	tensors := map[string]tensor{
		"weight_ih": reordered(ofWay(1, rows, r.x.Dim(2)), order...),
		"weight_hh": reordered(ofWay(2, rows, r.units), order...),
	}
	if r.has(3) {
		both := ofWay(3, 2*rows)
		tensors["bias_ih"], tensors["bias_hh"] = reordered(both, order...), reordered(both.Part(0, rows, 2*rows), order...)
	}
	if r.kind == desc.LSTM && r.has(7) && !r.input(7).Is(0) {
		tensors["weight_peephole"] = reordered(ofWay(7, 3*r.units), 0, 2, 1)
	}
	r.ways[i].tensors = tensors
}

func (r recurrence) readInitial(i int, batchFirst bool) {
	inputs, sequences, ways, units := []int{5}, r.x.Shape[0], shapes.Of(len(r.ways)), shapes.Of(r.units)
	if r.kind == desc.LSTM {
		inputs = []int{5, 6}
	}
	for _, input := range inputs {
		state := r.draft.Full(draft.Shape{sequences, units}, 0)
		switch {
		case r.has(input) && batchFirst:
			state = r.shaped(input, sequences, ways, units).At(1, i)
		case r.has(input):
			state = r.shaped(input, ways, sequences, units).At(0, i)
		}
		r.ways[i].initial = append(r.ways[i].initial, state)
	}
}

// recurrentActivations has the formula of each, and the defaults of its alpha and beta.
var recurrentActivations = map[string]struct {
	text        string
	alpha, beta float32
}{
	"relu": {text: "relu(x)"}, "tanh": {text: "tanh(x)"}, "sigmoid": {text: "sigmoid(x)"},
	"softsign": {text: "softsign(x)"}, "softplus": {text: "softplus(x)"},
	"affine":          {"alpha * x + beta", 1, 0},
	"leakyrelu":       {"where(x > 0, x, alpha * x)", 0.01, 0},
	"thresholdedrelu": {"where(x > alpha, x, 0)", 1, 0},
	"scaledtanh":      {"alpha * tanh(beta * x)", 1, 1},
	"hardsigmoid":     {"clip(alpha * x + beta, 0, 1)", 0.2, 0.5},
	"elu":             {"where(x > 0, x, alpha * elu(x))", 1, 0},
}

func (r recurrence) readActivations(usual []string) {
	names := r.words("activations")
	if len(names) == 0 {
		names = slices.Repeat(usual, len(r.ways))
	}
	if len(names) < len(usual)*len(r.ways) {
		refuse("it names %d activations, and needs %d", len(names), len(usual)*len(r.ways))
	}
	// Only the activations that have an alpha or a beta take one from the lists.
	left := map[string][]float64{}
	for _, name := range []string{"alpha", "beta"} {
		if list := r.setting("activation_" + name); list.Exists() {
			left[name] = r.known(list)
		}
	}
	for i := range r.ways {
		w := &r.ways[i]
		places := map[desc.Kind][]*activation{desc.RNN: {&w.value}, desc.GRU: {&w.gate, &w.value}, desc.LSTM: {&w.gate, &w.value, &w.cell}}
		for k, place := range places[r.kind] {
			var spelled string
			*place, spelled = r.activation(strings.ToLower(names[i*len(usual)+k]), left, place != &w.cell)
			w.spelled += spelled + ";"
		}
	}
}

func (r recurrence) activation(name string, left map[string][]float64, clipped bool) (f activation, spelled string) {
	known, ok := recurrentActivations[name]
	if !ok {
		refuse("its activation %q is none that ONNX defines", name)
	}
	operands := draft.Operands(known.text)
	args := make([]tensor, len(operands))
	for i, operand := range operands {
		x := float64(map[string]float32{"alpha": known.alpha, "beta": known.beta}[operand])
		if list := left[operand]; len(list) > 0 {
			x, left[operand] = list[0], list[1:]
		}
		args[i], name = r.number(x), name+" "+strconv.FormatFloat(x, 'g', -1, 64)
	}
	return func(x tensor) tensor {
		if limit := r.setting("clip"); clipped && limit.Exists() {
			x = draft.Compute("clip(x, -limit, limit)", x, limit.Reshape())
		}
		args[slices.Index(operands, "x")] = x
		return draft.Compute(known.text, args...)
	}, name
}

// lengths is the length of each sequence, or the zero tensor if all are whole.
func (r recurrence) lengths() tensor {
	if !r.has(4) || r.isAll(r.input(4), r.x.Shape[1]) {
		return tensor{}
	}
	return r.shaped(4, r.x.Shape[0]).WithAxis(1)
}

// run gives the outputs of all steps and the final states, with the ways joined along the last axis.
func (r recurrence) run() []tensor {
	first, last := r.ways[0], r.ways[len(r.ways)-1]
	fitsNode, cut := !r.flag("input_forget"), r.lengths().Exists()
	for _, t := range first.tensors {
		fitsNode = fitsNode && t.IsConstant()
	}
	if fitsNode && !cut && first.spelled == last.spelled {
		return r.asNode(r.ways...)
	}
	var results []tensor
	for _, w := range r.ways {
		run := r.unrolled
		switch {
		case fitsNode && cut:
			run = r.cutShort
		case fitsNode:
			run = func(w way) []tensor { return r.asNode(w) }
		}
		for i, t := range run(w) {
			if i == len(results) {
				results = append(results, t)
			} else {
				results[i] = draft.Concat(t.Rank()-1, results[i], t)
			}
		}
	}
	return results
}

func (r recurrence) resetsBefore() bool { return r.kind == desc.GRU && !r.flag("linear_before_reset") }

func (r recurrence) asNode(ways ...way) []tensor {
	w := ways[0]
	layer := draft.Recurrence{
		Kind: r.kind, Units: r.units, Tensors: w.tensors, Activation: w.value, GateActivation: w.gate, CellActivation: w.cell,
		Cell: desc.Cell{Bidirectional: len(ways) > 1, Reverse: w.backwards, ResetBefore: r.resetsBefore(), Peephole: w.tensors["weight_peephole"].Exists()},
	}
	for _, back := range ways[1:] {
		for name, t := range back.tensors {
			layer.Tensors[name+"_reverse"] = t
		}
		for i, state := range back.initial {
			w.initial[i] = draft.Concat(1, w.initial[i], state)
		}
	}
	y, hidden, cell := layer.Over(r.x, w.initial...)
	return []tensor{y, hidden, cell}[:1+len(w.initial)]
}

// cutShort runs a node over all steps, and keeps those within each sequence. A node tells its cell
// only at the end, so a model that reads that gets every step written out as well.
func (r recurrence) cutShort(w way) []tensor {
	lengths, forwards, whole := r.lengths(), w, r
	inOrder := func(t tensor) tensor {
		if w.backwards {
			return r.reversed(t, 1, lengths)
		}
		return t
	}
	forwards.backwards, whole.x = false, inOrder(r.x)
	y := whole.asNode(forwards)[0]
	step, length := r.places(y.Shape, 1), lengths.WithAxis(2)
	results := []tensor{
		inOrder(draft.Compute("where(step < length, y, 0)", step, length, y)),
		draft.Compute("where(step == length - 1, y, 0)", step, length, y).Reduce("sum", 1).At(1, 0),
	}
	if r.kind == desc.LSTM && !r.x.Shape[1].Varies() {
		results = append(results, r.unrolled(w)[2])
	}
	return results
}

// unrolled writes out every step, for what no node can say.
func (r recurrence) unrolled(w way) []tensor {
	count, lengths := r.x.Dim(1), r.lengths()
	r.draft.Spend(count)
	driven, state, outputs := draft.Dense(r.x, w.tensors["weight_ih"], w.tensors["bias_ih"]), w.initial, []tensor{}
	for i := range count {
		t := i
		if w.backwards {
			t = count - 1 - i
		}
		next := r.step(w, driven.At(1, t), state)
		output := next[0]
		if lengths.Exists() {
			live := draft.Call("<", r.count(t), lengths)
			output = draft.Compute("where(live, y, 0)", live, output)
			for k := range next {
				next[k] = draft.Call("where", live, next[k], state[k])
			}
		}
		state, outputs = next, append(outputs, output)
	}
	if w.backwards {
		slices.Reverse(outputs)
	}
	return append([]tensor{stacked(1, outputs...)}, state...)
}

func (r recurrence) step(w way, driven tensor, state []tensor) []tensor {
	h := state[0]
	fed := func(h tensor) tensor { return draft.Dense(h, w.tensors["weight_hh"], w.tensors["bias_hh"]) }
	gate := func(t tensor, k int) tensor { return t.Part(t.Rank()-1, k*r.units, (k+1)*r.units) }
	sum := draft.Call("+", driven, fed(h))
	switch r.kind {
	case desc.RNN:
		return []tensor{w.value(sum)}
	case desc.GRU:
		reset, update := w.gate(gate(sum, 0)), w.gate(gate(sum, 1))
		recalled := draft.Call("*", reset, gate(fed(h), 2))
		if r.resetsBefore() {
			recalled = gate(fed(draft.Call("*", reset, h)), 2)
		}
		return []tensor{draft.Compute("(1 - update) * new + update * h", update, w.value(draft.Call("+", gate(driven, 2), recalled)), h)}
	}
	peeping := func(k, hole int, c tensor) tensor {
		if holes := w.tensors["weight_peephole"]; holes.Exists() {
			return w.gate(draft.Compute("sum + hole * c", gate(sum, k), gate(holes, hole), c))
		}
		return w.gate(gate(sum, k))
	}
	input, forget := peeping(0, 0, state[1]), peeping(1, 1, state[1])
	if r.flag("input_forget") {
		forget = draft.Compute("1 - input", input)
	}
	c := draft.Compute("forget * c + input * new", forget, state[1], input, w.value(gate(sum, 2)))
	return []tensor{draft.Call("*", peeping(3, 2, c), w.cell(c)), c}
}
