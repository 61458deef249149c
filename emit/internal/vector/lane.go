package vector

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file is for a target that multiplies by one lane of a register. It needs no broadcasts, and one load can serve several terms.

// byLane applies such an operation to x, an element of an operand for each cell, and an addend.
func (e *evaluator) byLane(op Op, x bundle, operand int, addend bundle) (results bundle) {
	sharesLoads := e.loadsTerms() && e.runsAlongTerms(operand)
	for i, at := range e.cells {
		size, lane := e.ElementBytes, at.point[kernel.Depth]%e.lanes()
		if sharesLoads && at.point[kernel.Depth]-lane+e.lanes() <= e.inRound {
			size, at.point[kernel.Depth] = e.RegisterBytes, at.point[kernel.Depth]-lane
		} else {
			lane = 0
		}
		elements := e.load(e.address(operand, at.point), size, false)
		results = append(results, e.add(operation{op: op, args: [4]*value{x.at(i), elements, addend.at(i)}, size: lane}))
	}
	return results
}

// loadsTerms reports whether each row of a tile keeps a register of neighbouring terms. Only a long product gains by that.
func (c *coder) loadsTerms() bool {
	const leastLoads = 4
	if !c.has(MulAddLane) || c.lacksDot() || c.Form != kernel.Across || c.maxRows() == 1 || c.Work() <= kernel.SmallWork ||
		c.Varies(kernel.Depth) || c.Extent[kernel.Depth] < leastLoads*c.lanes() {
		return false
	}
	term := c.Exprs[c.Exprs[c.Reduction()].Args[0]]
	return (term.Op == graph.Mul || term.Op.MultipliesBytes()) && slices.ContainsFunc(term.Args, func(factor int) bool {
		return c.Exprs[factor].Op == graph.Read && c.runsAlongTerms(c.Exprs[factor].Operand)
	})
}

func (c *coder) runsAlongTerms(operand int) bool {
	o := c.Operands[operand]
	return !o.Type.IsNarrow() && o.Strides[kernel.Lanes] == 0 && o.Strides[kernel.Depth] == 1
}
