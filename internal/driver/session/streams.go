package session

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// checkStream refuses what cannot be done with rows that are the steps of one sequence.
func checkStream(d *desc.Description, data *Data) error {
	if !d.HasState() {
		return nil
	}
	var faults diag.List
	refuse := func(asked bool, key, format string, args ...any) {
		if asked {
			faults.Addf(d.Path, d.Line("train", key), "a network with state "+format, args...)
		}
	}
	t, optimizer := d.Train, fit.Optimizer(d.Train.Optimizer)
	refuse(optimizer == fit.LM || optimizer == fit.LBFGS, "optimizer", `has only the gradient of a window, which %s cannot use; choose "adam" or "sgd"`, optimizer)
	refuse(t.Sigma != "", "sigma", "weighs all rows alike; remove sigma")
	refuse(t.Weighs(), "class_weights", "weighs all rows alike; remove class_weights")
	refuse(t.Split != "" && !t.ByTime(), "split", "is validated on the last rows; remove split")
	refuse(!slices.IsSorted(data.times), "time", "takes the rows in the file's order; sort %s by %s", data.Path, diag.Quote(data.Schema.Time))
	if window := worker.Window(d); len(data.Train) < window {
		faults.Addf(d.Path, d.Line("window"), "a window has %s, but there are only %d to train on; make window smaller, or hold out fewer",
			table.Count(window, "row"), len(data.Train))
	}
	if d.Loss.Kind == desc.FormulaLoss && slices.ContainsFunc(data.allRows(), data.lacksTarget) {
		faults.Addf(d.Path, d.Line("loss", "kind"), "a formula's loss needs a target at every step, and %s lacks some; fill them in, or choose another loss", data.Path)
	}
	return faults.Err()
}

// splitStream holds out the last rows: those with a share of the targets, and at least a window of them.
func (data *Data) splitStream(rows []int, share float64, window int) {
	known := slices.DeleteFunc(slices.Clone(rows), data.lacksTarget)
	at := len(rows)
	if held := min(int(math.Round(share*float64(len(known)))), len(known)-1); held > 0 {
		at = max(0, min(slices.Index(rows, known[len(known)-held]), len(rows)-window))
	}
	data.Train, data.Held = rows[:at], rows[at:]
}

// lacksTarget reports whether a row is a step with nothing to learn from.
func (data *Data) lacksTarget(row int) bool {
	if data.classes != nil {
		return data.classes[row] == table.NoClass
	}
	return floats.HasNaN(data.numbers[row*data.Schema.NumOutputs:][:data.Schema.NumOutputs])
}

var floors = map[desc.LossKind]engine.Floor{desc.CrossEntropy: engine.Entropy, desc.BinaryCrossEntropy: engine.BinaryEntropy}
