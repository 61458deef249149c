package session

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Model is a trained network, to be run on tables of any length in bounded memory.
type Model struct {
	d       *desc.Description
	weights Weights
	trained weightfile.Training
	schema  table.Schema
	means   []float64
	notes   []string // on how the description differs from the training
}

// ReadWeights reads d's weights file.
func ReadWeights(d *desc.Description) (Weights, error) {
	path := WeightsPath(d)
	weights, err := weightfile.Read(path, d)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(d.Path, d.Line("weights"), "the weights file %s does not exist; run \"nngen train\" first", path)
	}
	return weights, err
}

// LoadModel reads d's weights.
func LoadModel(d *desc.Description) (*Model, error) {
	path := WeightsPath(d)
	weights, err := ReadWeights(d)
	if err != nil {
		return nil, err
	}
	trained, err := weightfile.Pins(path)
	if err != nil {
		return nil, err
	}
	trained.FollowLoss(d)
	m := &Model{d: d.Squashed(), weights: weights, trained: trained, schema: schemaOf(d, trained), means: standIns(d, weights)}
	if d.Forecast != nil {
		m.notes = change(path, "target", trained.Targets, d.Train.Target)
		return m, nil
	}
	if columns := trainedColumns(m.schema, trained); len(d.Columns) == 0 && columns != nil {
		m.schema.Columns = columns
		if trained.Targets == nil { // weights that name no targets were trained on columns in the file's order
			m.schema.Columns, m.notes = trained.Columns, change(path, "columns", table.Names(trained.Columns), table.Names(columns))
		}
	}
	// The training table only helps to place the columns of other tables, and is often left behind.
	if info, err := os.Stat(d.Resolve(d.Train.Data)); err == nil && info.Mode().IsRegular() {
		if complete, err := m.schema.WithHeaderOf(d.Resolve(d.Train.Data)); err == nil {
			m.schema = complete
		}
	}
	if d.HasState() {
		m.schema.Time = d.Train.Time
	}
	if m.schema.NamesTargets() {
		m.schema = m.schema.WithTargets(placeTargets(d, m.schema.Targets, trained.Targets))
		m.notes = append(m.notes, change(path, "target", trained.Targets, m.schema.Targets)...)
	} else if trained.Provenance != nil && trained.Provenance.ByName {
		m.schema = m.schema.WithTargets(trained.Targets)
	}
	return m, nil
}

// start runs the network with its weights. The worker must be closed. Without extra products it only predicts;
// with some it is the program that trained the network, which is likely to be in the cache.
func (m *Model) start(ctx context.Context, extra ...desc.Product) (w *worker.Worker, err error) {
	if len(extra) == 0 {
		w, err = worker.StartPredictor(ctx, m.d)
	} else {
		w, err = startWorker(ctx, m.d, extra...)
	}
	if err != nil {
		return nil, err
	}
	if err := w.SetWeights(w.Pack(m.weights)); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// result is a row of a table with the network's outputs for it.
type result struct {
	inputs, outputs, targets []float64
	values                   []float64 // what runWith has made of it
	chunkRow
}

func (r result) judged() score.Row {
	return score.Row{Outputs: r.outputs, Targets: r.targets, Weight: r.weight, Sigmas: r.sigmas}
}

// run calls visit for each row: in the file's order, or in that of the steps if the rows have targets.
func (m *Model) run(ctx context.Context, net *worker.Worker, rows *table.Rows, visit func(result) error) error {
	return m.runWith(ctx, net, rows, func(result) ([]float64, error) { return nil, nil }, visit)
}

// runWith is run, but first asks for the values of each row in the order of the steps.
func (m *Model) runWith(ctx context.Context, net *worker.Worker, rows *table.Rows, values func(result) ([]float64, error), visit func(result) error) error {
	return m.read(ctx, rows, func(c *chunk) error { return c.results(net, values, visit) })
}

// read calls visit for each chunk of rows, once their gaps are filled and they are in order.
func (m *Model) read(ctx context.Context, rows *table.Rows, visit func(*chunk) error) error {
	var clues []*table.Clue
	if m.d.HasState() {
		clues, _ = rows.Clues() // only the training table must have the column of time
	}
	if len(m.d.Columns) == 0 && m.trained.Columns == nil {
		m.notes = append(m.notes, strayNotes(rows.Path(), strays(rows.Schema()))...)
	}
	ids, c := idReadersOf(m.d), newChunk(m.d, rows, needsArranging(ctx, rows, clues))
	complete := func(rows *table.Rows) error {
		if err := ids.check(rows); err != nil {
			return err
		}
		if c.whole && !rows.Void {
			rows.Gather(clues)
		}
		return m.complete(ctx, rows)
	}
	for ctx.Err() == nil {
		if err := c.read(complete); err != nil || len(c.lines) == 0 {
			return err
		}
		if c.whole {
			notes, err := c.arrange(clues)
			m.notes = append(m.notes, notes...)
			if err != nil {
				return err
			}
		}
		if err := visit(c); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (c *chunk) results(net *worker.Worker, values func(result) ([]float64, error), visit func(result) error) error {
	outputs, err := c.forward(net)
	if err != nil {
		return err
	}
	results := make([]result, len(c.lines))
	for i, row := range c.lines {
		results[i] = result{inputs: c.part(c.xs, i, i+1), outputs: c.part(outputs, i, i+1), targets: c.part(c.targets, i, i+1), chunkRow: row}
		results[i].values, err = values(results[i])
		if err != nil {
			return err
		}
	}
	if c.whole && c.rows.Target == nil {
		slices.SortFunc(results, func(a, b result) int { return a.line - b.line })
	}
	for _, r := range results {
		if !r.void && floats.HasNaN(r.outputs) {
			return diag.Errorf(c.rows.Path(), r.line, "the network gives NaN for this row; look for a value that is huge, or outside a formula's domain")
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

// complete fills the gaps of the current row. Means that the weights lack come from the training table.
func (m *Model) complete(ctx context.Context, rows *table.Rows) error {
	if fillGaps(rows.X, m.means) {
		return nil
	}
	data, err := LoadFor(ctx, new(*m.d), WeightsPath(m.d))
	switch {
	case err != nil && m.d.Calls("isnan"):
		return nil // the network fills gaps itself
	case err != nil:
		return diag.Errorf(rows.Path(), rows.Line(), "an input is missing, and its training mean is not known; "+
			"fill the cell, or train with standardize = true on the input")
	}
	fillGaps(m.means, data.means())
	fillGaps(rows.X, m.means)
	return nil
}
