package cost

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/graph"
)

// Cut is some nodes, exactly one of which lies on each path from an input to an output.
type Cut []*desc.Node

// Width is the number of values in c.
func (c Cut) Width() (width int) {
	for _, n := range c {
		width += n.Size
	}
	return width
}

// Names lists the nodes of c.
func (c Cut) Names() []string {
	names := make([]string, len(c))
	for i, n := range c {
		names[i] = n.Name
	}
	return names
}

// MarshalJSON writes the names.
func (c Cut) MarshalJSON() ([]byte, error) { return json.Marshal(c.Names()) }

// bestCut is the narrowest, since mixed mode's work grows with the width. A cut of inputs alone is
// forward mode, and one of outputs reverse mode; then it is the narrowest without either, or nil.
func bestCut(d *desc.Description) Cut {
	ends := map[*desc.Node]bool{}
	for _, n := range slices.Concat(d.Inputs, d.Outputs) {
		ends[n] = true
	}
	cut := narrowestCut(d, nil)
	if slices.ContainsFunc(cut, func(n *desc.Node) bool { return !ends[n] }) {
		return cut
	}
	return narrowestCut(d, ends)
}

// narrowestCut finds a minimum cut by a maximum flow. Each node is an edge as wide as itself, and
// every edge has an unlimited one back, so that no path crosses the cut twice.
func narrowestCut(d *desc.Description, barred map[*desc.Node]bool) (cut Cut) {
	const source, sink = 0, 1
	nodes := onPaths(d)
	f, entrance := flow{edges: make([][]int, 2+2*len(nodes))}, map[*desc.Node]int{}
	for i, n := range nodes {
		entrance[n] = 2 + 2*i // and the exit is the next
		if barred[n] {
			f.join(entrance[n], entrance[n]+1, unlimited)
		} else {
			f.join(entrance[n], entrance[n]+1, int64(n.Size))
		}
		if n.Kind == desc.Input {
			f.join(source, entrance[n], unlimited)
		}
		for _, from := range n.Reads() {
			if at, ok := entrance[from.Node]; ok {
				f.join(at+1, entrance[n], unlimited)
			}
		}
	}
	for _, n := range d.Outputs {
		if at, ok := entrance[n]; ok {
			f.join(at+1, sink, unlimited)
		}
	}
	reached := f.saturate(source, sink)
	for _, n := range nodes {
		if reached != nil && reached[entrance[n]] && !reached[entrance[n]+1] {
			cut = append(cut, n)
		}
	}
	return cut
}

// onPaths lists the inputs and nodes that lie between an input and an output.
func onPaths(d *desc.Description) []*desc.Node {
	nodes := slices.Concat(d.Inputs, d.Nodes)
	fed, feeds := map[*desc.Node]bool{}, map[*desc.Node]bool{}
	for _, n := range nodes {
		fed[n] = n.Kind == desc.Input || slices.ContainsFunc(n.Reads(), func(s desc.Slice) bool { return fed[s.Node] })
	}
	for _, n := range d.Outputs {
		feeds[n] = true
	}
	for _, n := range slices.Backward(nodes) {
		for _, from := range n.Reads() {
			feeds[from.Node] = feeds[from.Node] || feeds[n]
		}
	}
	return slices.DeleteFunc(nodes, func(n *desc.Node) bool { return !fed[n] || !feeds[n] })
}

// unlimited stays beyond every sum of sizes, whatever flows through it.
const unlimited = math.MaxInt64 / 2

// flow is a network of edges in pairs: e^1 goes back along e.
type flow struct {
	edges [][]int // those that leave each vertex
	to    []int
	room  []int64
}

func (f *flow) join(a, b int, room int64) {
	f.edges[a], f.edges[b] = append(f.edges[a], len(f.to)), append(f.edges[b], len(f.to)+1)
	f.to, f.room = append(f.to, b, a), append(f.room, room, unlimited)
}

// saturate fills the shortest paths until none is left, and marks what can still be reached from
// the source. It gives nil if some path is unlimited.
func (f *flow) saturate(source, sink int) (reached []bool) {
	via := make([]int, len(f.edges))
	for {
		reached = make([]bool, len(f.edges))
		reached[source] = true
		for queue := []int{source}; len(queue) > 0; queue = queue[1:] {
			for _, e := range f.edges[queue[0]] {
				if next := f.to[e]; f.room[e] > 0 && !reached[next] {
					reached[next], via[next], queue = true, e, append(queue, next)
				}
			}
		}
		if !reached[sink] {
			return reached
		}
		amount := int64(unlimited)
		for v := sink; v != source; v = f.to[via[v]^1] {
			amount = min(amount, f.room[via[v]])
		}
		if amount > unlimited/2 {
			return nil
		}
		for v := sink; v != source; v = f.to[via[v]^1] {
			f.room[via[v]] -= amount
			f.room[via[v]^1] += amount
		}
	}
}

// isBypassed reports whether some derivative goes round c. One within a formula may, or one through a cell's
// final state, or that of a logarithm that is taken from logits.
func (c Cut) isBypassed(d *desc.Description) bool {
	m := ir.LowerCut(d, c)
	behindCut := graph.OrderBy(func(v *graph.Value) []*graph.Value {
		if slices.Contains(m.Cut, v) {
			return nil
		}
		return graph.Variables(v)
	}, m.Y)
	return slices.Contains(behindCut, m.X)
}
