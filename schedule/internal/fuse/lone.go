package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// The tiles of a product whose rows vary are narrow, so that a panel of its matrix serves many rows from the first-level cache.
// A call with one row, such as one token or a picture of one place, is faster with a wide tile. So it gets a nest of its own.

func (p *scheduler) singleOutLoneRows() { p.top.expand(p.withLoneForm) }

// withLoneForm is n for one row, and then n for the other calls. It is nil if no call would gain.
func (p *scheduler) withLoneForm(n *nest, _ *block) []step {
	rows := n.over.Varying()
	if len(rows) == 0 || p.Batch != nil || slices.ContainsFunc(rows, func(d graph.Dim) bool { return d.Size.Min() != 1 }) {
		return nil
	}
	row := n.over.Without(rows)
	isWide := len(row) == 1 && row.Has(n.lanes) && row.Len() >= panelRegisters*p.Lanes
	if !isWide || len(n.terms) == 0 || !n.isPlainProduct() || n.offRows != nil || p.matrixBytes(n, rows) <= kernel.ResidentBytes {
		return nil
	}
	hasMore := rows.Count().IsAtLeast(shapes.Of(2))
	lone := n.except(hasMore)
	lone.over = row
	for _, d := range rows {
		lone.substitute(d.Axis, graph.At(0))
	}
	return []step{{nest: lone}, {nest: n.except(hasMore.Not())}}
}
