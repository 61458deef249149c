package vector

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// hoisted are the operands that all rows of an elementwise kernel share, as those of an outer product do. They stay in
// registers, since Intel's processors make a load wait for any store before it that lies a multiple of 4 KiB away.
type hoisted struct {
	operands []int
	values   bundle // a row of each operand in turn
	widths   []int
}

// hoistRows loads those, if the kernel does little else, and goes down its rows with tiles that span them.
func (c *coder) hoistRows(rows, vectors int) {
	const littleEffort = 4
	if _, effort := c.Effort(); c.unrolls || effort > littleEffort || c.Varies(kernel.Lanes) || c.Extent[kernel.Lanes] > vectors*c.lanes() ||
		c.Extent[kernel.Rows] <= rows {
		return
	}
	var h hoisted
	cells := cellsOf(1, c.Extent[kernel.Lanes], c.lanes(), true)
	for _, e := range c.Exprs {
		if c.isSharedRow(e) && len(h.values)+len(cells) <= c.Registers/2 {
			h.operands, h.values = append(h.operands, e.Operand), append(h.values, c.evaluator(cells, kernel.Lanes).read(e.Operand)...)
			for _, at := range cells {
				h.widths = append(h.widths, c.widthFor(at.n))
			}
		}
	}
	c.hoisted = h
	c.holdHoisted()
}

// isSharedRow reports whether an expression reads whole lanes that are the same for all rows and planes.
func (c *coder) isSharedRow(e kernel.Expr) bool {
	if e.Op != graph.Read {
		return false
	}
	o := c.Operands[e.Operand]
	moves := func(a kernel.Axis) bool { return c.Moves(e.Operand, a) }
	return !o.Type.IsNarrow() && o.Entries == 0 && moves(kernel.Lanes) && !slices.ContainsFunc(append(c.Planes(), kernel.Rows), moves)
}

// holdHoisted ends the block, if there are any, so that the next one finds them too.
func (c *coder) holdHoisted() {
	if h := &c.hoisted; h.values != nil {
		h.values = c.hold(h.values, h.widths)
	}
}

func (c *coder) hoistedAt(operand int, at cell) *value {
	h := c.hoisted
	return h.values[slices.Index(h.operands, operand)*len(h.values)/len(h.operands)+at.point[kernel.Lanes]/c.lanes()]
}
