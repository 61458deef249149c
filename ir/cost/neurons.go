package cost

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// neurons is a group of neurons that are alike in size, weights and links.
type neurons struct {
	id      int
	start   int   // the first of its node's values that the group gives
	count   int64 // of neurons
	size    int64 // |O| of each
	weights int64 // |W| of each

	predecessors, successors []link
}

// link joins each neuron of a group to all neurons of another or, if paired, to its counterpart there.
type link struct {
	to     *neurons
	paired bool
}

// grouping sorts the neurons of a description into groups.
type grouping struct {
	all    []*neurons
	byNode map[*desc.Node][]*neurons // those that give the node's values, in order
}

func group(d *desc.Description) grouping {
	b := grouping{byNode: map[*desc.Node][]*neurons{}}
	nodes := slices.Concat(d.Inputs, d.Nodes)
	cuts := findCuts(nodes)
	for _, n := range nodes {
		b.byNode[n] = b.addNode(n, cuts[n])
	}
	return b
}

// valuesOf counts the values of some nodes that each neuron of a group gives.
func (b *grouping) valuesOf(nodes []*desc.Node) func(*neurons) int64 {
	values := make([]int64, len(b.all))
	for _, n := range nodes {
		for _, g := range b.byNode[n] {
			values[g.id] = g.size
		}
	}
	return func(g *neurons) int64 { return values[g.id] }
}

func (b *grouping) addNode(n *desc.Node, cuts []int) (groups []*neurons) {
	size, weights := int64(n.Size), int64(n.NumTrainable())
	sources, paired := b.sources(n)
	switch {
	case n.Activation == desc.Softmax:
		units := b.add(neurons{count: size, size: 1, weights: weights / size}, sources)
		return []*neurons{b.add(neurons{count: 1, size: size}, []link{{to: units}})}
	case isVector(n):
		return []*neurons{b.add(neurons{count: 1, size: size, weights: weights}, sources)}
	}
	for i, start := range cuts[:len(cuts)-1] {
		g := neurons{start: start, count: int64(cuts[i+1] - start), size: 1, weights: weights / size}
		links := slices.Clip(sources)
		for _, source := range paired {
			links = append(links, link{to: b.byNode[source][i], paired: true})
		}
		groups = append(groups, b.add(g, links))
	}
	return groups
}

func (b *grouping) add(g neurons, predecessors []link) *neurons {
	g.id, g.predecessors = len(b.all), predecessors
	for _, l := range predecessors {
		l.to.successors = append(l.to.successors, link{to: &g, paired: l.paired})
	}
	b.all = append(b.all, &g)
	return &g
}

// sources lists the groups that every neuron of n reads, once each, and the nodes that it is paired with.
func (b *grouping) sources(n *desc.Node) (links []link, paired []*desc.Node) {
	paired = pairedSources(n)
	seen := map[*neurons]bool{}
	for _, from := range n.From {
		groups := b.byNode[from.Node]
		if !isVector(from.Node) {
			if len(paired) > 0 {
				continue
			}
			groups = groups[firstFrom(groups, from.Start):firstFrom(groups, from.End)]
		}
		for _, g := range groups {
			if !seen[g] {
				seen[g] = true
				links = append(links, link{to: g})
			}
		}
	}
	return links, paired
}

func firstFrom(groups []*neurons, start int) int {
	i, _ := slices.BinarySearchFunc(groups, start, func(g *neurons, start int) int { return cmp.Compare(g.start, start) })
	return i
}

// isVector reports whether one neuron gives all values of n. Otherwise each value has its own.
func isVector(n *desc.Node) bool {
	return n.Kind == desc.LayerNorm || n.Activation == desc.Softmax || n.Kind == desc.Formula && !n.ElementWise
}

// pairedSources lists the nodes whose i-th neuron only the i-th neuron of n reads.
func pairedSources(n *desc.Node) (sources []*desc.Node) {
	for _, from := range n.From {
		if n.ElementWise && !isVector(from.Node) {
			sources = append(sources, from.Node)
		}
	}
	return sources
}

// findCuts gives the bounds of each node's groups, from 0 to its size. A slice cuts the node that
// it reads, and all that are paired with that one, directly or not.
func findCuts(nodes []*desc.Node) map[*desc.Node][]int {
	ends, partners := map[*desc.Node][]int{}, map[*desc.Node][]*desc.Node{}
	for _, n := range nodes {
		for _, from := range n.From {
			ends[from.Node] = append(ends[from.Node], from.Start, from.End)
		}
		for _, source := range pairedSources(n) {
			partners[n], partners[source] = append(partners[n], source), append(partners[source], n)
		}
	}
	cuts := map[*desc.Node][]int{}
	for _, n := range nodes {
		if _, done := cuts[n]; done {
			continue
		}
		family, bounds := []*desc.Node{n}, []int{0, n.Size}
		cuts[n] = nil
		for i := 0; i < len(family); i++ {
			bounds = append(bounds, ends[family[i]]...)
			for _, partner := range partners[family[i]] {
				if _, seen := cuts[partner]; !seen {
					cuts[partner] = nil
					family = append(family, partner)
				}
			}
		}
		slices.Sort(bounds)
		bounds = slices.Compact(bounds)
		for _, member := range family {
			cuts[member] = bounds
		}
	}
	return cuts
}
