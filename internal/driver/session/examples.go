package session

import (
	"context"
	"slices"

	"github.com/nngen-go/nngen/internal/training/score"
)

// Example is a row of a table as the network reads it, with all that its outputs are judged by.
type Example struct {
	score.Row
	X       []float64
	Line    int
	Restart bool // it is the first step of a run
}

// Examples calls visit for each row of a table, without running the network. With state, the rows come in the order of
// their steps. blank makes an empty score, and is nil if the table lacks the targets.
func (m *Model) Examples(ctx context.Context, path string, visit func(Example)) (blank func() *score.Score, notes []string, err error) {
	rows, err := m.examples(path)
	if err == nil {
		blank = func() *score.Score { return newScore(m.d, rows.Schema()) }
	} else if rows, err = m.schema.Inputs(path); err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	err = m.read(ctx, rows, func(c *chunk) error {
		for i, row := range c.lines {
			if !row.void {
				r := result{targets: slices.Clone(c.part(c.targets, i, i+1)), chunkRow: row}
				visit(Example{r.judged(), slices.Clone(c.part(c.xs, i, i+1)), row.line, row.restart})
			}
		}
		return nil
	})
	return blank, slices.Concat(m.notes, rows.Notes()), err
}
