package vector

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// coder prints one kernel, or all those of a small program.
type coder struct {
	*File
	block
	listing

	*kernel.Kernel
	compact   bool      // short code matters more than speed
	uses      []int     // of each expression
	origins   []Address // of each operand
	shifts    []int     // in bytes, from each origin to the current tile
	storeRows []int     // of the tile, by whose pitches the register of each store has advanced
	scout     *scout
	window    kernel.Window
	hoisted   hoisted

	inRound  int  // the terms along Depth that the current block takes
	unrolls  bool // all loops, so that the block goes on
	counters map[kernel.Axis]Register
	waiting  int   // counters that are in the frame
	masks    []int // the Size that each mask register stands for

	frame            Register // Frame, but for a subroutine
	frameBytes       int      // taken so far; spills come after that
	spillSlots       int
	subroutineFrames map[*subroutine]Address
	usedRegisters    int // from the first on
}

// cell is one register's worth of a tile: n places along its vector axis, from point on.
type cell struct {
	point
	n     int
	last  bool // it ends a run along Lanes
	below int  // the rows of its tile that follow
}

func (f *File) newCoder() *coder {
	return &coder{
		File: f, block: block{made: map[operation]*value{}},
		frame: Frame, frameBytes: fixedFrameBytes, subroutineFrames: map[*subroutine]Address{},
	}
}

// code is that of k, with each operand in the register of its index.
func (f *File) code(k *kernel.Kernel) *coder {
	c, origins := f.newCoder(), make([]Address, len(k.Operands))
	for i := range origins {
		origins[i].Base = Register(i)
	}
	c.kernel(k, origins)
	c.end()
	return c
}

func (c *coder) kernel(k *kernel.Kernel, origins []Address) {
	c.Kernel, c.compact, c.uses = k, k.Work() <= c.CompactWork, k.Uses()
	c.origins, c.shifts, c.scout = origins, make([]int, len(origins)), nil
	c.window, c.storeRows = k.Window(), make([]int, len(k.Stores))
	switch {
	case k.Form == kernel.Transpose:
		c.transpose()
	case k.Form == kernel.Dot:
		c.dot()
	case k.Reduction() >= 0:
		c.across()
	default:
		c.elementwise()
	}
}

// end prints the last block, and before all blocks what sets their masks.
func (c *coder) end() {
	c.flush()
	body := c.text
	c.text = nil
	for i, size := range c.masks {
		c.print(c.target.SetMask(1+i, size/c.ElementBytes))
	}
	c.text = append(c.text, body...)
}

// frameEnd is how much of the frame the code takes.
func (c *coder) frameEnd() int { return c.frameBytes + c.spillSlots*lineBytes }

// cellsOf cuts a tile into registers of the given number of lanes, row by row.
func cellsOf(rows, lanes, each int, last bool) (cells []cell) {
	for row := range rows {
		for lane := 0; lane < lanes; lane += each {
			cells = append(cells, cell{
				point: point{kernel.Lanes: lane, kernel.Rows: row},
				n:     min(each, lanes-lane), last: last && lane+each >= lanes, below: rows - 1 - row,
			})
		}
	}
	return cells
}

func byColumn(a, b cell) int { return a.point[kernel.Lanes] - b.point[kernel.Lanes] }

func (c *coder) elementwise() {
	rows, vectors := c.elementwiseTile()
	c.hoistRows(rows, vectors)
	c.resultTiles(rows, vectors*c.lanes(), func(rows, lanes int, last bool) { c.finish(cellsOf(rows, lanes, c.lanes(), last), nil) })
	c.hoisted, c.pinned = hoisted{}, 0
}

// across keeps a tile of results in registers while it goes through their terms.
func (c *coder) across() {
	rows, vectors := c.acrossTile()
	c.addScout(rows, vectors*c.lanes())
	reduction := c.Exprs[c.Reduction()]
	c.resultTiles(rows, vectors*c.lanes(), func(rows, lanes int, last bool) {
		cells := cellsOf(rows, lanes, c.lanes(), last)
		if !c.holds(rows, len(cells)/rows) || c.loadsTerms() {
			slices.SortStableFunc(cells, byColumn)
		}
		c.prefetchAddends(cells)
		starts := make(bundle, len(cells))
		if len(reduction.Args) > 1 {
			start := c.evaluator(cells, kernel.Lanes).expr(reduction.Args[1])
			for i := range starts {
				starts[i] = start.at(i)
			}
		}
		c.finish(cells, c.reduce(cells, starts, kernel.Lanes))
	})
}

// resultTiles goes through the results in tiles of at most so many rows and lanes.
func (c *coder) resultTiles(rows, lanes int, body func(rows, lanes int, last bool)) {
	if c.assignCounters(append(c.Terms(), c.Sweep()...)...); !c.ByPanels {
		c.nested(c.Planes(), func() {
			c.tiles(kernel.Rows, rows, func(fewer int, _ bool) {
				c.tiles(kernel.Lanes, c.lanesOfFewerRows(lanes, rows, fewer), func(lanes int, last bool) { body(fewer, lanes, last) })
			})
		})
		return
	}
	shared, own := c.PlanesByMatrix()
	c.nested(own, func() {
		c.tiles(kernel.Lanes, lanes, func(lanes int, last bool) {
			c.scoutPanelAfter(lanes)
			c.nested(shared, func() {
				c.tiles(kernel.Rows, rows, func(rows int, _ bool) {
					body(rows, lanes, last)
					c.scoutAfterTile()
				})
			})
		})
	})
}

// finish computes and stores the results of some cells, from their totals if there is a reduction.
func (c *coder) finish(cells []cell, totals bundle) {
	for len(cells) > 0 {
		n := min(len(cells), c.finishSize(len(totals)))
		e := c.evaluator(cells[:n], kernel.Lanes)
		if totals != nil {
			e.known[c.Reduction()], totals = totals[:n], totals[n:]
		}
		for i := range c.Stores {
			results := e.result(i)
			for k, at := range cells[:n] {
				c.write(i, at, results.at(k))
			}
		}
		cells = cells[n:]
	}
	c.endTile()
}

// endTile brings back the registers of the stores, and ends the block.
func (c *coder) endTile() {
	for i := range c.Stores {
		c.advanceTo(i, 0)
	}
	c.holdHoisted()
	c.flush()
}

// evaluator lowers a kernel's expressions for some cells.
type evaluator struct {
	*coder
	cells []cell
	along kernel.Axis
	exact bool // loads give zeros after the cell's n, and so may use no slack
	known map[int]bundle
}

func (c *coder) evaluator(cells []cell, along kernel.Axis) *evaluator {
	return &evaluator{coder: c, cells: cells, along: along, known: map[int]bundle{}}
}

func (e *evaluator) expr(i int) bundle {
	if e.known[i] == nil {
		e.known[i] = e.lower(e.Exprs[i])
	}
	return e.known[i]
}

// result is what a store writes.
func (e *evaluator) result(store int) bundle {
	if t := e.Operands[store].Type; t.IsNarrow() {
		return e.levels(t, e.Stores[store].Expr)
	}
	return e.expr(e.Stores[store].Expr)
}

func (e *evaluator) read(operand int) (values bundle) {
	o := e.Operands[operand]
	if e.exact {
		o.Slack = 0
	}
	for _, at := range e.cells {
		switch from := e.address(operand, at.point); {
		case slices.Contains(e.hoisted.operands, operand):
			values = append(values, e.hoistedAt(operand, at))
		case o.Type.IsNarrow():
			values = append(values, e.widened(o.Type, from, o.Strides[e.along] == 0))
		case o.Strides[e.along] == 0:
			values = append(values, e.fetched(operation{op: Broadcast, at: from}, false))
		default:
			values = append(values, e.load(from, e.span(at.n, o.Slack), e.exact))
		}
	}
	return values
}

// gather clamps the ids, since the lanes after a cell's own may hold anything.
func (e *evaluator) gather(table int, ids bundle) (values bundle) {
	entries := e.Operands[table].Entries
	indices := e.each(Index, e.each(Min, e.each(Max, ids, e.number(0)), e.number(float64(entries-1))))
	for i, at := range e.cells {
		o := operation{op: Gather, args: [4]*value{indices.at(i)}, at: e.address(table, at.point), size: entries * e.ElementBytes}
		values = append(values, e.fetched(o, true))
	}
	return values
}

func (e *evaluator) lower(x kernel.Expr) bundle {
	switch {
	case x.Op == graph.Const:
		return e.number(x.Number)
	case x.Op == graph.Read:
		return e.read(x.Operand)
	case x.Op == graph.Gather:
		return e.gather(e.Exprs[x.Args[0]].Operand, e.expr(x.Args[1]))
	case x.Op.MultipliesBytes():
		return e.dotAdd(x, e.integer(0))
	case x.Op == graph.Add && e.isProduct(x.Args[0]):
		return e.fused(MulAdd, x.Args[0], e.expr(x.Args[1]))
	case x.Op == graph.Add && e.isProduct(x.Args[1]):
		return e.fused(MulAdd, x.Args[1], e.expr(x.Args[0]))
	case x.Op == graph.Sub && e.isProduct(x.Args[1]):
		return e.fused(NegMulAdd, x.Args[1], e.expr(x.Args[0]))
	}
	args := make([]bundle, len(x.Args))
	for i, arg := range x.Args {
		args[i] = e.expr(arg)
	}
	op, isPlain := plain[x.Op]
	switch {
	case !isPlain:
		return recipes[x.Op](e.coder, args)
	case op != Min && op != Max || e.KeepsNaN || e.isNumber(x.Args[0]):
		return e.each(op, args...)
	case e.isNumber(x.Args[1]):
		return e.each(op, args[1], args[0])
	default: // a NaN in either must come through
		return e.each(IfEqual, args[0], args[0], e.each(op, args...), args[0])
	}
}

func (f *File) has(op Op) bool {
	_, exists := f.target.Constraints(op)
	return exists
}

// isProduct reports whether an expression is a product that can be left to its one user.
func (c *coder) isProduct(i int) bool { return c.Exprs[i].Op == graph.Mul && c.uses[i] == 1 }

func (c *coder) isNumber(i int) bool {
	return c.Exprs[i].Op == graph.Const && !math.IsNaN(c.Exprs[i].Number)
}

// isBroadcast reports whether x is one element in memory, as it is, for all lanes.
func (e *evaluator) isBroadcast(x kernel.Expr) bool {
	return x.Op == graph.Read && e.Operands[x.Operand].Strides[e.along] == 0 && !e.Operands[x.Operand].Type.IsNarrow()
}

func (e *evaluator) fused(op Op, product int, addend bundle) bundle {
	factors := e.Exprs[product].Args
	for i, factor := range factors {
		if x := e.Exprs[factor]; op == MulAdd && e.has(MulAddLane) && e.isBroadcast(x) {
			return e.byLane(MulAddLane, e.expr(factors[1-i]), x.Operand, addend)
		}
	}
	return e.each(op, e.expr(factors[0]), e.expr(factors[1]), addend)
}
