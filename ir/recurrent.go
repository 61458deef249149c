package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir/graph"
)

// cell is one direction of a recurrent node. Its values have their units on the last axis, and a
// batch on the one before.
type cell struct {
	*lowering
	node   *desc.Node
	ending string       // of its tensors' names
	fed    *graph.Value // the product with the source, for all gates
}

// transitions gives the states after a step from those before it, in the order of CellStates.
var transitions = map[desc.Kind]func(c cell, before []*graph.Value) []*graph.Value{
	desc.RNN:  cell.rnn,
	desc.GRU:  cell.gru,
	desc.LSTM: cell.lstm,
}

func (l *lowering) newCell(n *desc.Node, ending string, source ...run) cell {
	return cell{l, n, ending, l.Add(l.times(l.tensor(n, "weight_ih"+ending), source...), l.bias(n, "bias_ih"+ending))}
}

// gates is count blocks of units from the first on.
func (c cell) gates(v *graph.Value, first, count int) *graph.Value {
	return c.part(v, last, first*c.node.Units, count*c.node.Units)
}

// recur is the product with the hidden state, for some gates.
func (c cell) recur(hidden *graph.Value, first, count int) *graph.Value {
	if hidden.Is(0) {
		return hidden
	}
	rows := formula.Range{Start: of(first * c.node.Units), Step: 1, Count: of(count * c.node.Units)}
	return c.times(c.slice(c.tensor(c.node, "weight_hh"+c.ending), 0, rows), run{hidden, 0, c.node.Units})
}

func (c cell) recurrentBias() *graph.Value { return c.bias(c.node, "bias_hh"+c.ending) }

// summed adds both products and biases, for some gates. All that needs no state is added first,
// so that it is done for all steps at once.
func (c cell) summed(hidden *graph.Value, first, count int) *graph.Value {
	return c.Add(c.gates(c.Add(c.fed, c.recurrentBias()), first, count), c.recur(hidden, first, count))
}

func (c cell) apply(a desc.Activation, z *graph.Value) *graph.Value {
	return c.activate(a, z, units(c.node.Units))
}

func (c cell) gate(z *graph.Value) *graph.Value { return c.apply(c.node.Cell.GateActivation, z) }

func (c cell) rnn(before []*graph.Value) []*graph.Value {
	return []*graph.Value{c.apply(c.node.Activation, c.summed(before[0], 0, 1))}
}

func (c cell) gru(before []*graph.Value) []*graph.Value {
	hidden := before[0]
	var z, proposal *graph.Value
	if c.node.Cell.ResetBefore {
		z = c.summed(hidden, 0, 2)
		proposal = c.summed(c.Mul(c.gate(c.gates(z, 0, 1)), hidden), 2, 1)
	} else {
		recalled := c.Add(c.recur(hidden, 0, 3), c.recurrentBias())
		z = c.Add(c.gates(c.fed, 0, 2), c.gates(recalled, 0, 2))
		proposal = c.Add(c.gates(c.fed, 2, 1), c.Mul(c.gate(c.gates(z, 0, 1)), c.gates(recalled, 2, 1)))
	}
	update, fresh := c.gate(c.gates(z, 1, 1)), c.apply(c.node.Activation, proposal)
	return []*graph.Value{c.Add(fresh, c.Mul(update, c.Sub(hidden, fresh)))}
}

func (c cell) lstm(before []*graph.Value) []*graph.Value {
	z := c.summed(before[0], 0, 4)
	gate := func(i, peephole int, memory *graph.Value) *graph.Value {
		if !c.node.Cell.Peephole {
			return c.gate(c.gates(z, i, 1))
		}
		return c.gate(c.Add(c.gates(z, i, 1), c.Mul(c.gates(c.tensor(c.node, "weight_peephole"+c.ending).Value, peephole, 1), memory)))
	}
	written := c.Mul(gate(0, 0, before[1]), c.apply(c.node.Activation, c.gates(z, 2, 1)))
	memory := c.Add(c.Mul(gate(1, 1, before[1]), before[1]), written)
	return []*graph.Value{c.Mul(gate(3, 2, memory), c.apply(c.node.Cell.CellActivation, memory)), memory}
}

func (l *lowering) recurrent(n *desc.Node) *graph.Value {
	if n.Cell.Stream {
		return l.stream(n)
	}
	x, names := l.joined(n, -1), n.Kind.CellStates()
	second, third := graph.FromEnd(1), graph.FromEnd(2)
	time := l.NewAxis(graph.Time, x.shape[len(x.shape)-2])
	source := run{l.Rename(x.Value, second, time.Axis, third, second), 0, x.shape.Last().Int()}
	state := n.CellShape().With(len(n.CellShape())-1, of(n.Units))

	var sequences []shaped
	finals := make([][]shaped, len(names))
	for i, ending := range n.Cell.Directions() {
		c, backwards, end := l.newCell(n, ending, source), i > 0 || n.Cell.Reverse, time.Size.Shifted(-1)
		if backwards {
			end = of(0)
		}
		after := l.Scan(time, backwards, graph.Features(state...), l.initial(n, i), func(before []*graph.Value) []*graph.Value {
			return transitions[n.Kind](c, before)
		})
		sequences = append(sequences, shaped{l.Rename(after[0], time.Axis, second, second, third), x.shape.With(len(x.shape)-1, of(n.Units))})
		for k, v := range after {
			finals[k] = append(finals[k], shaped{l.Slice(v, time.Axis, end, of(1)), state})
		}
	}
	for k, name := range names {
		l.named[n.Name+"."+name] = l.concat(len(state)-1, finals[k]...).Value
	}
	if n.Cell.Last {
		return l.named[n.Name+"."+names[0]]
	}
	return l.concat(len(x.shape)-1, sequences...).Value
}

// initial gives the states from which a direction starts.
func (l *lowering) initial(n *desc.Node, direction int) []*graph.Value {
	starts := make([]*graph.Value, len(n.Kind.CellStates()))
	for k := range starts {
		starts[k] = l.Const(0)
		if k < len(n.Cell.Initial) {
			both := l.reshape(l.source(n.Cell.Initial[k]), n.CellShape())
			starts[k] = l.part(both.Value, last, direction*n.Units, n.Units)
		}
	}
	return starts
}

func (l *lowering) stream(n *desc.Node) *graph.Value {
	first := len(l.model.States)
	var before []*graph.Value
	for _, name := range n.Kind.CellStates() {
		before = append(before, l.keep(n.Name+"."+name, n.Shape))
	}
	after := transitions[n.Kind](l.newCell(n, "", l.runs(n)...), before)
	for k, v := range after {
		state := &l.model.States[first+k]
		state.After, l.named[state.Name] = v, v
	}
	return after[0]
}
