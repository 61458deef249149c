package session

import (
	"context"
	"os"
	"slices"

	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// needsArranging reports whether the rows of a table may be other than one run in the file's order.
// It reads a file ahead, for its clues alone. Standard input cannot be read twice.
func needsArranging(ctx context.Context, rows *table.Rows, clues []*table.Clue) bool {
	if !slices.ContainsFunc(clues, func(c *table.Clue) bool { return c.Kind != table.OtherNames }) {
		return false
	}
	if info, err := os.Stat(rows.Path()); rows.Path() == "-" || err != nil || !info.Mode().IsRegular() {
		return true
	}
	ahead, err := rows.Schema().Inputs(rows.Path())
	if err != nil {
		return true
	}
	defer ahead.Close()
	own, _ := ahead.Clues()
	count := 0
	for ctx.Err() == nil && ahead.Next() {
		if !ahead.Void {
			ahead.Gather(own)
			count++
		}
	}
	if count == 0 {
		return false
	}
	_, notes, err := findOrder(rows.Path(), own, count)
	return err != nil || notes != nil || ahead.Err() != nil
}

// arrange puts the steps of a chunk that holds a whole table in the order of their clues, and any void rows last.
func (c *chunk) arrange(clues []*table.Clue) (notes []string, err error) {
	var steps, voids []int
	for i, row := range c.lines {
		if row.void {
			voids = append(voids, i)
		} else {
			steps = append(steps, i)
		}
	}
	if steps == nil {
		return nil, nil
	}
	order, notes, err := findOrder(c.rows.Path(), clues, len(steps))
	if err != nil {
		return nil, err
	}
	for _, run := range order.Runs {
		c.lines[steps[run[0]]].restart = true
	}
	c.reorder(append(holdout.Pick(steps, order.Rows()), voids...))
	return notes, nil
}
