package vector

import (
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// prefetchMatrix asks for the part of a large matrix that the cells of a reduction will soon need. A tile
// takes a few lines from each row, which the processor's own prefetcher follows poorly.
func (c *coder) prefetchMatrix(cells []cell, along kernel.Axis) {
	const linesAhead = 24
	rows := c.rowsOfPanel()
	if !c.has(Prefetch) || !c.ByPanels || rows == 1 && c.RegisterBytes == lineBytes { // it would do little but ask for each line twice
		return
	}
	if c.scout != nil && c.Count(c.Terms()...) <= 4*linesAhead { // much of what it asked for would lie beyond the matrix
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

// scout goes through the next panel of a matrix that comes from afar, while the tiles work on this one. Else the
// first tile of each panel would wait for memory, which would then be idle during all the others.
type scout struct {
	matrix, operand int // the scout's own follows those of the kernel
	shares          int // each tile asks for one in so many of the panel's rows, and begins a row after the last tile
}

// addScout gives one to a kernel with several tiles of so many rows in a panel.
func (c *coder) addScout(rows int) {
	const mostShares, leastBytes = 4, kernel.NearBytes / 4
	_, planes := c.PlanesByMatrix()
	matrix := slices.IndexFunc(c.Operands, func(o kernel.Operand) bool { return o.IsMatrix() && o.Strides[kernel.Depth] != 0 })
	tiles := ceilDiv(c.rowsOfPanel(), rows)
	if !c.has(Prefetch) || !c.ByPanels || c.unrolls || c.compact || c.Varies(kernel.Depth) || c.Varies(kernel.Lanes) ||
		matrix < 0 || tiles == 1 || len(c.Operands) == kernel.MaxOperands ||
		c.Footprint(matrix, slices.Concat(c.Terms(), planes, []kernel.Axis{kernel.Lanes})...) < leastBytes/c.ElementBytes {
		return
	}
	o := kernel.Operand{Type: c.Operands[matrix].Type, Strides: make([]int, len(c.Extent))}
	for _, a := range c.Terms() {
		o.Strides[a] = c.Operands[matrix].Strides[a]
	}
	k := *c.Kernel
	c.scout = &scout{matrix, len(k.Operands), min(tiles, mostShares)}
	k.Operands = append(slices.Clip(k.Operands), o)
	c.Kernel, c.origins, c.shifts = &k, append(c.origins, Address{Base: Register(c.scout.operand)}), append(c.shifts, 0)
}

// scoutPanelAfter sends the scout beyond the current panel, which has so many lanes.
func (c *coder) scoutPanelAfter(lanes int) {
	if s := c.scout; s != nil {
		c.sync()
		next := c.address(s.matrix, point{kernel.Lanes: lanes})
		c.print(c.target.Sum(Register(s.operand), next.Base, next.Offset))
	}
}

func (c *coder) advanceScout() {
	if s := c.scout; s != nil {
		c.shifts[s.operand] = c.address(s.operand, point{kernel.Depth: 1}).Offset
	}
}

// prefetchNextPanel asks for the lines that lie a panel after those of some cells, if it is their turn.
func (c *coder) prefetchNextPanel(cells []cell) {
	s := c.scout
	if s == nil || cells[0].point[kernel.Depth]%s.shares != 0 {
		return
	}
	for _, at := range cells {
		if at.point[kernel.Rows] == 0 && c.startsLine(at, kernel.Lanes) {
			along := c.address(s.matrix, point{kernel.Lanes: at.point[kernel.Lanes]}).Offset - c.shifts[s.matrix]
			c.add(operation{op: Prefetch, size: 1, at: c.address(s.operand, at.point).plus(along + lineBytes/2)})
		}
	}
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

func (c *coder) startsLine(at cell, along kernel.Axis) bool {
	return at.point[along]*c.ElementBytes%lineBytes == 0
}
