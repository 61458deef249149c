package vector

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// prefetchMatrix asks for the part of a large matrix that the cells of a reduction will soon need. A tile
// takes a few lines from each row, which the processor's own prefetcher follows poorly.
func (c *coder) prefetchMatrix(cells []cell, along kernel.Axis) {
	rows, linesAhead := c.rowsOfPanel(), 24
	if rows == 1 {
		linesAhead = 16
	}
	if !c.has(Prefetch) || !c.ByPanels || rows == 1 && c.RegisterBytes == lineBytes { // it would do little but ask for each line twice
		return
	}
	// A packed panel has come whole. In a short one, much of what it asked for would lie beyond the matrix.
	if c.scout != nil && (c.scout.isPacked || c.Count(c.Terms()...) <= 4*linesAhead) {
		return
	}
	firstRow := slices.DeleteFunc(slices.Clone(cells), func(at cell) bool { return at.point[kernel.Rows] > 0 })
	starts := slices.DeleteFunc(slices.Clone(firstRow), func(at cell) bool { return !c.startsLine(at, along) })
	for i, o := range c.Operands {
		isCached := rows > fewRows && c.scout == nil && !c.isFar(i, len(firstRow)) // most tiles then find the panel there
		if !o.IsMatrix() || o.Strides[kernel.Depth] == 0 || isCached {
			continue
		}
		for _, at := range starts {
			if along == kernel.Lanes {
				at.point[kernel.Depth] += ceilDiv(linesAhead, len(starts))
			} else {
				at.point[kernel.Lanes] += len(starts)
			}
			// Embedded weights may begin in the middle of a line. The line before came with the last panel.
			c.add(operation{op: Prefetch, at: c.address(i, at.point).plus(lineBytes / 2)})
		}
	}
}

// prefetchImage asks for the line that is to a later tile what a cell's own is to this one. A tile takes a line
// from each of many places of an image, which the processor's own prefetcher does not follow.
func (c *coder) prefetchImage(at cell) {
	const planesAhead, rowsAhead = 2, 12
	if !c.has(Prefetch) || c.unrolls || !c.startsLine(at, kernel.Lanes) {
		return
	}
	o := c.Operands[c.window.Image]
	ahead := o.Offset(kernel.Rows, rowsAhead)
	if planes := c.Planes(); len(planes) > 0 && !c.IsPitched(planes[0]) && (c.ByPanels || c.Extent[kernel.Rows] <= 2*rowsAhead) {
		ahead = o.Offset(planes[0], planesAhead)
	}
	c.add(operation{op: Prefetch, at: c.address(c.window.Image, at.point).plus(ahead * c.elementBytes(o))})
}

// prefetchResults asks for the lines after a cell's own, in a kernel that does little but store, such as an
// outer product. Stores leave in order, and so each would wait for its line in turn.
func (c *coder) prefetchResults(to Address, at cell) {
	const linesAhead, manyBytes, littleEffort = 8, 4 << 10, 4
	if !c.has(Prefetch) || c.Form != kernel.Across || c.unrolls || c.Results() < manyBytes/c.ElementBytes || !c.startsLine(at, kernel.Lanes) {
		return
	}
	if _, effort := c.Effort(); c.Reduction() < 0 && effort <= littleEffort && c.Extent[kernel.Lanes] > 1 {
		c.add(operation{op: Prefetch, at: to.plus(linesAhead * lineBytes)})
	}
}

// prefetchAddends asks for what a tile's sums will be added to, if that is too large to be near, as a wide layer's gradient is.
func (c *coder) prefetchAddends(cells []cell) {
	for _, at := range cells {
		if c.addsToFarResults() && c.startsLine(at, kernel.Lanes) {
			c.add(operation{op: Prefetch, at: c.address(0, at.point)})
		}
	}
}

// prefetchColumns asks for the next line of a factor whose rows lie side by side and whose terms far apart, as that layer's inputs do.
func (c *coder) prefetchColumns(at cell) {
	for i, o := range c.Operands {
		if s := o.Strides; c.addsToFarResults() && !c.ByPanels && s[kernel.Lanes] == 0 && s[kernel.Rows] == 1 && s[kernel.Depth]*c.elementBytes(o) > lineBytes {
			c.add(operation{op: Prefetch, size: 1, at: c.address(i, at.point).plus(lineBytes)})
		}
	}
}

// addsToFarResults reports whether a kernel adds to more than the second-level cache keeps, and can ask for lines early.
func (c *coder) addsToFarResults() bool {
	return c.has(Prefetch) && c.Form == kernel.Across && c.Stores[0].Add && c.Footprint(0, c.Sweep()...) > kernel.NearBytes/c.ElementBytes
}

func (c *coder) startsLine(at cell, along kernel.Axis) bool {
	return at.point[along]*c.ElementBytes%lineBytes == 0
}
