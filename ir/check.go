package ir

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/ir/graph"
)

const uncountable = `it picks or finds positions among more than 16,777,216 values, which float32 cannot tell apart; set precision = "float64"`

// Check refuses a description whose formulas take derivatives that are too many or have no meaning, which Lower makes NaN,
// or count more positions than its precision holds.
func Check(d *desc.Description) error {
	mayMiscount := d.Precision == desc.Float32 && slices.ContainsFunc(d.Nodes, hasLongValue)
	if !mayMiscount && !slices.ContainsFunc(d.Nodes, func(n *desc.Node) bool { return n.Value != nil && n.Value.Variables() != nil }) {
		return nil
	}
	refuse := func(node, why string) error {
		return diag.Errorf(d.Path, d.Line("node", node, "value"), "node %s: %s", node, why)
	}
	m := Lower(d)
	if m.fault != nil {
		return refuse(m.fault.node, m.fault.why)
	}
	if node := cmp.Or(m.longSearch, m.longLookup()); mayMiscount && node != "" {
		return refuse(node, uncountable)
	}
	return nil
}

// hasLongValue reports whether a part of n's formula has more positions than float32 holds.
func hasLongValue(n *desc.Node) bool {
	if n.Value == nil {
		return false
	}
	for e := range n.Value.All() {
		if e.Shape.Size() > desc.MaxCount {
			return true
		}
	}
	return false
}

// longLookup is the first node that gathers or scatters along more positions than float32 holds.
func (m *Model) longLookup() string {
	for _, v := range graph.Order(m.Prediction()...) {
		if slices.Contains([]graph.Op{graph.Gather, graph.Scatter, graph.Overwrite}, v.Op) && v.Along.Size.Max() > desc.MaxCount {
			return v.Label.Node
		}
	}
	return ""
}
