package vector

import "github.com/nngen-go/nngen/schedule/kernel"

// dot gives each result a register of its own for its terms, and then folds those together.
func (c *coder) dot() {
	width := c.widthFor(min(c.Extent[kernel.Depth], c.lanes()))
	each := width / c.ElementBytes
	rows, lanes := c.dotTile(each)
	reduction := c.Exprs[c.Reduction()]
	c.resultTiles(rows, lanes, func(rows, lanes int, last bool) {
		parts := cellsOf(rows, lanes, 1, false)
		for i := range parts {
			parts[i].n = each
		}
		sums := c.reduce(parts, make(bundle, len(parts)), kernel.Depth)
		cells, totals := cellsOf(rows, lanes, each, last), bundle(nil)
		for _, at := range cells {
			totals, sums = append(totals, c.totals(sums[:at.n], width)), sums[at.n:]
		}
		if len(reduction.Args) > 1 {
			totals = c.each(Add, totals, c.evaluator(cells, kernel.Lanes).expr(reduction.Args[1]))
		}
		c.finish(cells, totals)
	})
}

// totals has in lane i the fold of all lanes of sums[i]. Each round folds the odd pieces of two
// registers into their even ones: first elements, within blocks, and then whole blocks.
func (c *coder) totals(sums bundle, width int) *value {
	round := func(piece int) {
		var folded bundle
		for i := 0; i < len(sums); i += 2 {
			a, b := sums[i], sums[min(i+1, len(sums)-1)]
			folded = append(folded, c.fold(c.shuffle(Even, piece, width, a, b), c.shuffle(Odd, piece, width, a, b)))
		}
		sums = folded
	}
	for n := blockBytes / c.ElementBytes; n > 1; n /= 2 {
		round(c.ElementBytes)
	}
	for blocks := width / blockBytes; blocks > 1; blocks /= 2 {
		if len(sums) == 1 && blocks == width/blockBytes {
			sums, width = bundle{c.fold(c.highHalf(sums[0], width), sums[0])}, width/2
		} else {
			round(blockBytes)
		}
	}
	return sums[0]
}

// transpose works on square tiles, as wide as the shorter side needs. If it zips, a tile has only a register for each lane.
func (c *coder) transpose() {
	const to, from = 0, 1
	zips := !c.Varies(kernel.Lanes) && !c.pads() && !c.IsPitched(kernel.Rows) &&
		kernel.Zips(c.Extent[kernel.Lanes], c.Operands[to].Strides[kernel.Rows], min(c.Extent[kernel.Rows], c.lanes()))
	width := c.widthFor(min(c.Extent[kernel.Lanes], c.Extent[kernel.Rows], c.lanes()))
	count := width / c.ElementBytes
	if zips {
		width, count = c.widthFor(min(c.Extent[kernel.Rows], c.lanes())), c.Extent[kernel.Lanes]
	}
	side := width / c.ElementBytes
	c.resultTiles(side, count, func(rows, lanes int, last bool) {
		tile := make(bundle, count)
		for i := range tile {
			if o, at := c.Operands[from], c.address(from, point{kernel.Lanes: min(i, lanes-1)}); o.Type.IsNarrow() {
				tile[i] = c.widened(o.Type, at, false)
			} else {
				tile[i] = c.load(at, c.span(rows, o.Slack), false)
			}
		}
		tile = c.zip(c.zip(tile, c.ElementBytes, blockBytes, width), blockBytes, width, width)
		cells := cellsOf(rows, lanes, lanes, last)
		if zips {
			cells = cellsOf(1, rows*lanes, side, false)
		}
		for i, at := range cells {
			v := tile[i]
			if t := c.Operands[to].Type; t.IsNarrow() {
				v = c.asLevels(t, bundle{v})[0]
			}
			c.write(to, at, v)
		}
		c.endTile()
	})
}

// zip lays out the first pieces of some registers, then their second ones, and so on, within each span of so many bytes.
// Each round moves one bit of a piece's number to that of its register.
func (c *coder) zip(registers bundle, piece, span, width int) bundle {
	for n := len(registers); piece < span; span /= 2 {
		mixed := make(bundle, n)
		for i := range n / 2 {
			a, b := registers[2*i], registers[2*i+1]
			mixed[i], mixed[n/2+i] = c.shuffle(Even, piece, width, a, b), c.shuffle(Odd, piece, width, a, b)
		}
		registers = mixed
	}
	return registers
}
