package prune

import (
	"cmp"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// lanes is the float32 values in the narrower x86 vector. A width between its multiples runs no faster than the next.
const lanes = 8

// removable lists the units that may go. A unit can be cut only by cutting the links that read it,
// so it stays if anything but a learning dense node does, or if its neighbours depend on it.
func (net *network) removable() map[*desc.Node][]unit {
	pinned, whole := map[unit]bool{}, map[*desc.Node]bool{}
	for _, state := range net.d.States {
		whole[state.Next.Node] = true
	}
	for _, reader := range net.d.Nodes {
		for _, from := range reader.Reads() {
			whole[from.Node] = whole[from.Node] || from.Value != nil || slices.Contains(reader.Cell.Initial, from)
		}
		if !net.hasLinks(reader) {
			for _, u := range sources(reader) {
				pinned[u] = true
			}
		}
	}
	removable := map[*desc.Node][]unit{}
	for _, n := range net.d.Nodes {
		independent := n.Kind == desc.RBF || n.Kind == desc.Wavelet || n.Kind == desc.Dense && n.Activation != desc.Softmax
		if !independent || !net.isOwn(n) || whole[n] || slices.Contains(net.d.Outputs, n) {
			continue
		}
		for i := range n.Size {
			if u := (unit{n, i}); !pinned[u] && !net.gone[u] {
				removable[n] = append(removable[n], u)
			}
		}
	}
	return removable
}

// strengths gives each unit the product of the squared lengths of its links in and out, which does
// not change when a relu's gain is moved from one side to the other. The penalty drives it to zero
// in units that others can stand in for.
func (net *network) strengths() map[unit]float64 {
	in, out := map[unit]float64{}, map[unit]float64{}
	for _, n := range net.d.Nodes {
		if !net.hasLinks(n) {
			continue
		}
		for l := range net.links(n) {
			if !net.gone[l.to] {
				in[l.to] += *l.weight * *l.weight
				out[l.from] += *l.weight * *l.weight
			}
		}
	}
	for u := range out {
		if u.node.Kind == desc.Dense {
			out[u] *= in[u]
		}
	}
	return out
}

// cutUnits removes the weakest units of each node, until at most a share of them is left.
func (net *network) cutUnits(keep float64) {
	strength := net.strengths()
	for n, units := range net.removable() {
		width := net.width(n.Whole())
		want := int(keep * float64(width))
		if want > 2*lanes {
			want -= want % lanes
		}
		slices.SortStableFunc(units, func(a, b unit) int { return cmp.Compare(strength[a], strength[b]) })
		net.remove(units, width-want)
	}
	net.clearLinksOfGone()
}

// cutUnread removes the units that have lost all their outgoing links, which changes no output.
func (net *network) cutUnread() {
	read := map[unit]bool{}
	removable := net.removable()
	for _, n := range slices.Backward(net.d.Nodes) {
		unread := slices.DeleteFunc(removable[n], func(u unit) bool { return read[u] })
		net.remove(unread, len(unread))
		if net.hasLinks(n) {
			for l := range net.links(n) {
				read[l.from] = read[l.from] || *l.weight != 0 && !net.gone[l.to]
			}
		}
	}
	net.clearLinksOfGone()
}

// remove takes out up to count units of one node, from the front of the list. It leaves one in each
// slice that is read, so that the graph keeps its shape.
func (net *network) remove(units []unit, count int) {
	if len(units) == 0 {
		return
	}
	left := map[desc.Slice]int{}
	for _, reader := range net.d.Nodes {
		for _, from := range reader.From {
			if from.Node == units[0].node {
				left[from] = net.width(from)
			}
		}
	}
	for _, u := range units {
		var within []desc.Slice
		for s := range left {
			if s.Start <= u.index && u.index < s.End {
				within = append(within, s)
			}
		}
		if count <= 0 || slices.ContainsFunc(within, func(s desc.Slice) bool { return left[s] == 1 }) {
			continue
		}
		for _, s := range within {
			left[s]--
		}
		net.gone[u] = true
		count--
	}
}

// width is the number of units left in s.
func (net *network) width(s desc.Slice) (width int) {
	for i := s.Start; i < s.End; i++ {
		if !net.gone[unit{s.Node, i}] {
			width++
		}
	}
	return width
}

func (net *network) clearLinksOfGone() {
	for _, n := range net.d.Nodes {
		if net.hasLinks(n) {
			for l := range net.links(n) {
				if net.gone[l.from] || net.gone[l.to] {
					*l.weight = 0
				}
			}
		}
	}
}

// cutLinks removes up to count links: those that carry the least share of their node's squared weights.
// That spares small nodes, where each link matters more. A node's strongest link always stays.
func (net *network) cutLinks(count int) {
	type candidate struct {
		link
		share float64
	}
	var candidates []candidate
	weaker := func(a, b candidate) int { return cmp.Compare(a.share, b.share) }
	for _, n := range net.d.Nodes {
		if !net.hasLinks(n) {
			continue
		}
		var own []candidate
		length := 0.0
		for l := range net.links(n) {
			if *l.weight != 0 {
				own, length = append(own, candidate{l, math.Abs(*l.weight)}), math.Hypot(length, *l.weight)
			}
		}
		slices.SortStableFunc(own, weaker)
		for _, c := range own[:max(0, len(own)-1)] {
			candidates = append(candidates, candidate{c.link, c.share / length})
		}
	}
	slices.SortStableFunc(candidates, weaker)
	for _, c := range candidates[:min(count, len(candidates))] {
		*c.weight, net.sparse[c.to.node] = 0, true
	}
	net.cutUnread()
}

// cuts returns the ways to take a step towards a number of weights, the better kind first: fewer
// units make the generated code smaller and faster, which scattered absent links seldom do.
func (net *network) cuts(want int) []*network {
	const stepPercent = 25
	size := net.size()
	var fewerUnits *network
	for percent := 5; percent <= stepPercent && (fewerUnits == nil || fewerUnits.size() > want); percent += 5 {
		fewerUnits = net.clone()
		fewerUnits.cutUnits(1 - float64(percent)/100)
	}
	fewerLinks := net.clone()
	fewerLinks.cutLinks(min(size-want, max(1, size*stepPercent/100)))
	return slices.DeleteFunc([]*network{fewerUnits, fewerLinks}, func(cut *network) bool { return cut.size() >= size })
}
