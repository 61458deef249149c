package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// borrowFields finds those that need no copy.
func (p *scheduler) borrowFields() {
	p.fields = map[string]kernel.Access{}
	for n := range p.top.nests() {
		for i, a := range n.accesses() {
			if !a.region.Staged {
				continue
			}
			access := kernel.InPlace
			switch {
			case p.placement(a.layout).pitches != nil && !a.pitched:
				access = kernel.Spaced
			case !a.region.Borrowed || i >= len(n.writes) && p.needsCopy(n, i):
				access = kernel.Dense
			}
			if other, ok := p.fields[a.region.Array]; !ok || access < other {
				p.fields[a.region.Array] = access
			}
		}
	}
}

// needsCopy reports whether n might reach beyond the slice of what it reads, or would lose more than a copy costs.
func (p *scheduler) needsCopy(n *nest, access int) bool {
	a := n.accesses()[access]
	areIDs, mayBeEmpty := access == len(n.operands()), slices.ContainsFunc(n.terms, func(d graph.Dim) bool { return d.Size.Min() < 1 })
	if areIDs || a.isTable() || mayBeEmpty {
		return true
	}
	const manyTimes = 8
	all, along := n.over.Without(n.byID()).Union(n.terms), n.registerAxis(n, access)
	isRagged := a.at.Uses(along) > 0 && (all.Size(along).Varies() || all.Size(along).Int()%(p.Lanes/2) != 0)
	return isRagged && all.Without(n.reached(a)).Len() >= manyTimes // it loads the end of each run in pieces
}
