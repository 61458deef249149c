package desc

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// visit is a node's state in the depth-first search that orders the nodes.
type visit int

const (
	unvisited visit = iota
	onPath
	ordered
)

// link orders the nodes, and gives each its sources, size and tensors.
func (r *reader) link() {
	for _, n := range r.drafts {
		n.findReads()
	}
	for _, n := range r.drafts {
		r.order(n, nil)
	}
}

func (n *draft) findReads() {
	var names []string
	for _, source := range n.sources {
		names = append(names, named(source).Name)
	}
	if n.Value != nil {
		names = n.Value.Names()
	}
	for _, t := range n.Tensors {
		if other, ok := n.r.byName[t.Param]; ok {
			line := n.r.Line("node", n.Name, "params", t.Param)
			n.faultAt(line, "parameter %s hides %s on line %d; rename one of them", t.Param, other.title, other.line("name"))
		}
	}
	for _, name := range names {
		if other, ok := n.r.byName[name]; ok {
			n.reads = append(n.reads, other)
		}
	}
}

// order appends n to the nodes after all that it reads. Each node on path reads the next, and the last reads n.
func (r *reader) order(n *draft, path []*draft) {
	if n.Kind == Input || n.visit != unvisited {
		return
	}
	n.visit = onPath
	path = append(path, n)
	closesCycle := false
	for _, source := range n.reads {
		if _, hidden := n.params[source.Name]; hidden {
			continue
		}
		if source.visit == onPath && !closesCycle {
			closesCycle = true
			n.refuseCycle(path, source)
		}
		r.order(source, path)
	}
	n.visit = ordered
	if n.Kind == Formula {
		n.linkFormula()
	} else {
		n.linkSources()
		n.addLayerTensors()
	}
	r.Nodes = append(r.Nodes, n.Node)
}

func (n *draft) refuseCycle(path []*draft, source *draft) {
	const maxSpelled = 20
	n.unlinked = true
	cycle := path[slices.Index(path, source):]
	var names []string
	for _, member := range cycle[:min(len(cycle), maxSpelled)] {
		names = append(names, member.Name)
	}
	if len(cycle) > maxSpelled {
		names = append(names, "...", n.Name)
	}
	key := "from"
	if n.Kind == Formula {
		key = "value"
	}
	n.faultf(key, "there is a cycle, in which each node reads the next: %s -> %s; remove one of these links",
		n.Name, strings.Join(names, " -> "))
}

func (n *draft) linkFormula() {
	if n.Value == nil {
		return
	}
	faults := n.r.faults.Len()
	n.checkFormula(n.Text, n.Value, n)
	n.unlinked = n.unlinked || n.r.faults.Len() > faults
	n.setSize("value", n.Value.Size)
	n.ElementWise = n.Value.ElementWise()
	for _, source := range n.reads {
		n.From = append(n.From, source.Whole())
		n.ElementWise = n.ElementWise && source.Size == n.Size
	}
	for _, t := range n.Tensors {
		n.ElementWise = n.ElementWise && t.Len() == n.Size
	}
}

func (n *draft) linkSources() {
	complete := !n.unlinked
	for _, e := range n.sources {
		name := named(e).Name
		source, ok := n.r.byName[name]
		if !ok {
			if !n.r.misnamed {
				n.faultf("from", "there is no input or node %q; %s", name, n.Suggest(name))
			}
			n.unlinked, complete = true, false
			continue
		}
		for _, fault := range formula.Check(e, n) {
			n.faultf("from", "from %s: %s", name, fault.Message)
		}
		complete = complete && e.Size > 0
		n.From = append(n.From, Slice{Node: source.Node, Start: e.Start, End: e.Start + e.Size})
	}
	if n.Kind == LayerNorm && complete {
		n.setSize("from", n.FanIn())
	}
}

func (n *draft) setSize(key string, size int) {
	if size > MaxSize {
		n.faultf(key, tooManyValues, size)
		return
	}
	n.Size = size
}
