package prune

import (
	"iter"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// unit is one value of a node. The index -1 stands for any value that is read through an index or a view.
type unit struct {
	node  *desc.Node
	index int
}

// network is a description's weights with some parts cut out. The tensors keep their shapes, with
// zeros for the links that are gone, so that one compiled worker serves every step.
type network struct {
	d       *desc.Description
	weights map[string][]float64 // by tensor name, in row-major order
	gone    map[unit]bool
	sparse  map[*desc.Node]bool
	shares  map[string]bool // the nodes that lend or borrow a tensor, by name
}

func newNetwork(d *desc.Description, weights map[string][]float64) *network {
	net := &network{d: d, weights: weights, gone: map[unit]bool{}, sparse: map[*desc.Node]bool{}, shares: map[string]bool{}}
	for _, n := range d.Nodes {
		net.sparse[n] = n.Sparse
		for _, t := range n.Shared {
			net.shares[n.Name], net.shares[t.Node] = true, true
		}
	}
	for _, t := range d.Loss.Shared {
		net.shares[t.Node] = true
	}
	return net.clone()
}

func (net *network) clone() *network {
	c := &network{d: net.d, weights: map[string][]float64{}, gone: maps.Clone(net.gone), sparse: maps.Clone(net.sparse), shares: net.shares}
	for name, values := range net.weights {
		c.weights[name] = slices.Clone(values)
	}
	return c
}

// hasLinks reports whether n has weights that may be cut one by one.
func (net *network) hasLinks(n *desc.Node) bool { return n.Kind == desc.Dense && net.isOwn(n) }

// isOwn reports whether each of n's weights learns, and serves only one unit.
func (net *network) isOwn(n *desc.Node) bool { return !n.Frozen && !n.Rowwise && !net.shares[n.Name] }

func isLinks(n *desc.Node, t desc.Tensor) bool { return n.Kind == desc.Dense && t.Param == "weight" }

// sources lists the units that n reads, in the order of its matrices' columns.
func sources(n *desc.Node) (units []unit) {
	for _, from := range n.From {
		if from.Value != nil {
			units = append(units, slices.Repeat([]unit{{from.Node, -1}}, from.Len())...)
			continue
		}
		for i := from.Start; i < from.End; i++ {
			units = append(units, unit{from.Node, i})
		}
	}
	return units
}

// link is a weight of a dense node.
type link struct {
	from, to unit
	weight   *float64
}

// links yields all links into the dense node n, those that are gone too.
func (net *network) links(n *desc.Node) iter.Seq[link] {
	return func(yield func(link) bool) {
		t, _ := n.Tensor("weight")
		weights, from := net.weights[t.Name()], sources(n)
		for i := range weights {
			if !yield(link{from[i%len(from)], unit{n, i / len(from)}, &weights[i]}) {
				return
			}
		}
	}
}

// kept lists the elements of a tensor of n that belong to no unit that is gone.
func (net *network) kept(n *desc.Node, t desc.Tensor) (elements []int) {
	goneColumn := make([]bool, t.Len()/t.Shape[0])
	if isLinks(n, t) && net.hasLinks(n) {
		for k, source := range sources(n) {
			goneColumn[k] = net.gone[source]
		}
	}
	for row := range t.Shape[0] {
		if net.gone[unit{n, row}] {
			continue
		}
		for k, gone := range goneColumn {
			if !gone {
				elements = append(elements, row*len(goneColumn)+k)
			}
		}
	}
	return elements
}

// learning lists the elements of a tensor of n that are there and learn.
func (net *network) learning(n *desc.Node, t desc.Tensor) []int {
	if t.Frozen {
		return nil
	}
	values, sparse := net.weights[t.Name()], net.sparse[n] && isLinks(n, t)
	return slices.DeleteFunc(net.kept(n, t), func(i int) bool { return sparse && values[i] == 0 })
}

// size is the number of weights that are there and learn.
func (net *network) size() (size int) {
	for _, n := range net.d.Nodes {
		for _, t := range n.Tensors {
			size += len(net.learning(n, t))
		}
	}
	return size
}
