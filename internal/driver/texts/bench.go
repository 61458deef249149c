package texts

import (
	"context"
	"fmt"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Benchmark is the time of each function on some texts. Its JSON form is promised to users.
type Benchmark struct {
	Path      string         `json:"path"`
	Precision desc.Precision `json:"precision"`
	Backend   string         `json:"backend"`
	Texts     int            `json:"texts"`
	Tokens    int            `json:"tokens,omitzero"`
	Functions []Timing       `json:"functions"`
}

// Bench times d's functions on the first rows of a file, at most so many.
func Bench(ctx context.Context, d *desc.Description, trained map[string][]float64, path string, most int) (*Benchmark, error) {
	rows, err := FirstRows(d, path, most)
	if err != nil {
		return nil, err
	}
	program, err := Compile(ctx, d, trained)
	if err != nil {
		return nil, err
	}
	reply, err := program.Time(ctx, rows)
	if err != nil {
		return nil, err
	}
	return &Benchmark{d.Path, d.Precision, reply.Backend, len(rows), reply.Tokens, reply.Functions}, nil
}

// FirstRows reads at most so many lines of text for d, and passes over empty ones.
func FirstRows(d *desc.Description, path string, most int) (rows []table.TextRow, err error) {
	for row, err := range (table.TextFile{Path: path, Pairs: d.Text.Task == desc.Score}).Rows() {
		if err != nil {
			return nil, err
		}
		if row.Texts != [2]string{} {
			rows = append(rows, row)
		}
		if len(rows) == most {
			break
		}
	}
	if rows == nil {
		return nil, fmt.Errorf("%s: there is no text in it; write one on each line", path)
	}
	return rows, nil
}
