package desc

import (
	"errors"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

var lossKeys = map[string][]LossKind{"delta": {Huber}, "value": {FormulaLoss}}

func (r *reader) readLoss(t *table) {
	var known bool
	r.Loss.Kind, known = choice(t, "kind", Losses)
	if !known {
		return
	}
	switch r.Loss.Kind {
	case SSE:
		r.Loss.ChoseSSE = t.has("kind")
	case Huber:
		r.Loss.Delta = t.delta()
	case CrossEntropy, BinaryCrossEntropy:
		r.requireLogits(t, squashes[r.Loss.Kind])
	case FormulaLoss:
		r.readLossFormula(t)
	}
	refuseKeysOfOtherKinds(t, r.Loss.Kind, lossKeys)
	t.refuseUnknownKeys()
}

func (t *table) delta() float64 {
	delta, ok := t.number("delta")
	if !ok {
		return defaultDelta
	}
	if delta <= 0 {
		t.faultf("delta", "delta is %v; it must be above 0", delta)
	}
	return delta
}

// requireLogits checks that the outputs are logits, or each end in last, from whose argument the loss is computed.
func (r *reader) requireLogits(t *table, last Activation) {
	sound := r.faults.Len() == 0
	if sound && canBeLogits(r.Outputs, r.Loss.Kind) && (last == Sigmoid || r.NumOutputs() > 1) {
		return
	}
	for _, output := range r.Outputs {
		n := r.byName[output.Name]
		switch {
		case n.unresolved, n.endsIn(last):
		case !sound && len(r.Outputs) == 1 && (n.Activation == Identity || n.Kind == Formula): // perhaps logits
		case (n.Kind == Dense || n.Kind == Conv) && n.Activation == "": // misspelled
		case n.Kind == Dense || n.Kind == Conv:
			t.faultf("kind", "%s needs a %s output; set activation = %[2]q in [node.%s]", r.Loss.Kind, last, n.Name)
		default:
			t.faultf("kind", "%s needs a %s output; make %s a dense node with that activation, or a formula %[2]s(...)", r.Loss.Kind, last, n.Name)
		}
		if n.Standardize {
			n.faultf("standardize", "%s reads this output as probabilities, which cannot be standardised; remove standardize", r.Loss.Kind)
		}
	}
}

func (r *reader) readLossFormula(t *table) {
	r.Loss.Text, r.Loss.Value = t.formula(`"sum(abs(output - target))"`)
	if r.Loss.Value == nil {
		return
	}
	t.checkFormula(r.Loss.Text, r.Loss.Value, lossScope{scope{&pending{Node: &Node{}, table: t}}, r.outputCount()})
	if size := r.Loss.Value.Shape.Size(); size > 1 {
		t.faultf("value", "the formula gives %d values, and a loss is 1; put sum(...) around it", size)
	}
}

// lossScope is the scope of a formula loss over so many output values. Of the network, it holds only the tensors.
type lossScope struct {
	network scope
	size    shapes.Extent
}

func (s lossScope) Shape(name string) (Shape, bool) {
	switch {
	case name != "output" && name != "target":
		if !strings.Contains(name, ".") || s.network.r.valueOf(name) != nil {
			return nil, false
		}
		return s.network.Shape(name)
	case s.size.Is(0):
		return nil, true
	}
	return Shape{s.size}, true
}

func (s lossScope) Length(name string) (shapes.Extent, bool) { return s.network.Length(name) }

func (s lossScope) Suggest(name string) string {
	if strings.Contains(name, ".") && s.network.r.valueOf(name) == nil {
		return s.network.Suggest(name)
	}
	return diag.Suggest(name, []string{"output", "target"})
}

func (lossScope) Variable(string) error {
	return errors.New("a loss has no derivatives or loops; write it in a formula node, and add that to outputs")
}
