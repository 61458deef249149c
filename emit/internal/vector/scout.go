package vector

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// scout goes through the next panel of a matrix that comes from afar, while the tiles work on this one. Else the
// first tile of each panel would wait for memory, which would then be idle during all the others.
//
// If the rows of the panel lie apart, each tile asks for one in a few, and begins a row after the last tile.
// A packed panel is one run. The scout cuts that into streams, since memory serves several at once, and goes
// along them at the pace that ends with the last tile. Long streams come faster than short ones. So it takes each
// part of a small panel from another one, the earlier parts from further ahead, and each panel then comes as one stream.
type scout struct {
	matrix, operand int // the scout's own follows those of the kernel
	steps           int // along Depth, for each time that it asks
	isPacked        bool
	lead            int  // the bytes by which a stream is further ahead than the next
	byRuns          bool // it cuts each run along Depth into streams, since folds that vary leave some runs out
	terms           int  // that a tile has in each of those
	pace            int  // the bytes for each time, or 0 if paceSlot has them
	paceSlot        Address
}

const (
	// streams is how many lines a scout asks for at once in a packed matrix.
	streams = 4
	// usualTiles share the fetching of a panel whose rows lie apart. In a packed one, up to four times as many do.
	usualTiles = 4
)

// addScout gives one to a kernel with tiles of a size, if it gains by that.
func (c *coder) addScout(rows, lanes int) {
	const leastBytes = kernel.NearBytes / 4
	_, own := c.PlanesByMatrix()
	matrix := slices.IndexFunc(c.Operands, func(o kernel.Operand) bool { return o.IsMatrix() && o.Strides[kernel.Depth] != 0 })
	if !c.has(Prefetch) || !c.ByPanels || c.unrolls || c.compact || c.rowsOfPanel() == 1 || c.Varies(kernel.Depth) || c.Varies(kernel.Lanes) ||
		matrix < 0 || len(c.Operands) == kernel.MaxOperands {
		return
	}
	// A small part of a packed matrix is followed by the next.
	if c.PanelWidth() == 0 && c.Footprint(matrix, slices.Concat(c.Terms(), own, []kernel.Axis{kernel.Lanes})...) < leastBytes/c.ElementBytes {
		return
	}
	m, tiles := c.Operands[matrix], ceilDiv(c.rowsOfPanel(), rows)
	s := &scout{matrix: matrix, operand: len(c.Operands), steps: min(tiles, usualTiles), isPacked: m.Panel.Width > 0}
	s.byRuns = s.isPacked && slices.ContainsFunc(c.Terms(), c.Varies)
	o := kernel.Operand{Type: m.Type, Strides: make([]int, len(c.Extent))}
	switch {
	case s.isPacked:
		s.steps = ceilDiv(streams*lineBytes, max(lanes, m.Panel.Width)*c.elementBytes(m))
		if c.setPace(s, rows); s.byRuns {
			copy(o.Strides[kernel.Depth+1:][:c.Folds], m.Strides[kernel.Depth+1:])
		} else if panel := m.Offset(kernel.Lanes, lanes) * c.elementBytes(m); panel*streams <= kernel.NearBytes/2 {
			s.lead = panel
		}
	case tiles == 1:
		return
	default:
		for _, a := range c.Terms() {
			o.Strides[a] = m.Strides[a]
		}
	}
	k := *c.Kernel
	k.Operands = append(slices.Clip(k.Operands), o)
	c.Kernel, c.scout = &k, s
	c.origins, c.shifts = append(c.origins, Address{Base: Register(s.operand)}), append(c.shifts, 0)
}

// setPace shares each line among the tiles of a panel, which have so many rows.
func (c *coder) setPace(s *scout, rows int) {
	planes, _ := c.PlanesByMatrix()
	if !c.Varies(kernel.Rows) && !slices.ContainsFunc(planes, c.Varies) {
		s.pace = ceilDiv(lineBytes, ceilDiv(c.Extent[kernel.Rows], rows)*c.Count(planes...))
		return
	}
	pace, done := Register(s.operand), c.label("paced")
	count, perTile := c.countTiles(rows, planes)
	for tiles := 1; tiles <= 4*usualTiles; tiles += ceilDiv(tiles, 2) {
		next := tiles + ceilDiv(tiles, 2)
		c.print(c.target.Set(pace, ceilDiv(lineBytes, tiles)), c.target.JumpIfBelow(count, (next-1)*perTile+1, done))
	}
	c.mark(done)
	s.paceSlot = waitingCounter(c.waiting)
	c.waiting++
	c.print(c.target.Write(pace, s.paceSlot))
}

// countTiles leaves in a register how many tiles a panel has in this call, or as many rows as those have.
func (c *coder) countTiles(rows int, planes []kernel.Axis) (count Register, perTile int) {
	count, left := FirstCounter, FirstCounter+1
	if len(planes) == 0 {
		c.print(c.target.Read(count, c.lengthSlot(kernel.Rows)))
		return count, rows
	}
	var lengths []Address
	fixed := 1
	for _, a := range planes {
		if c.Varies(a) {
			lengths = append(lengths, c.lengthSlot(a))
		} else {
			fixed *= c.Extent[a]
		}
	}
	c.print(c.target.Set(count, 0))
	if !c.Varies(kernel.Rows) {
		c.print(c.target.AddProduct(count, fixed*ceilDiv(c.Extent[kernel.Rows], rows), lengths...))
		return count, 1
	}
	add := c.target.Sum(count, count, fixed)
	if lengths != nil {
		add = c.target.AddProduct(count, fixed, lengths...)
	}
	again, done := c.label("count"), c.label("counted")
	c.print(c.target.Read(left, c.lengthSlot(kernel.Rows)))
	c.mark(again)
	c.print(add, c.target.JumpIfBelow(left, rows+1, done), c.target.Sum(left, left, -rows), []string{"JMP " + again})
	c.mark(done)
	return count, 1
}

// scoutPanelAfter sends the scout beyond the current panel, which has so many lanes.
func (c *coder) scoutPanelAfter(lanes int) {
	if s := c.scout; s != nil {
		c.sync()
		next := c.address(s.matrix, point{kernel.Lanes: lanes})
		c.print(c.target.Sum(Register(s.operand), next.Base, next.Offset))
	}
}

// scoutAfterTile moves it to the next row of a panel whose rows lie apart, or further into each run.
func (c *coder) scoutAfterTile() {
	if s := c.scout; s != nil {
		c.shifts[s.operand] = c.address(s.operand, point{kernel.Depth: 1}).Offset
		c.scoutAfterTerms(s.terms)
	}
}

// scoutAfterRun takes it back by the terms of a run, to the place at which this tile begins each.
func (c *coder) scoutAfterRun(terms int) {
	if s := c.scout; s != nil && s.byRuns {
		c.sync()
		s.terms = terms
		c.scoutAfterTerms(-terms)
	}
}

// scoutAfterTerms moves it along the streams of a packed panel, after so many steps along Depth.
func (c *coder) scoutAfterTerms(steps int) {
	switch s := c.scout; {
	case s == nil || !s.isPacked || steps == 0:
	case s.pace > 0:
		c.shifts[s.operand] += s.pace * (steps / s.steps)
	default:
		c.print(c.target.AddProduct(Register(s.operand), steps/s.steps, s.paceSlot))
	}
}

// prefetchNextPanel asks for the lines that the scout has come to, if it is the turn of some cells.
func (c *coder) prefetchNextPanel(cells []cell) {
	s := c.scout
	if s == nil {
		return
	}
	step, m := cells[0].point[kernel.Depth], c.Operands[s.matrix]
	offset := lineBytes / 2 // embedded weights may begin in the middle of a line
	switch rowBytes := m.Panel.Width * c.elementBytes(m); {
	case s.isPacked && step*rowBytes%lineBytes == 0:
		run := c.Count(c.Terms()...)
		if s.byRuns {
			run = c.Extent[kernel.Depth]
		}
		offset += step%s.steps*(run*rowBytes/s.steps) + step/s.steps*cmp.Or(s.pace, lineBytes)
		offset += (s.steps - 1 - step%s.steps) * rowBytes / lineBytes * s.lead
	case s.isPacked || step%s.steps != 0:
		return
	}
	for _, at := range cells {
		if at.point[kernel.Rows] == 0 && c.startsLine(at, kernel.Lanes) {
			along := m.Offset(kernel.Lanes, at.point[kernel.Lanes]) * c.elementBytes(m)
			c.add(operation{op: Prefetch, size: 1, at: c.address(s.operand, at.point).plus(along + offset)})
		}
	}
}
