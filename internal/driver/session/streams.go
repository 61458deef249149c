package session

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/sequence"
	"github.com/nngen-go/nngen/internal/training/table"
)

// findOrder is the order of so many steps in the table at path, with a note if that is not the file's.
func findOrder(path string, clues []*table.Clue, rows int) (order *sequence.Order, notes []string, err error) {
	if order, err = sequence.Find(clues, rows); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if note := order.Note(); note != "" {
		notes = []string{path + ": " + note}
	}
	return order, notes, nil
}

// arrange numbers the rows anew, as the steps of one run after another.
func (data *Data) arrange(clues []*table.Clue) error {
	order, notes, err := findOrder(data.Path, clues, data.Rows)
	if err != nil {
		return err
	}
	data.byTime = data.Schema.Group == ""
	if order.Clock != nil {
		data.contents.Clock, data.contents.Times = order.Clock.Name, order.Times()
	}
	if rows := order.Rows(); !slices.IsSorted(rows) {
		data.order, data.contents, data.classes = rows, data.contents.Pick(rows), holdout.Pick(data.classes, rows)
		data.numbers, data.Sigmas, data.weights = pickRows(data.numbers, data.Rows, rows), pickRows(data.Sigmas, data.Rows, rows), holdout.Pick(data.weights, rows)
	}
	start := 0
	for _, run := range order.Runs[:len(order.Runs)-1] {
		start += len(run)
		data.restarts = append(data.restarts, start)
	}
	if rows := data.contents.All(); slices.ContainsFunc(rows, data.lacksTarget) {
		for _, row := range rows {
			data.contents.Unscored = append(data.contents.Unscored, data.lacksTarget(row))
		}
	}
	data.Notes = append(data.Notes, notes...)
	return nil
}

// pickRows picks from the values of so many rows, which lie one after another.
func pickRows(values []float64, count int, rows []int) (picked []float64) {
	width := len(values) / count
	for _, row := range rows {
		picked = append(picked, values[row*width:][:width]...)
	}
	return picked
}

// maxFollowed is the most values of a state under LM, each of whose steps takes their Jacobian.
const maxFollowed = 1000

// followsWholeRuns reports whether d has state, and an optimizer that needs exact derivatives through it.
func followsWholeRuns(d *desc.Description) bool {
	optimizer := fit.Optimizer(d.Train.Optimizer)
	return d.HasState() && (optimizer == fit.LM || optimizer == fit.LBFGS)
}

// unknownTargets counts, for each output, the training rows that lack it. It is nil if all have all.
func (data *Data) unknownTargets() []int {
	if data.contents.Unscored == nil {
		return nil
	}
	counts := make([]int, data.Schema.NumOutputs)
	for _, row := range data.Train {
		for k := range counts {
			if data.lacksTarget(row) && (data.classes != nil || math.IsNaN(data.numbers[row*len(counts)+k])) {
				counts[k]++
			}
		}
	}
	return counts
}

// checkStream refuses what cannot be done with rows that are steps.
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
	refuse(optimizer == fit.LM && d.StateSize() > maxFollowed, "optimizer", `may keep at most %d values under lm, and this keeps %d; choose "lbfgs" or "adam"`,
		maxFollowed, d.StateSize())
	refuse(t.Split != "" && !t.ByTime() && t.Group == "", "split", "is validated on the last rows; remove split")
	if d.Loss.Kind != desc.FormulaLoss {
		return faults.Err()
	}
	if data.contents.Unscored != nil {
		faults.Addf(d.Path, d.Line("loss", "kind"), "a formula's loss needs a target at every step, and %s lacks some; fill them in, or choose another loss", data.Path)
	}
	if window, steps := worker.Window(d), data.shortestRun(); steps < window && !followsWholeRuns(d) {
		faults.Addf(d.Path, d.Line("window"), "a formula's loss needs whole windows of %s, but a run has only %d to train on; make window smaller, or choose another loss",
			table.Count(window, "row"), steps)
	}
	return faults.Err()
}

// shortestRun is the fewest training rows that follow one another in a run.
func (data *Data) shortestRun() int {
	shortest, steps := data.Rows, 0
	for i, row := range data.Train {
		_, restarts := slices.BinarySearch(data.restarts, row+1)
		if steps++; restarts || i+1 == len(data.Train) || data.Train[i+1] != row+1 {
			shortest, steps = min(shortest, steps), 0
		}
	}
	return shortest
}

// lacksTarget reports whether a row is a step with nothing to learn from.
func (data *Data) lacksTarget(row int) bool {
	if data.classes != nil {
		return data.classes[row] == table.NoClass
	}
	return floats.HasNaN(data.numbers[row*data.Schema.NumOutputs:][:data.Schema.NumOutputs])
}

var floors = map[desc.LossKind]engine.Floor{desc.CrossEntropy: engine.Entropy, desc.BinaryCrossEntropy: engine.BinaryEntropy}
