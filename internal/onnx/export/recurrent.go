package export

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// cell is one direction of a recurrent node.
type cell struct {
	*exporter
	node   *desc.Node
	ending string // of its tensors' names
}

func (e *exporter) recurrent(n *desc.Node) result {
	if n.Cell.Stream {
		c := cell{e, n, ""}
		after := c.step(c.fed(e.vector(n)), each(n.Kind.CellStates(), func(state string) value {
			return value{name: n.Name + "." + state, dtype: e.float, shape: n.Shape, batched: true}
		}))
		return result{after[0], after}
	}
	x := e.joined(n, -1)
	x = e.reshape(x, x.shape[len(x.shape)-2:])
	initial := each(n.Cell.Initial, func(s desc.Slice) value {
		return e.reshape(e.batched(e.source(s)), shapes.Shape{n.Shape.Last()})
	})
	var r result
	if activations, ok := e.nativeActivations(n); ok {
		r = e.nativeCells(n, x, initial, activations)
	} else {
		r = e.scannedCells(n, x, initial)
	}
	r.states = each(r.states, func(x value) value { return e.reshape(x, n.CellShape()) })
	if n.Cell.Last {
		return result{r.states[0], r.states}
	}
	return result{e.reshape(r.value, n.Shape), r.states}
}

// nativeActivations names those of all directions, if ONNX's own cell does what n does. ONNX Runtime has that only in float32.
func (e *exporter) nativeActivations(n *desc.Node) (names []string, ok bool) {
	activations := map[desc.Kind][]desc.Activation{
		desc.RNN:  {n.Activation},
		desc.GRU:  {n.Cell.GateActivation, n.Activation},
		desc.LSTM: {n.Cell.GateActivation, n.Activation, n.Cell.CellActivation},
	}[n.Kind]
	ok = e.d.Precision == desc.Float32
	for _, a := range activations {
		names, ok = append(names, operators[string(a)]), ok && (a == desc.Sigmoid || a == desc.Tanh || a == "relu")
	}
	for _, ending := range n.Cell.Directions() {
		ok = ok && !e.tensor(n, "weight_ih"+ending).dynamic && !e.tensor(n, "weight_hh"+ending).dynamic
	}
	return slices.Repeat(names, len(n.Cell.Directions())), ok
}

// gateOrders gives PyTorch's blocks of rows in ONNX's order.
var (
	gateOrders    = map[desc.Kind][]int{desc.RNN: {0}, desc.GRU: {1, 0, 2}, desc.LSTM: {0, 3, 1, 2}}
	peepholeOrder = []int{0, 2, 1}
)

func (e *exporter) nativeCells(n *desc.Node, x value, initial []value, activations []string) result {
	directions := len(n.Cell.Directions())
	stacked := func(order []int, params ...string) value {
		var blocks []value
		for _, ending := range n.Cell.Directions() {
			for _, param := range params {
				blocks = append(blocks, each(order, func(gate int) value { return e.part(e.tensor(n, param+ending), 0, gate*n.Units, n.Units) })...)
			}
		}
		all := e.concat(0, blocks...)
		return e.reshape(all, all.shape.With(0, of(directions), all.shape[0].Div(directions)))
	}
	// The operator has the batch behind the steps or the directions. Values of that layout have no shape here.
	permuted := func(x value, order ...int) value { return e.apply(op("Transpose", "perm", order), nil, x) }

	const biasAt, initialAt, peepholeAt = 3, 5, 7
	order, inputs := gateOrders[n.Kind], make([]value, peepholeAt+1)
	copy(inputs, []value{permuted(x, 1, 0, 2), stacked(order, "weight_ih"), stacked(order, "weight_hh")})
	if n.Bias {
		inputs[biasAt] = stacked(order, "bias_ih", "bias_hh")
	}
	for k, start := range initial {
		inputs[initialAt+k] = permuted(e.reshape(start, shapes.Fixed(directions, n.Units)), 1, 0, 2)
	}
	if n.Cell.Peephole {
		inputs[peepholeAt] = stacked(peepholeOrder, "weight_peephole")
	}
	for inputs[len(inputs)-1].name == "" {
		inputs = inputs[:len(inputs)-1]
	}
	attributes := []any{"hidden_size", n.Units, "activations", activations}
	if n.Cell.Bidirectional {
		attributes = append(attributes, "direction", "bidirectional")
	} else if n.Cell.Reverse {
		attributes = append(attributes, "direction", "reverse")
	}
	if n.Kind == desc.GRU && !n.Cell.ResetBefore {
		attributes = append(attributes, "linear_before_reset", 1)
	}
	outputs := each(e.emit(op(strings.ToUpper(string(n.Kind)), attributes...), 1+len(n.Kind.CellStates()), inputs...), func(name string) value {
		return value{name: name, dtype: e.float, batched: true}
	})
	return result{permuted(outputs[0], 2, 0, 1, 3), each(outputs[1:], func(x value) value { return permuted(x, 1, 0, 2) })}
}

// scannedCells spells the step out in a loop.
func (e *exporter) scannedCells(n *desc.Node, x value, initial []value) result {
	var directions []result
	for i, ending := range n.Cell.Directions() {
		c := cell{e, n, ending}
		fed := c.fed(x)
		starts := each(initial, func(both value) value { return e.part(both, 0, i*n.Units, n.Units) })
		for len(starts) < len(n.Kind.CellStates()) {
			rows := e.apply(op("Shape", "end", 1), shapes.Scalar, value{name: x.name, dtype: onnxfile.Int64})
			zeros := e.apply(op("Expand"), shapes.Fixed(n.Units), e.number(0), e.concat(0, rows, e.ints(n.Units)))
			zeros.batched = true
			starts = append(starts, zeros)
		}
		directions = append(directions, e.scan(starts, []value{fed}, i > 0 || n.Cell.Reverse, func(before, row []value) []value { return c.step(row[0], before) }))
	}
	r := result{value: e.concat(1, each(directions, func(r result) value { return r.value })...)}
	for k := range n.Kind.CellStates() {
		r.states = append(r.states, e.concat(0, each(directions, func(r result) value { return r.states[k] })...))
	}
	return r
}

// fed is the product with the source, for all gates.
func (c cell) fed(x value) value {
	return c.affine(x, c.tensor(c.node, "weight_ih"+c.ending), c.bias(c.node, "bias_ih"+c.ending)...)
}

// gates is count blocks of units from the first on.
func (c cell) gates(v value, first, count int) value {
	return c.part(v, 0, first*c.node.Units, count*c.node.Units)
}

// recalled is the product with the hidden state, for some gates.
func (c cell) recalled(hidden value, first, count int) value {
	some := func(v value) value { return c.gates(v, first, count) }
	return c.affine(hidden, some(c.tensor(c.node, "weight_hh"+c.ending)), each(c.bias(c.node, "bias_hh"+c.ending), some)...)
}

// step gives the states after it, in the order of CellStates.
func (c cell) step(fed value, before []value) []value {
	n, hidden := c.node, before[0]
	summed := func(hidden value, first, count int) value {
		return c.spell("a + b", c.gates(fed, first, count), c.recalled(hidden, first, count))
	}
	switch n.Kind {
	case desc.RNN:
		return []value{c.activate(n.Activation, summed(hidden, 0, 1), 0)}
	case desc.GRU:
		z := summed(hidden, 0, 2)
		reset, update := c.activate(n.Cell.GateActivation, c.gates(z, 0, 1), 0), c.activate(n.Cell.GateActivation, c.gates(z, 1, 1), 0)
		var proposal value
		if n.Cell.ResetBefore {
			proposal = summed(c.spell("reset*hidden", reset, hidden), 2, 1)
		} else {
			proposal = c.spell("fed + reset*recalled", c.gates(fed, 2, 1), reset, c.recalled(hidden, 2, 1))
		}
		return []value{c.spell("fresh + update*(hidden - fresh)", c.activate(n.Activation, proposal, 0), update, hidden)}
	}
	z := summed(hidden, 0, 4)
	gate := func(i, peephole int, memory value) value {
		sum := c.gates(z, i, 1)
		if n.Cell.Peephole {
			sum = c.spell("z + weight*memory", sum, c.gates(c.tensor(n, "weight_peephole"+c.ending), peephole, 1), memory)
		}
		return c.activate(n.Cell.GateActivation, sum, 0)
	}
	memory := c.spell("forget*memory + input*new", gate(1, 1, before[1]), before[1], gate(0, 0, before[1]), c.activate(n.Activation, c.gates(z, 2, 1), 0))
	return []value{c.spell("output*memory", gate(3, 2, memory), c.activate(n.Cell.CellActivation, memory, 0)), memory}
}
