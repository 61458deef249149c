package vector

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file is for a kernel with a kernel.Window. Its tiles keep some taps of the filter, and go through the image once for those.

func (c *coder) slides() bool { return c.window.Slide > 0 }

// widensImage reports whether there is a window, and its image is of a narrow type.
func (c *coder) widensImage() bool { return c.slides() && c.Operands[c.window.Image].Type.IsNarrow() }

// taps is how many terms along Depth a round takes.
func (c *coder) taps() int { return min(c.Extent[kernel.Depth], shortWindow) }

// imageLoads counts those for each term of a tile.
func (c *coder) imageLoads(rows, vectors int) int {
	return ceilDiv(vectors*min(c.window.Slide*(rows-1)+c.taps(), rows*c.taps()), c.taps())
}

// foldSliding takes some terms of windows that overlap in the order of memory, so that each element is loaded once.
func (r *reduction) foldSliding(terms int) {
	type visit struct{ cell, term, lane, place int }
	var visits []visit
	for i, at := range r.cells {
		for k := range terms {
			visits = append(visits, visit{i, k, at.point[kernel.Lanes], r.window.Slide*at.point[kernel.Rows] + k})
		}
	}
	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Or(a.lane-b.lane, a.place-b.place) })
	for _, v := range visits {
		if v.term < r.window.Slide && !r.widensImage() {
			r.prefetchImage(r.cells[v.cell])
		}
		r.foldTerms(r.sums[v.cell:][:1], r.cells[v.cell:][:1], r.along, v.term, 1)
	}
}
