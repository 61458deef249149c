package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// A call that leaves out some taps of a window reads only some of the padding around its picture. The rest need not be written.

// visit is an access, with the nest that makes it and the block around that.
type visit struct {
	access
	by *nest
	in *block
}

func (p *scheduler) skipUnreadPadding() {
	reads := map[*buffer][]visit{}
	for n, in := range p.top.nests() {
		for _, a := range n.sources() {
			reads[a.buffer] = append(reads[a.buffer], visit{a, n, in})
		}
	}
	for n, in := range p.top.nests() {
		fill := visit{n.writes[0].access, n, in}
		isFill := len(n.writes) == 1 && len(n.sources()) == 0 && fill.isScratch()
		if !isFill || !slices.ContainsFunc(reads[fill.buffer], func(r visit) bool { return r.by.terms.Varies() }) {
			continue
		}
		unread := shapes.Of(1)
		for _, r := range reads[fill.buffer] {
			unread = unread.Times(r.by.unless.Or(r.misses(fill)))
		}
		n.unless = n.unless.Or(unread)
	}
}

// misses is a condition under which two visits of a buffer have no element in common.
func (v visit) misses(other visit) (condition shapes.Extent) {
	for i := range v.at {
		start, end := v.along(i)
		otherStart, otherEnd := other.along(i)
		condition = condition.Or(start.IsAtLeast(otherEnd)).Or(otherStart.IsAtLeast(end))
	}
	return condition
}

// along is the part of its buffer's i-th axis that v reaches.
func (v visit) along(i int) (start, end shapes.Extent) {
	start, last := v.at[i].Range(v.withEntries(v.by.domain(v.in)))
	if v.words && v.at[i].Axis == v.inner {
		return start, last.Shifted(wordBytes)
	}
	return start, last.Shifted(1)
}
