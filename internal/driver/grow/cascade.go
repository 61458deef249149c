package grow

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// layerWidth is how many new units share a node. Two halve the depth of a chain of lone units; more made worse networks.
const layerWidth = 2

// cascade is the way in which a description grows: by layers that each read all that its heads read,
// the earlier layers too, and that the heads then read as well.
type cascade struct {
	base       *desc.Description
	path       string // of the grown description
	activation desc.Activation
	heads      []*desc.Node
}

// headsOf finds the last dense nodes on the way to the outputs that can take more links.
func headsOf(d *desc.Description) (heads []*desc.Node) {
	shared := map[string]bool{}
	for _, t := range d.Loss.Shared {
		shared[t.Node] = true
	}
	for _, n := range d.Nodes {
		for _, t := range n.Shared {
			shared[t.Node], shared[n.Name] = true, true
		}
	}
	feedsOutput, feedsHead := map[*desc.Node]bool{}, map[*desc.Node]bool{}
	for _, n := range slices.Backward(d.Nodes) {
		feedsOutput[n] = feedsOutput[n] || slices.Contains(d.Outputs, n)
		isHead := feedsOutput[n] && !feedsHead[n] && n.Kind == desc.Dense && !n.Frozen && !n.Rowwise && !shared[n.Name]
		if isHead {
			heads = slices.Insert(heads, 0, n)
		}
		for _, from := range n.From {
			feedsOutput[from.Node] = feedsOutput[from.Node] || feedsOutput[n]
			feedsHead[from.Node] = feedsHead[from.Node] || feedsHead[n] || isHead
		}
	}
	return heads
}

// describe returns the description with so many new units.
func (c *cascade) describe(units int) (*desc.Description, error) {
	var sources, grown []desc.Slice
	for _, head := range c.heads {
		for _, from := range head.From {
			if !slices.ContainsFunc(sources, func(s desc.Slice) bool { return s.String() == from.String() }) {
				sources = append(sources, from)
			}
		}
	}
	var layers []*desc.Node
	for number := 1; units > 0; number++ {
		if name := fmt.Sprint("grown", number); c.base.Node(name) == nil {
			size := min(units, layerWidth)
			layer := &desc.Node{
				Name: name, Kind: desc.Dense, From: slices.Concat(sources, grown),
				Size: size, Units: size, Activation: c.activation, Bias: true,
			}
			layers, grown, units = append(layers, layer), append(grown, layer.Whole()), units-size
		}
	}
	big := *c.base
	big.Nodes = nil
	for _, n := range c.base.Nodes {
		if n == c.heads[0] {
			big.Nodes = append(big.Nodes, layers...)
		}
		if slices.Contains(c.heads, n) {
			wider := *n
			wider.From, n = slices.Concat(n.From, grown), &wider
		}
		big.Nodes = append(big.Nodes, n)
	}
	return session.Rewrite(&big, c.path)
}

// network is a description that has grown by some units, with its weights.
type network struct {
	d       *desc.Description
	units   int
	weights session.Weights
}

// within tells where the elements of each tensor of small lie in its namesake in big, which has grown from it.
// Growth only adds rows and columns at the end.
func within(big, small *desc.Description) map[string][]int {
	columns := map[string]int{}
	for _, t := range big.Tensors() {
		columns[t.Name()] = t.Len() / t.Shape[0]
	}
	places := map[string][]int{}
	for _, t := range small.Tensors() {
		own := t.Len() / t.Shape[0]
		for i := range t.Len() {
			places[t.Name()] = append(places[t.Name()], i/own*columns[t.Name()]+i%own)
		}
	}
	return places
}

// padded gives net's weights for big, in which the units that net lacks are zero and so have no effect.
func (net *network) padded(big *desc.Description) session.Weights {
	weights, places := session.Weights{}, within(big, net.d)
	for _, t := range big.Tensors() {
		values := make([]float64, t.Len())
		for i, place := range places[t.Name()] {
			values[place] = net.weights[t.Name()][i]
		}
		weights[t.Name()] = values
	}
	return weights
}
