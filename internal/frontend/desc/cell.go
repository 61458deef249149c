package desc

import (
	"cmp"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Cell holds the settings of a recurrent node.
type Cell struct {
	Bidirectional bool
	Reverse       bool    // its one direction goes from the last step to the first
	Last          bool    // it gives only the final state
	Stream        bool    // it takes one step a call, and keeps its state
	Initial       []Slice // the first of the kind's CellStates; the others start at zero

	GateActivation Activation // GRU, LSTM
	CellActivation Activation // LSTM: what is applied to the cell state on its way out
	ResetBefore    bool       // GRU: the reset gate meets the state before the matrix does
	Peephole       bool       // LSTM: the gates see the cell state
}

// Directions gives the ending of the tensors' names for each direction.
func (c Cell) Directions() []string {
	if c.Bidirectional {
		return []string{"", "_reverse"}
	}
	return []string{""}
}

// CellStates names what a cell of kind k carries from step to step. NODE.NAME is the final value of each.
func (k Kind) CellStates() []string {
	switch k {
	case LSTM:
		return []string{"hidden", "cell"}
	case RNN, GRU:
		return []string{"hidden"}
	}
	return nil
}

// CellShape is the shape of each of a recurrent node's CellStates.
func (n *Node) CellShape() Shape {
	if n.Batched {
		return Shape{n.Shape[0], n.Shape.Last()}
	}
	return Shape{n.Shape.Last()}
}

// gates counts the blocks of rows in a cell's matrices.
var gates = map[Kind]int{RNN: 1, GRU: 3, LSTM: 4}

// The places of a GRU's reset gate. The first is the default.
const resetAfter, resetBefore = "after", "before"

func (n *pending) readCell() {
	c := &n.Cell
	n.Units = n.requiredCount("units")
	n.Activation = n.activation("activation", Tanh)
	n.Bias, n.Batched = n.flag("bias", true), n.flag("batched", false)
	c.Bidirectional, c.Reverse = n.flag("bidirectional", false), n.flag("reverse", false)
	c.Last, c.Stream = n.flag("last", false), n.flag("stream", false)
	n.initial = n.readSources("initial")
	if n.Kind != RNN {
		c.GateActivation = n.activation("gate_activation", Sigmoid)
	}
	if n.Kind == GRU {
		reset, _ := choice(n.table, "reset", []string{resetAfter, resetBefore})
		c.ResetBefore = reset == resetBefore
	}
	if n.Kind == LSTM {
		c.CellActivation, c.Peephole = n.activation("cell_activation", n.Activation), n.flag("peephole", false)
	}
	if states := n.Kind.CellStates(); len(n.initial) > len(states) {
		n.faultf("initial", "initial has %d items; give one for the state %s", len(n.initial), diag.Join(states, "and one for"))
	}
	if c.Bidirectional && c.Reverse {
		n.faultf("reverse", "a bidirectional node has both directions already; remove reverse")
	}
	for _, key := range []string{"bidirectional", "reverse", "last", "batched", "initial"} {
		if c.Stream && n.has(key) && n.values[key] != false {
			n.faultf(key, "a stream takes one step a call from the state that it keeps, so it has no %s; remove that, or stream", key)
		}
	}
}

func (n *pending) resolveCell() {
	c, source := &n.Cell, shapes.Fixed(n.FanIn())
	if c.Stream && !n.flattens() {
		return
	}
	if !c.Stream {
		if source = n.joined(-1, 2, 2, "[steps, width]"); source == nil {
			return
		}
	}
	width := n.width(source.Last(), "the places along the last axis")
	if width == 0 {
		return
	}
	shape := source.With(len(source)-1, shapes.Of(n.Units*len(c.Directions())))
	if c.Last && shape.Size() > MaxValues {
		n.faultf("units", "its states have the shape %s, over the limit of 268,435,456 values; use fewer steps or units", shape)
	} else if c.Last {
		shape = shape.With(len(shape) - 2)
	}
	if n.setShape("units", shape); n.Shape == nil {
		return
	}
	c.Initial, _ = n.resolveSources("initial", n.initial)
	for _, s := range c.Initial {
		if s.Shape().Count() != n.CellShape().Count() {
			n.faultf("initial", "%s has the shape %s, and the state %s; they must have as many values", s, s.Shape(), n.CellShape())
		}
	}
	rows, start := gates[n.Kind]*n.Units, withinRoot(n.Units)
	for _, ending := range c.Directions() {
		n.addTensor("weight_ih"+ending, start, rows, width)
		n.addTensor("weight_hh"+ending, start, rows, n.Units)
		if n.Bias {
			n.addTensor("bias_ih"+ending, start, rows)
			n.addTensor("bias_hh"+ending, start, rows)
		}
		if c.Peephole {
			n.addTensor("weight_peephole"+ending, start, 3*n.Units)
		}
	}
}

func cellSettings(n *Node) []setting {
	c, reset := n.Cell, resetAfter
	if c.ResetBefore {
		reset = resetBefore
	}
	return []setting{
		countSetting("units", n.Units, 0),
		flagSetting("bidirectional", c.Bidirectional, false),
		flagSetting("reverse", c.Reverse, false),
		flagSetting("last", c.Last, false),
		flagSetting("stream", c.Stream, false),
		flagSetting("batched", n.Batched, false),
		textSetting("activation", n.Activation, Tanh),
		textSetting("gate_activation", c.GateActivation, Sigmoid),
		textSetting("cell_activation", c.CellActivation, cmp.Or(n.Activation, Tanh)),
		textSetting("reset", reset, resetAfter),
		flagSetting("peephole", c.Peephole, false),
		flagSetting("bias", n.Bias, true),
	}
}
