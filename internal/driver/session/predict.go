package session

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Predict writes CSV: a header, and for each row of a table its label, if the network has labels, and its outputs.
// It returns the notes on the table.
func (m *Model) Predict(ctx context.Context, path string, w io.Writer) ([]string, error) {
	rows, err := m.schema.Inputs(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	out := csv.NewWriter(w)
	labels, cells := asText(m.schema.Labels), asText(m.header(rows.Schema()))
	if err := out.Write(cells); err != nil {
		return nil, err
	}
	err = m.run(ctx, rows, func(outputs, _ []float64) error {
		if cells = cells[:0]; len(labels) > 0 {
			cells = append(cells, labels[score.Class(outputs)])
		}
		for _, y := range outputs {
			cells = append(cells, strconv.FormatFloat(y, 'g', -1, 8*m.d.Precision.Bytes()))
		}
		return out.Write(cells)
	})
	if err != nil {
		return nil, err
	}
	out.Flush()
	return rows.Notes(), out.Error()
}

func (m *Model) header(s table.Schema) (names []string) {
	switch {
	case len(s.Labels) > 0:
		names = []string{"label"}
		if len(s.Targets) == 1 {
			names[0] = s.Targets[0]
		}
		prefix := "score_"
		if activation := m.d.Outputs[0].Activation; activation == desc.Softmax || activation == desc.Sigmoid {
			prefix = "p_"
		}
		for _, label := range s.Labels[len(s.Labels)-s.NumOutputs:] { // a lone output is that of the second label
			names = append(names, prefix+label)
		}
	case len(s.Targets) == s.NumOutputs:
		names = s.Targets
	default:
		for _, n := range m.d.Outputs {
			for i := range n.Size {
				names = append(names, desc.Slice{Node: n, Start: i, End: i + 1}.String())
			}
		}
	}
	return names
}

// spreadsheetFormula matches what a spreadsheet would run. Labels such as "-1", "+ve" and "=<5" do not match.
var spreadsheetFormula = regexp.MustCompile(`(?s)^\s*(=[^<>=]|[=+@-].*[(|!])`)

// asText puts an apostrophe before each text that a spreadsheet would otherwise run.
func asText(texts []string) []string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		if safe[i] = text; spreadsheetFormula.MatchString(text) {
			safe[i] = "'" + text
		}
	}
	return safe
}
