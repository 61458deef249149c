package session

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Evaluation is how a network does on a table.
type Evaluation struct {
	Score       *score.Score
	Importances []Importance // if they were asked for; the most important column is first
	Notes       []string
}

// Eval scores the network on a table and, if asked, measures how much it leans on each column.
func (m *Model) Eval(ctx context.Context, path string, importance bool) (*Evaluation, error) {
	if m.d.Forecast != nil {
		return m.evalForecast(ctx, path, importance)
	}
	rows, err := m.examples(path)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var sample *sample
	if importance {
		if sample, err = newSample(m.d, rows.Schema()); err != nil {
			return nil, err
		}
	}
	net, err := m.start(ctx)
	if err != nil {
		return nil, err
	}
	defer net.Close()
	e := &Evaluation{Score: newScore(m.d, rows.Schema())}
	err = m.run(ctx, net, rows, func(r result) error {
		if !floats.HasNaN(r.targets) {
			e.Score.Add(r.judged())
		}
		if importance {
			sample.add(r)
		}
		return nil
	})
	e.Notes = slices.Concat(m.notes, rows.Notes())
	if m.schema.Weight != "" && !rows.Weighted() {
		e.Notes = append(e.Notes, fmt.Sprintf("%s: there is no column %s, so all rows count alike", path, diag.Quote(m.schema.Weight)))
	}
	if err == nil && importance {
		e.Importances, err = sample.importances(ctx, net)
		e.Notes = append(e.Notes, sample.notes()...)
	}
	return e, err
}

func (m *Model) examples(path string) (*table.Rows, error) {
	schema := m.schema
	schema.SigmaIfThere = true
	if len(schema.Targets) == 0 {
		schema.Targets = m.trained.Targets
	}
	if len(schema.Targets) == 0 {
		return nil, diag.Errorf(m.d.Path, m.d.Line("train"), noTarget)
	}
	if len(schema.Labels) == 0 && len(schema.Targets) == 1 && schema.NumOutputs > 1 {
		schema.Labels = numberedLabels(schema.NumOutputs)
	}
	return schema.Examples(path)
}

func newScore(d *desc.Description, s table.Schema) *score.Score {
	switch {
	case d.Forecast != nil:
		return score.ForForecast(s.Targets[0], d.NumOutputs())
	case len(s.Labels) > 0:
		return score.ForLabels(s.Labels, score.Rule{Cut: d.Cut()})
	case s.YesOrNo:
		return score.ForAnswers(s.Targets)
	case d.Loss.Kind == desc.BinaryCrossEntropy && s.NumOutputs == 1:
		return score.ForLabels(numberedLabels(1), score.Rule{})
	}
	return score.ForNumbers(s.Targets)
}
