package desc

import (
	"slices"
	"strings"
)

// visit is a node's state in a depth-first search.
type visit int

const (
	unvisited visit = iota
	onPath
	done
)

// resolve orders the nodes, and gives each its sources, shape and tensors.
func (r *reader) resolve() {
	for _, n := range r.pending {
		n.findReads()
	}
	var ordered []*pending
	for _, n := range r.pending {
		ordered = n.order(ordered, nil)
	}
	for _, n := range ordered {
		n.resolve()
		r.Nodes = append(r.Nodes, n.Node)
	}
	for _, n := range r.pending {
		if n.Kind == State {
			n.resolveState()
		} else if n.Like != nil {
			n.borrowTensors()
		}
	}
}

func (n *pending) findReads() {
	var names []string
	for _, s := range slices.Concat(n.sources, n.initial) {
		names = append(names, s.name())
	}
	if n.Value != nil {
		names = n.Value.Names()
	}
	for _, t := range n.Tensors {
		if other, ok := n.r.byName[t.Param]; ok && n.Kind == Formula {
			line := n.r.Line("node", n.Name, "params", t.Param)
			n.faultAt(line, "parameter %s hides %s on line %d; rename one of them", t.Param, other.title, other.line("name"))
		}
	}
	seen := map[*pending]bool{}
	for _, name := range names {
		owner, _, _ := strings.Cut(name, ".")
		if other := n.r.valueOf(name); other != nil && !seen[other] {
			seen[other], n.reads = true, append(n.reads, other)
		} else if lender, ok := n.r.byName[owner]; ok && other == nil && lender != n {
			n.lenders = append(n.lenders, lender)
		}
	}
}

// order appends n to ordered after all that it reads. Each node on path reads the next, and the last reads n.
func (n *pending) order(ordered, path []*pending) []*pending {
	if n.Kind == Input || n.Kind == State || n.ordering != unvisited {
		return ordered
	}
	n.ordering = onPath
	path = append(path, n)
	closesCycle := false
	for _, source := range n.reads {
		if _, hidden := n.params[source.Name]; hidden {
			continue
		}
		if source.ordering == onPath && !closesCycle {
			closesCycle = true
			n.refuseCycle(path, source)
		}
		ordered = source.order(ordered, path)
	}
	n.ordering = done
	return append(ordered, n)
}

func (n *pending) refuseCycle(path []*pending, source *pending) {
	const maxSpelled = 20
	n.unresolved, n.r.cyclic = true, true
	cycle := path[slices.Index(path, source):]
	var names []string
	for _, member := range cycle[:min(len(cycle), maxSpelled)] {
		names = append(names, member.Name)
	}
	if len(cycle) > maxSpelled {
		names = append(names, "...", n.Name)
	}
	n.faultf(n.sourceKey(), "there is a cycle, in which each node reads the next: %s -> %s; remove one of these links",
		n.Name, strings.Join(names, " -> "))
}

// sourceKey is the key that says what n reads.
func (n *pending) sourceKey() string {
	if n.Kind == Formula && n.Like == nil {
		return "value"
	}
	return "from"
}

// resolve may come out of order, for a node whose tensor an earlier one reads.
func (n *pending) resolve() {
	if n.Kind == Input || n.Kind == State || n.resolving != unvisited {
		return
	}
	n.resolving = onPath
	var complete bool
	n.From, complete = n.resolveSources("from", n.sources)
	switch layer, isLayer := layers[n.Kind]; {
	case n.Kind == Formula && complete:
		n.resolveFormula()
	case n.Kind == Formula:
	case isLayer && complete && !n.unresolved && (!n.faulty || n.Shape != nil):
		layer.resolve(n)
		n.hidden = n.Shape == nil
	default:
		n.hidden = true
	}
	n.readStored()
	n.resolving = done
}
