package session

import (
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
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

// forward gives the outputs of each row. Those of a void row are zeros: it is no step of a network with state.
func (c *chunk) forward(net *worker.Worker) (outputs []float64, err error) {
	nx, ny := len(c.xs)/len(c.lines), net.Traits().Outputs
	for start := 0; start < len(c.lines); {
		end := start + 1
		for end < len(c.lines) && c.lines[end].void == c.lines[start].void {
			end++
		}
		var ys []float64
		if c.lines[start].void {
			ys = make([]float64, (end-start)*ny)
		} else if ys, err = net.Forward(c.xs[start*nx : end*nx]); err != nil {
			return nil, err
		}
		outputs, start = append(outputs, ys...), end
	}
	return outputs, nil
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
