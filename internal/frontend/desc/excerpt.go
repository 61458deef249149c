package desc

import (
	"fmt"
	"slices"
)

// Lookup is an embedding's table that is read only by ids which stand in the inputs.
type Lookup struct {
	Tensor string
	Places []int // of those ids
}

// Excerpt returns d with each large such table cut to what so many rows of data can use. Its embeddings read new last inputs,
// which hold a row of the short table for each of the lookups' places in turn. It is nil if d has no such table.
func (d *Description) Excerpt(rows int) (*Description, []Lookup) {
	excerpt, twins := *d, map[*Node]*Node{}
	excerpt.Inputs, excerpt.Nodes, excerpt.Outputs = slices.Clone(d.Inputs), nil, nil
	starts, at := map[*Node]int{}, 0
	for _, n := range d.Inputs {
		twins[n], starts[n], at = n, at, at+n.Size
	}
	excerpt.copyNodes(d.Nodes, d.Outputs, twins)
	var lookups []Lookup
	for _, owner := range d.Nodes {
		readers, l := d.lookupsOf(owner), Lookup{Tensor: owner.Name + ".weight"}
		for _, n := range readers {
			for _, from := range n.From {
				for i := from.Start; i < from.End; i++ {
					l.Places = append(l.Places, starts[from.Node]+i)
				}
			}
		}
		count := rows * len(l.Places)
		if count == 0 || 2*count >= owner.Count { // copying its rows would cost more than stepping on all
			continue
		}
		lookups = append(lookups, l)
		twins[owner].Tensors = slices.Clone(owner.Tensors)
		twins[owner].Tensors[0].Shape = []int{count, owner.Units}
		for _, n := range readers {
			slots := &Node{Name: fmt.Sprint("slots", len(excerpt.Inputs)), Kind: Input, Shape: n.Shape[:len(n.Shape)-1], Size: n.FanIn()}
			for d.Node(slots.Name) != nil {
				slots.Name += "_"
			}
			excerpt.Inputs = append(excerpt.Inputs, slots)
			twins[n].Count, twins[n].From = count, []Slice{slots.Whole()}
		}
	}
	if lookups == nil {
		return nil, nil
	}
	return &excerpt, lookups
}

// lookupsOf lists the embeddings that read an embedding's table. It is nil if anything else does, or if any of their ids is computed.
func (d *Description) lookupsOf(owner *Node) (readers []*Node) {
	isTable := func(t Tensor) bool { return t.Node == owner.Name && t.Param == "weight" }
	if owner.Kind != Embedding || owner.Like != nil || owner.Tensors[0].Quantized != nil || slices.ContainsFunc(d.Loss.Shared, isTable) {
		return nil
	}
	for _, n := range d.Nodes {
		if n != owner && !slices.ContainsFunc(n.Shared, isTable) {
			continue
		}
		if n.Kind != Embedding || slices.ContainsFunc(n.From, func(from Slice) bool { return !from.IsRaw() }) {
			return nil
		}
		readers = append(readers, n)
	}
	return readers
}

// IsRaw reports whether s is a run of an input's values, as the caller gave them.
func (s Slice) IsRaw() bool { return s.Node.Kind == Input && !s.Node.Standardize && s.Value == nil }
