package session

import (
	"context"
	"encoding/csv"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Predict writes CSV: a header, and for each row of a table its label, if the network has labels, its outputs,
// their bands at a level unless that is 0, and the cells of the columns to keep. It returns the notes on the table.
func (m *Model) Predict(ctx context.Context, path string, keep []string, level float64, w io.Writer) ([]string, error) {
	if m.d.Forecast != nil {
		return m.predictForecast(ctx, path, keep, level, w)
	}
	schema := m.schema
	if u := m.trained.Uncertainty; u != nil && u.Sigma != nil && level > 0 {
		schema.SigmaIfThere = true
		if len(schema.Sigma) != len(u.Sigma) {
			schema.Sigma = u.Sigma
		}
	}
	// Where the weights hold a mean, it stands in for a missing number as it does in the generated Encode.
	schema.Keep, schema.WholeRows = keep, schema.WholeRows && floats.HasNaN(m.means)
	rows, err := schema.Inputs(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	net, err := m.startBands(ctx, level)
	if err != nil {
		return nil, err
	}
	defer net.Close()
	out := csv.NewWriter(w)
	labels, rule := asText(schema.Labels), score.Rule{Cut: m.d.Cut()}
	cells := asText(withKept(net.withBands(m.header(rows.Schema())), rows.KeptNames()))
	if err := out.Write(cells); err != nil {
		return nil, err
	}
	err = m.runWith(ctx, net.Worker, rows, net.values, func(r result) error {
		if cells = cells[:0]; len(labels) > 0 && r.void {
			cells = append(cells, "")
		} else if len(labels) > 0 {
			cells = append(cells, labels[rule.Class(r.outputs)])
		}
		for _, y := range r.values {
			if r.void {
				y = math.NaN()
			}
			cells = append(cells, strconv.FormatFloat(y, 'g', -1, 8*m.d.Precision.Bytes()))
		}
		cells = append(cells, r.kept...)
		return out.Write(cells)
	})
	if err != nil {
		return nil, err
	}
	out.Flush()
	return slices.Concat(m.notes, rows.Notes(), net.notes(path)), out.Error()
}

// withKept adds the names of the kept columns. They keep their own, and so a prediction's name may have to give way.
func withKept(header, kept []string) []string {
	names := slices.Concat(header, kept)
	for i := range header {
		for slices.Contains(kept, names[i]) {
			names[i] = "predicted_" + names[i]
		}
	}
	return names
}

func (m *Model) header(s table.Schema) (names []string) {
	if len(s.Targets) > 0 && len(m.trained.Targets) > 0 { // whatever the description says by now
		s.Targets = m.trained.Targets
	}
	switch {
	case len(s.Labels) > 0:
		names = []string{"label"}
		if len(s.Targets) == 1 {
			names[0] = s.Targets[0]
		}
		prefix := "score_"
		if activation := m.d.Outputs[0].Activation; activation == desc.Softmax || activation == desc.Sigmoid || m.d.GivesLogits() {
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
		safe[i] = text
		if spreadsheetFormula.MatchString(text) {
			safe[i] = "'" + text
		}
	}
	return safe
}
