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

// transpose works on square tiles, as wide as the shorter side needs.
func (c *coder) transpose() {
	const to, from = 0, 1
	width := c.widthFor(min(c.Extent[kernel.Lanes], c.Extent[kernel.Rows], c.lanes()))
	side, inBlock := width/c.ElementBytes, blockBytes/c.ElementBytes
	c.resultTiles(side, side, func(rows, lanes int, last bool) {
		square := make(bundle, side)
		for i := range square {
			if o, at := c.Operands[from], c.address(from, point{kernel.Lanes: min(i, lanes-1)}); o.Type.IsNarrow() {
				square[i] = c.widened(o.Type, at, false)
			} else {
				square[i] = c.load(at, c.span(rows, o.Slack), false)
			}
		}
		for i := 0; i < side; i += inBlock {
			c.interleave(square[i:], inBlock, 1, c.ElementBytes, width)
		}
		for i := range inBlock {
			c.interleave(square[i:], side/inBlock, inBlock, blockBytes, width)
		}
		for row, at := range cellsOf(rows, lanes, lanes, last) {
			v := square[row]
			if t := c.Operands[to].Type; t.IsNarrow() {
				v = c.asLevels(t, bundle{v})[0]
			}
			c.write(to, at, v)
		}
		c.flush()
	})
}

// interleave transposes the pieces of n registers that lie stride apart.
func (c *coder) interleave(registers bundle, n, stride, piece, width int) {
	for left := n; left > 1; left /= 2 {
		mixed := make(bundle, n)
		for i := range n / 2 {
			a, b := registers[2*i*stride], registers[(2*i+1)*stride]
			mixed[i], mixed[n/2+i] = c.shuffle(Even, piece, width, a, b), c.shuffle(Odd, piece, width, a, b)
		}
		for i, v := range mixed {
			registers[i*stride] = v
		}
	}
}
