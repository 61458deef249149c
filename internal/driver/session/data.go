package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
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
	Sigmas      []float64 // the error bars by row, if the description names them
	Notes       []string

	inputs, targets summaries
	classes         []int     // by row, if the schema has labels
	numbers         []float64 // the targets row after row, if it has none
	times           []float64 // by row, if a column orders them
	decimal         string
}

// Load reads the table of d's [train], and holds out its validation share.
func Load(ctx context.Context, d *desc.Description) (*Data, error) {
	if d.Train.Start == "" {
		return LoadFor(ctx, d, "")
	}
	return LoadFor(ctx, d, d.Resolve(d.Train.Start))
}

// LoadFor is Load for training that goes on from a weights file, and so keeps its labels and its order of columns.
func LoadFor(ctx context.Context, d *desc.Description, weightsPath string) (*Data, error) {
	if err := checkTrain(d); err != nil {
		return nil, err
	}
	data := &Data{Path: d.Resolve(d.Train.Data)}
	if err := data.findSchema(ctx, d, weightsPath); err != nil {
		return nil, err
	}
	if err := data.read(ctx, d, nil); err != nil {
		return nil, err
	}
	data.Notes = append(data.Notes, data.blurred(d)...)
	data.split(d, data.allRows())
	return data, nil
}

func (data *Data) findSchema(ctx context.Context, d *desc.Description, weightsPath string) (err error) {
	var trained weightfile.Training
	if weightsPath != "" {
		// Whoever reads the weights tells that they are not there.
		if trained, err = weightfile.Pins(weightsPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	s := schemaOf(d, trained)
	s.Time = timeColumn(d)
	if s, err = s.WithHeaderOf(data.Path); err != nil {
		return err
	}
	if columns := trainedColumns(s, trained); len(d.Columns) == 0 && columns != nil {
		if slices.ContainsFunc(columns, func(c desc.Column) bool { return !slices.Contains(table.Names(s.Columns), c.Name) }) {
			data.Notes = change(weightsPath, "columns", table.Names(columns), table.Names(s.Columns))
		} else {
			s.Columns = columns
		}
	}
	data.Notes = append(data.Notes, change(weightsPath, "target", trained.Targets, s.Targets)...)
	if len(s.Labels) == 0 && len(s.Targets) == 1 {
		s.Labels, err = findLabels(ctx, d, data.Path, s)
	}
	if data.Schema = s; err != nil {
		return err
	}
	return checkClassWeights(d, s.Labels)
}

// Pin returns a copy of d that states all that a weights file is to remember of the table.
func (data *Data) Pin(d *desc.Description) *desc.Description {
	pinned, s := *d, data.Schema
	pinned.Labels, pinned.Columns, pinned.Train.Target, pinned.Train.Decimal = s.Labels, s.Columns, s.Targets, data.decimal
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

// read scales by the given rows, which ascend, or by all if that is nil.
func (data *Data) read(ctx context.Context, d *desc.Description, scaleBy []int) error {
	rows, err := data.Schema.Examples(data.Path)
	if err != nil {
		return err
	}
	defer rows.Close()
	s, ids := data.Schema, idReadersOf(d)
	data.inputs, data.targets = newSummaries(d.Inputs, s.Precision), newSummaries(d.Outputs, s.Precision)
	for ctx.Err() == nil && rows.Next() {
		if err := ids.check(rows); err != nil {
			return err
		}
		if _, counts := slices.BinarySearch(scaleBy, data.Rows); counts || scaleBy == nil {
			data.inputs.add(rows.X)
			data.targets.add(rows.Target)
		}
		data.Rows++
		if len(s.Labels) > 0 {
			data.classes = append(data.classes, rows.Class)
		} else {
			data.numbers = append(data.numbers, rows.Target...)
		}
		if s.Sigma != "" {
			data.Sigmas = append(data.Sigmas, rows.Sigma)
		}
		if s.Time != "" {
			data.times = append(data.times, rows.Time)
		}
	}
	data.Notes, data.decimal = append(data.Notes, rows.Notes()...), cmp.Or(rows.Decimal(), s.Decimal)
	return cmp.Or(context.Cause(ctx), rows.Err())
}

// target puts the targets of a row in dst.
func (data *Data) target(dst []float64, row int) {
	if data.classes != nil {
		table.EncodeClass(dst, data.classes[row])
	} else {
		copy(dst, data.numbers[row*len(dst):])
	}
}
