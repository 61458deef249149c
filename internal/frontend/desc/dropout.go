package desc

import "slices"

// HasDropout reports whether training drops some of d's values.
func (d *Description) HasDropout() bool {
	return slices.ContainsFunc(slices.Concat(d.Inputs, d.Nodes), func(n *Node) bool { return n.Dropout > 0 })
}

func (n *pending) readDropout() {
	n.Dropout, _ = n.number("dropout")
	if n.Dropout < 0 || n.Dropout >= 1 {
		n.faultf("dropout", "dropout is %v; it is the share of the values that are dropped, so it must be at least 0 and below 1", n.Dropout)
	}
}

func (r *reader) checkDropout() {
	isOutput, holdsIDs, values := setOf(r.Outputs), map[*Node]bool{}, 0
	for _, n := range r.Nodes {
		for _, from := range n.From {
			holdsIDs[from.Node] = holdsIDs[from.Node] || n.Kind == Embedding
		}
	}
	for _, n := range r.pending {
		if n.Dropout <= 0 {
			continue
		}
		values += n.Size
		switch {
		case isOutput[n.Node]:
			n.faultf("dropout", "an output cannot have dropout, which works on a node's result; move it to the node that this one reads")
		case holdsIDs[n.Node]:
			n.faultf("dropout", "dropout would scale the ids that an embedding reads from here; move it to the embedding")
		case values > MaxCount:
			n.faultf("dropout", "the nodes with dropout pass the limit of 16,777,216 values together; move it to a smaller node")
		}
	}
}

func (w *writer) dropout(n *Node) {
	if n.Dropout > 0 {
		w.key("dropout", formatNumber(n.Dropout))
	}
}
