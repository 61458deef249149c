package session

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chunkValues is about how many numbers go to the worker at a time.
const chunkValues = 1 << 15

func chunkRows(d *desc.Description) int { return 1 + chunkValues/(d.NumInputs()+d.NumOutputs()) }

// chunk is some rows of a table, one after another.
type chunk struct {
	rows        *table.Rows
	xs, targets []float64
	lines       []chunkRow
}

// chunkRow is what a chunk knows of a row besides its numbers.
type chunkRow struct {
	line  int // where it starts
	void  bool
	kept  []string
	sigma float64
}

func newChunk(d *desc.Description, rows *table.Rows) *chunk {
	return &chunk{rows: rows, lines: make([]chunkRow, 0, chunkRows(d))}
}

// read replaces the rows by the next ones, each after complete has filled its gaps. It leaves none at the end of the table.
func (c *chunk) read(complete func(*table.Rows) error) error {
	c.xs, c.targets, c.lines = c.xs[:0], c.targets[:0], c.lines[:0]
	for len(c.lines) < cap(c.lines) {
		if !c.rows.Next() {
			return c.rows.Err()
		}
		if err := complete(c.rows); err != nil {
			return err
		}
		c.xs, c.targets = append(c.xs, c.rows.X...), append(c.targets, c.rows.Target...)
		c.lines = append(c.lines, chunkRow{c.rows.Line(), c.rows.Void, slices.Clone(c.rows.Kept), c.rows.Sigma})
	}
	return nil
}
