package desc

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// readOutputs leaves Outputs empty if a fault hides any of them.
func (r *reader) readOutputs(top *table) {
	resolved := !slices.ContainsFunc(r.pending, func(n *pending) bool { return n.unresolved })
	names, written := top.distinct("outputs")
	switch {
	case written:
		r.Outputs = r.namedOutputs(top, names)
	case resolved && top.lacks("outputs"):
		r.Outputs = r.defaultOutput()
	}
	if resolved && len(r.Outputs) > 0 {
		r.refuseUnreached()
	}
}

func (r *reader) namedOutputs(top *table, names []string) (outputs []*Node) {
	var choices []string
	for _, n := range r.Nodes {
		choices = append(choices, n.Name)
	}
	for _, name := range names {
		switch n, ok := r.byName[name]; {
		case r.faults.Full():
		case !ok:
			top.faultf("outputs", "outputs: there is no node %s; %s", diag.Quote(name), diag.Suggest(name, choices))
		case n.Kind == Input:
			top.faultf("outputs", `outputs: %s is an input; to pass it on, add a node with kind = "formula" and value = %[1]q`, name)
		case n.Kind == State:
			top.faultf("outputs", `outputs: %s is a state; to pass it on, add a node with kind = "formula" and value = %[1]q`, name)
		default:
			outputs = append(outputs, n.Node)
		}
	}
	if len(outputs) < len(names) {
		return nil
	}
	return outputs
}

// defaultOutput is the node that nothing reads. Among several, those that serve a state or lend a tensor give way.
func (r *reader) defaultOutput() []*Node {
	read, serves := map[*Node]bool{}, map[*Node]bool{}
	for _, n := range r.pending {
		for _, source := range n.reads {
			read[source.Node] = read[source.Node] || n.Kind != State
			serves[source.Node] = true
		}
		for _, lender := range n.lenders {
			serves[lender.Node] = true
		}
	}
	unread := slices.DeleteFunc(slices.Clone(r.Nodes), func(n *Node) bool { return read[n] })
	if idle := slices.DeleteFunc(slices.Clone(unread), func(n *Node) bool { return serves[n] }); len(idle) > 0 {
		unread = idle
	}
	if len(unread) <= 1 {
		return unread
	}
	var names []string
	for _, n := range unread {
		names = append(names, n.Name)
	}
	r.byName[names[0]].faultf("", "nothing reads %s, so the output is unclear; link them, or set outputs at the top of the file", diag.Join(names, "or"))
	return nil
}

func (r *reader) refuseUnreached() {
	reaches := map[*pending]bool{}
	var reach func(n *pending)
	reach = func(n *pending) {
		if !reaches[n] {
			reaches[n] = true
			for _, other := range slices.Concat(n.reads, n.lenders) {
				reach(other)
			}
		}
	}
	isOutput := setOf(r.Outputs)
	for _, n := range r.pending {
		if isOutput[n.Node] || n.Kind == State {
			reach(n)
		}
	}
	for _, n := range r.pending {
		if n.Kind != Input && !reaches[n] && r.byName[n.Name] == n {
			n.faultf("", "it reaches no output; read it from another node, add it to outputs, or remove it")
		}
	}
}

func setOf(nodes []*Node) map[*Node]bool {
	set := make(map[*Node]bool, len(nodes))
	for _, n := range nodes {
		set[n] = true
	}
	return set
}

// outputSize is 0 if a fault hides it.
func (r *reader) outputSize() int { return knownSize(r.Outputs) }

func knownSize(nodes []*Node) int {
	if slices.ContainsFunc(nodes, func(n *Node) bool { return n.Size == 0 }) {
		return 0
	}
	return totalSize(nodes)
}
