package session

import (
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chunkValues is about how many numbers go to the worker at a time.
const chunkValues = 1 << 15

func chunkRows(d *desc.Description) int { return 1 + chunkValues/(d.NumInputs()+d.NumOutputs()) }

// chunk is some rows of a table, one after another.
type chunk struct {
	rows        *table.Rows
	size        int  // the most rows that go to the worker at a time
	whole       bool // it takes all rows at once, since their order is to change
	xs, targets []float64
	lines       []chunkRow
}

// chunkRow is what a chunk knows of a row besides its numbers.
type chunkRow struct {
	line    int // where it starts
	void    bool
	restart bool // it is the first step of a run
	kept    []string
	sigmas  []float64
	weight  float64
}

func newChunk(d *desc.Description, rows *table.Rows, whole bool) *chunk {
	return &chunk{rows: rows, size: chunkRows(d), whole: whole}
}

// part gives the values of some rows, from values for all.
func (c *chunk) part(values []float64, start, end int) []float64 {
	width := len(values) / len(c.lines)
	return values[start*width : end*width]
}

// send calls do for each stretch of rows that can go to the worker together, and rewinds that where a run begins.
func (c *chunk) send(net *worker.Worker, do func(start, end int) error) error {
	for start, end := 0, 1; start < len(c.lines); end++ {
		if end < min(len(c.lines), start+c.size) && c.lines[end].void == c.lines[start].void && !c.lines[end].restart {
			continue
		}
		if c.lines[start].restart {
			if err := net.Rewind(); err != nil {
				return err
			}
		}
		if err := do(start, end); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// forward gives the outputs of each row. Those of a void row are zeros: it is no step of a network with state.
func (c *chunk) forward(net *worker.Worker) ([]float64, error) {
	outputs := make([]float64, len(c.lines)*net.Traits().Outputs)
	return outputs, c.send(net, func(start, end int) error {
		if c.lines[start].void {
			return nil
		}
		ys, err := net.Forward(c.part(c.xs, start, end))
		copy(c.part(outputs, start, end), ys)
		return err
	})
}

// read replaces the rows by the next ones, each after complete has filled its gaps. It leaves none at the end of the table.
func (c *chunk) read(complete func(*table.Rows) error) error {
	c.xs, c.targets, c.lines = c.xs[:0], c.targets[:0], c.lines[:0]
	for c.whole || len(c.lines) < c.size {
		if !c.rows.Next() {
			return c.rows.Err()
		}
		if err := complete(c.rows); err != nil {
			return err
		}
		c.xs, c.targets = append(c.xs, c.rows.X...), append(c.targets, c.rows.Target...)
		c.lines = append(c.lines, chunkRow{
			line: c.rows.Line(), void: c.rows.Void, kept: slices.Clone(c.rows.Kept), sigmas: slices.Clone(c.rows.Sigma), weight: c.rows.Weight,
		})
	}
	return nil
}

func (c *chunk) reorder(order []int) {
	c.xs, c.targets, c.lines = pickRows(c.xs, len(order), order), pickRows(c.targets, len(order), order), holdout.Pick(c.lines, order)
}
