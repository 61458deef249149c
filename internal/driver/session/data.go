package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// The defaults of [train] keys.
const (
	DefaultValidation = 0.1
	DefaultSeed       = 1
)

// Data is a training table that has been read and found sound. The inputs stay in the file.
type Data struct {
	Path        string
	Schema      table.Schema
	Rows        int
	Train, Held []int     // row numbers
	Sigmas      []float64 // the error bars row after row, if the description names them
	Notes       []string

	inputs, targets summaries
	classes         []int     // by row, if the schema has labels
	numbers         []float64 // the targets row after row, if it has none
	weights         []float64 // by row, if the description names them
	decimal         string
	byName          bool // the targets are not in the order of the description

	windows *windows // of a forecast
	pool    []int    // the rows that were split; of a forecast's, some are then on neither side

	// With state, the rows are numbered in the order of their steps.
	order    []int // the place of each in the file; nil if that is its number
	restarts []int // the first row of each run but the first

	origin      origin
	contents    *holdout.Table
	byTime      bool
	among       []int           // those of Train that only help to decide when to stop
	seen        []bool          // by row, whether the origin may have learnt from it
	history     holdout.History // of the origin, and then of a training on Train
	rowsOfMeans int             // the first so many rows have the means of an origin that has no history
}

// Load reads the table of d's [train], and holds out its validation share. If the table makes d
// a classifier that ends in logits, d gets a cross-entropy.
func Load(ctx context.Context, d *desc.Description) (*Data, error) {
	return load(ctx, d, findOrigin)
}

// LoadFor is Load for training that goes on from a weights file, if that exists. It keeps the file's labels
// and its order of columns, and holds out no row that the file has learnt from.
func LoadFor(ctx context.Context, d *desc.Description, weightsPath string) (*Data, error) {
	return load(ctx, d, func(d *desc.Description) (origin, error) {
		o, err := originIn(weightsPath)
		if errors.Is(err, fs.ErrNotExist) {
			return o.onlyFrozen(d)
		}
		return o, err
	})
}

func load(ctx context.Context, d *desc.Description, find func(*desc.Description) (origin, error)) (*Data, error) {
	if err := checkTrain(d); err != nil {
		return nil, err
	}
	o, err := find(d)
	if err != nil {
		return nil, err
	}
	data := &Data{Path: d.Resolve(d.Train.Data), origin: o, Notes: o.notes}
	read := data.read
	if d.Forecast != nil {
		read = data.readWindows
	}
	if err := read(ctx, d); err != nil {
		return nil, err
	}
	data.recall(d)
	data.split(d, data.contents.All())
	data.Notes = slices.Concat(data.Notes, data.blurred(d), data.unscaled(d), data.splitNotes(d))
	return data, data.checkGroups(d)
}

func (data *Data) findSchema(ctx context.Context, d *desc.Description) (err error) {
	weightsPath, trained := data.origin.path, data.origin.trained
	s := schemaOf(d, trained)
	s.Time = d.Train.Time
	if s, err = s.WithHeaderOf(data.Path); err != nil {
		return err
	}
	switch columns := trainedColumns(s, trained); {
	case len(d.Columns) > 0:
	case columns == nil:
		unnamed := strays(s)
		matchShortNames(unnamed)
		data.Notes = append(data.Notes, strayNotes(data.Path, unnamed)...)
	case slices.ContainsFunc(columns, func(c desc.Column) bool { return !slices.Contains(table.Names(s.Columns), c.Name) }):
		data.Notes = append(data.Notes, change(weightsPath, "columns", table.Names(columns), table.Names(s.Columns))...)
	default:
		s.Columns = columns
	}
	listed := s.Targets
	s = s.WithTargets(placeTargets(d, listed, trained.Targets))
	data.Schema, data.byName = s, !slices.Equal(s.Targets, listed)
	data.Notes = append(data.Notes, change(weightsPath, "target", trained.Targets, s.Targets)...)
	if err := data.chooseLoss(ctx, d); err != nil {
		return err
	}
	return checkRowWeights(d, data.Schema.Labels)
}

// Pin returns a copy of d that states all that a weights file is to remember of the table.
func (data *Data) Pin(d *desc.Description) *desc.Description {
	pinned, s := *d, data.Schema
	pinned.Labels, pinned.Columns, pinned.Train.Target, pinned.Train.Decimal = s.Labels, s.Columns, s.Targets, data.decimal
	pinned.Train.Provenance = data.provenance(d).JSON()
	return &pinned
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

func checkTrain(d *desc.Description) error {
	var faults diag.List
	if d.Train.Data == "" {
		faults.Addf(d.Path, d.Line("train"), `there is no table to train on; write data = "FILE.csv" under [train], or pass --data`)
	} else if info, err := os.Stat(d.Resolve(d.Train.Data)); os.IsNotExist(err) {
		faults.Addf(d.Path, d.Line("train", "data"), "the table %s does not exist; data in [train] is relative to the description", d.Resolve(d.Train.Data))
	} else if err == nil && !info.Mode().IsRegular() {
		faults.Addf(d.Path, d.Line("train", "data"), "%s is not a regular file, which training reads more than once", d.Train.Data)
	}
	if len(d.Train.Target) == 0 {
		faults.Addf(d.Path, d.Line("train"), noTarget)
	}
	return faults.Err()
}

const noTarget = `there is no target column; write target = "NAME" under [train], or pass --target`

func (data *Data) read(ctx context.Context, d *desc.Description) error {
	if err := data.findSchema(ctx, d); err != nil {
		return err
	}
	rows, err := data.Schema.Examples(data.Path)
	if err != nil {
		return err
	}
	defer rows.Close()
	clues, err := rows.Clues()
	if err != nil {
		return err
	}
	s, ids, oldMeans := data.Schema, idReadersOf(d), data.origin.meansWithoutHistory(d)
	var widths []int
	for _, c := range s.Columns {
		widths = append(widths, c.Width())
	}
	data.contents = holdout.NewTable(widths)
	data.inputs, data.targets = newSummaries(d.Inputs, s.Precision), newSummaries(d.Outputs, s.Precision)
	for ctx.Err() == nil && rows.Next() {
		if err := ids.check(rows); err != nil {
			return err
		}
		rows.Gather(clues)
		data.contents.Add(rows.X, rows.Target)
		data.inputs.add(rows.X)
		data.targets.add(rows.Target)
		data.Rows++
		if data.hasMeans(oldMeans) {
			data.rowsOfMeans = data.Rows
		}
		if len(s.Labels) > 0 {
			data.classes = append(data.classes, rows.Class)
		} else {
			data.numbers = append(data.numbers, rows.Target...)
		}
		data.Sigmas = append(data.Sigmas, rows.Sigma...)
		if rows.Weighted() {
			data.weights = append(data.weights, rows.Weight)
		}
	}
	data.Notes, data.decimal = append(data.Notes, rows.Notes()...), cmp.Or(rows.Decimal(), s.Decimal)
	if err := cmp.Or(context.Cause(ctx), rows.Err()); err != nil {
		return err
	}
	if groups := table.GroupsIn(clues); groups != nil {
		data.contents.Name(groups.Keys(), groups.Values)
	}
	if d.HasState() {
		return data.arrange(clues)
	}
	data.contents.Classes = data.classes
	data.chooseClock(d, clues)
	return nil
}

// judged gives what a row's outputs are judged by. It puts the targets in room.
func (data *Data) judged(row int, outputs, room []float64) score.Row {
	if data.classes != nil {
		table.EncodeClass(room, data.classes[row])
	} else {
		copy(room, data.numbers[row*len(room):])
	}
	bars := len(data.Schema.Sigma)
	return score.Row{Outputs: outputs, Targets: room, Weight: data.weightOf(row), Sigmas: data.Sigmas[row*bars:][:bars]}
}
