package desc

import (
	"slices"
	"strings"
)

// SplitFrozen cuts d in two. The trunk has the nodes whose values no training changes, and gives those that the others read.
// The head has the others. Its inputs are those of d that it reads, and then the trunk's outputs.
// Both are nil if there is no such node, or if more than values would have to cross.
func (d *Description) SplitFrozen() (trunk, head *Description) {
	fixed, isOutput := map[string]bool{}, setOf(d.Outputs)
	trunk = &Description{Path: d.Path, Precision: d.Precision, Mode: Auto, Inputs: d.Inputs, Loss: Loss{Kind: SSE}}
	var rest []*Node
	for _, n := range d.Inputs {
		fixed[n.Name] = true
	}
	for _, n := range d.Nodes {
		fixed[n.Name] = !isOutput[n] && !slices.ContainsFunc(slices.Concat(n.Tensors, n.Shared), func(t Tensor) bool { return !t.Frozen }) &&
			!slices.ContainsFunc(n.sources(), func(s Slice) bool { return !fixed[s.Node.Name] || s.Node.Dropout > 0 })
		if fixed[n.Name] {
			trunk.Nodes = append(trunk.Nodes, n)
		} else {
			rest = append(rest, n)
		}
	}
	crosses := func(n *Node) bool {
		return slices.ContainsFunc(n.readsWithin(), func(owner string) bool { return fixed[owner] != fixed[n.Name] }) ||
			!fixed[n.Name] && n.Value != nil && n.Value.Variables() != nil // a derivative or a loop may reach into the trunk
	}
	if trunk.Nodes == nil || d.HasState() || slices.ContainsFunc(d.Nodes, crosses) ||
		slices.ContainsFunc(d.Loss.Shared, func(t Tensor) bool { return fixed[t.Node] }) ||
		slices.ContainsFunc(d.Outputs, func(n *Node) bool { return n.Kind == Input }) {
		return nil, nil
	}

	read := map[*Node]bool{}
	for _, n := range rest {
		for _, s := range n.sources() {
			read[s.Node] = true
		}
	}
	unread := func(n *Node) bool { return !read[n] }
	trunk.Outputs = slices.DeleteFunc(slices.Clone(trunk.Nodes), unread)
	head = new(*d)
	head.Inputs, head.Nodes, head.Outputs, head.Columns = slices.DeleteFunc(slices.Clone(d.Inputs), unread), nil, nil, nil
	if d.Mode == Mixed { // whose cut may lie in the trunk
		head.Mode = Auto
	}
	twins := map[*Node]*Node{}
	for _, n := range head.Inputs {
		twins[n] = n
	}
	for _, n := range trunk.Outputs {
		twins[n] = &Node{Name: n.Name, Kind: Input, Shape: n.Shape, Size: n.Size, Dropout: n.Dropout}
		head.Inputs = append(head.Inputs, twins[n])
	}
	head.copyNodes(rest, d.Outputs, twins)
	return trunk, head
}

// copyNodes gives d, which has no nodes, copies of some. They read the twins of their sources, and become twins themselves.
func (d *Description) copyNodes(nodes, outputs []*Node, twins map[*Node]*Node) {
	for _, n := range nodes {
		twins[n] = new(*n)
		d.Nodes = append(d.Nodes, twins[n])
	}
	for _, n := range d.Nodes {
		n.From, n.Cell.Initial, n.Like = redirected(n.From, twins), redirected(n.Cell.Initial, twins), twins[n.Like]
	}
	for _, n := range outputs {
		d.Outputs = append(d.Outputs, twins[n])
	}
}

// UpTo lists the states and the nodes that some sources need, in their order.
func (d *Description) UpTo(sources []Slice) (states, nodes []*Node) {
	needed := map[*Node]bool{}
	for todo := slices.Clone(sources); len(todo) > 0; todo = todo[1:] {
		if n := todo[0].Node; n != nil && !needed[n] {
			needed[n], todo = true, append(append(todo, n.sources()...), n.Next)
		}
	}
	needless := func(n *Node) bool { return !needed[n] }
	return slices.DeleteFunc(slices.Clone(d.States), needless), slices.DeleteFunc(slices.Clone(d.Nodes), needless)
}

func (n *Node) sources() []Slice { return slices.Concat(n.From, n.Cell.Initial) }

// readsWithin names the nodes of which n reads something other than the value: a tensor, or a cell's state.
func (n *Node) readsWithin() (owners []string) {
	var names []string
	if n.Like != nil {
		owners = append(owners, n.Like.Name)
	}
	if n.Value != nil {
		names = n.Value.Names()
	}
	for _, s := range n.sources() {
		if s.Value != nil {
			names = append(names, s.Value.Names()...)
		}
	}
	for _, name := range names {
		if owner, _, isPart := strings.Cut(name, "."); isPart {
			owners = append(owners, owner)
		}
	}
	return owners
}

func redirected(sources []Slice, twins map[*Node]*Node) []Slice {
	sources = slices.Clone(sources)
	for i := range sources {
		sources[i].Node = twins[sources[i].Node]
	}
	return sources
}
