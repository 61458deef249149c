package desc

import (
	"errors"
	"fmt"
	"slices"
)

// MaxWindow is the most steps that one gradient may span.
const MaxWindow = 1 << 16

// HasState reports whether the network keeps anything from one call to the next.
func (d *Description) HasState() bool {
	return len(d.States) > 0 || slices.ContainsFunc(d.Nodes, func(n *Node) bool { return n.Cell.Stream })
}

// StateSize is the number of values that the network keeps.
func (d *Description) StateSize() int {
	size := totalSize(d.States)
	for _, n := range d.Nodes {
		if n.Cell.Stream {
			size += n.Size * len(n.Kind.CellStates())
		}
	}
	return size
}

func (r *reader) readStates(top *table) {
	for _, t := range top.tables("state") {
		n := &pending{Node: &Node{Kind: State}, table: t}
		t.require("name", `"past"`)
		if name, ok := t.text("name"); ok {
			r.declare(n, "state", name)
		} else {
			r.misnamed = true
		}
		n.readShape()
		t.require("next", `"shifted"`)
		n.sources = n.readSources("next")
		if len(n.sources) > 1 {
			n.faultf("next", "next has %d items; name one node, which may be a formula that joins them", len(n.sources))
		}
		n.unresolved = len(n.sources) != 1
		t.refuseUnknownKeys()
		r.pending, r.States = append(r.pending, n), append(r.States, n.Node)
	}
}

func (n *pending) resolveState() {
	next, complete := n.resolveSources("next", n.sources)
	if !complete || n.unresolved || n.Shape == nil {
		return
	}
	n.Next = next[0]
	if !slices.Equal(n.Next.Shape(), n.Shape) {
		n.faultf("next", "it has the shape %s, but its next, %s, has %s; make them equal", n.Shape, n.Next, n.Next.Shape())
	}
}

func (r *reader) readWindow(top *table) {
	window, written := top.integer("window", 1, MaxWindow)
	r.Window = int(window)
	// A node with a fault may have been meant as a stream.
	if written && !r.HasState() && r.faults.Len() == 0 {
		top.faultf("window", "window counts the steps of a network with state, and this has none; add a [[state]] or stream = true, or remove it")
	}
}

// UsualProducts is what d generates if it does not say: those of DefaultProducts that it can have.
func (d *Description) UsualProducts() []Product {
	switch {
	case !d.HasState() && !d.TakesSlices():
		isTooLarge := float64(d.NumOutputs())*float64(d.NumInputs())*float64(d.Precision.Bytes()) > MaxResultBytes
		return slices.DeleteFunc(slices.Clone(DefaultProducts), func(p Product) bool { return p == GenJacobianX && isTooLarge })
	case d.HasState() && (d.Window == 0 || d.TakesSlices()):
		return []Product{GenForward, GenCodec}
	}
	return []Product{GenForward, GenGradient, GenCodec}
}

// StepProducts are those that only a network with state has.
var StepProducts = []Product{GenStepBatch, GenJacobianStep, GenJacobianStepW, GenGradientStep}

var productsWithState = append([]Product{GenForward, GenGradient, GenCodec, GenFields, GenTest}, StepProducts...)

func (d *Description) checkProductWithState(p Product, hasWindow bool) error {
	switch {
	case !d.HasState() && slices.Contains(StepProducts, p):
		return fmt.Errorf("%q is for a network with state, and this has none; add a [[state]] or stream = true, or remove it", p)
	case !d.HasState():
	case p == GenJacobianX || p == GenJacobianW:
		return fmt.Errorf("a network with state has no %q; write %q for the Jacobian of one step", p,
			map[Product]Product{GenJacobianX: GenJacobianStep, GenJacobianW: GenJacobianStepW}[p])
	case !slices.Contains(productsWithState, p):
		return fmt.Errorf("a network with state has no %q; remove it, or make the state an input and an output", p)
	case p == GenGradient && !hasWindow:
		return errors.New("the gradient of a network with state spans a number of steps; add a line such as window = 32")
	}
	return nil
}
