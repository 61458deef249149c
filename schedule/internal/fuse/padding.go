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
		var unread []shapes.Extent
		for _, r := range reads[fill.buffer] {
			if condition := r.misses(fill); !slices.Contains(unread, condition) {
				unread = append(unread, condition)
			}
		}
		if !slices.Contains(unread, shapes.Of(0)) {
			n.unless = n.unless.Or(shapes.All(unread...))
		}
	}
}

// misses is one condition under which a read meets nothing of a fill: that its taps leave that out, or else that it does not run.
func (v visit) misses(fill visit) shapes.Extent {
	for i := range v.at {
		start, end := v.along(i)
		fillStart, fillEnd := fill.along(i)
		for _, isApart := range []shapes.Extent{start.IsAtLeast(fillEnd), fillStart.IsAtLeast(end)} {
			if v.by.terms.Varies() && isApart.Max() > 0 {
				return isApart
			}
		}
	}
	return v.by.unless
}

// along is the part of its buffer's i-th axis that v reaches.
func (v visit) along(i int) (start, end shapes.Extent) {
	start, last := v.at[i].Range(v.withEntries(v.by.domain(v.in)))
	if v.words && v.at[i].Axis == v.inner {
		return start, last.Shifted(wordBytes)
	}
	return start, last.Shifted(1)
}
