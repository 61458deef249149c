package desc

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// Train is the [train] table. A key that is not written is empty or nil.
type Train struct {
	Data           string   // as written, relative to the description
	Target, Ignore []string // header names, or numbers from 1 in decimal
	Optimizer      string
	Start          string   // as written, relative to the description
	Sigma          []string // the column of the error bars of all targets, or one for each

	Afresh     bool   // a flag has emptied start, which asks for new weights even in the place of imported ones
	Overridden string // what start was before that; frozen weights may still lie there
	Provenance []byte // no key, but JSON for a weights file to keep

	Validation, LearningRate, Momentum, Goal, Lambda *float64

	Epochs, Batch *int
	Seed          *uint64

	RowSettings
}

// Optimizers lists the choices of Train.Optimizer.
var Optimizers = []string{"adam", "sgd", "lbfgs", "lm"}

func (r *reader) readTrain(t *table) {
	train := &r.Train
	train.Data, _ = t.text("data")
	train.Target, _ = t.distinct("target")
	train.Ignore, _ = t.list("ignore")
	train.Optimizer, _ = t.text("optimizer")
	train.Start, _ = t.text("start")
	train.Sigma, _ = t.list("sigma")
	train.Validation = optional[float64](t.number("validation"))
	train.LearningRate = optional[float64](t.number("learning_rate"))
	train.Momentum = optional[float64](t.number("momentum"))
	train.Goal = optional[float64](t.number("goal"))
	train.Lambda = optional[float64](t.number("lambda"))
	train.Epochs = optional[int](t.integer("epochs", math.MinInt32, maxInteger))
	train.Batch = optional[int](t.integer("batch", math.MinInt32, maxInteger))
	train.Seed = optional[uint64](t.integer("seed", 0, math.MaxInt64))
	train.RowSettings = t.rowSettings()
	train.check(t.faultf)
	t.refuseUnknownKeys()
}

func optional[T int | uint64 | float64, V int64 | float64](v V, written bool) *T {
	if !written {
		return nil
	}
	return new(T(v))
}

// Check refuses the values that a description could not hold. It is for a table that flags have changed.
func (t Train) Check() error {
	var faults []error
	t.check(func(_, format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) })
	return errors.Join(faults...)
}

func (t Train) check(faultf func(key, format string, args ...any)) {
	t.RowSettings.check(faultf)
	if bars, targets := len(t.Sigma), len(t.Target); bars > 1 && targets > 0 && bars != targets {
		faultf("sigma", "sigma names %d columns, and target %d; give one for all targets, or one for each in their order", bars, targets)
	}
	if slices.Contains(t.Sigma, "") {
		faultf("sigma", "sigma holds an empty name; fill it in")
	}
	if t.Optimizer != "" && !slices.Contains(Optimizers, t.Optimizer) {
		faultf("optimizer", "unknown optimizer %s; %s", diag.Quote(t.Optimizer), diag.Suggest(t.Optimizer, Optimizers))
	}
	number := func(key string, v *float64, wanted string, valid func(float64) bool) {
		if v != nil && (math.IsInf(*v, 0) || !valid(*v)) {
			faultf(key, "%s is %v; it must be %s", key, *v, wanted)
		}
	}
	share := func(v float64) bool { return v >= 0 && v < 1 }
	number("validation", t.Validation, "at least 0 and below 1", share)
	number("momentum", t.Momentum, "at least 0 and below 1", share)
	number("learning_rate", t.LearningRate, "above 0", func(v float64) bool { return v > 0 })
	number("goal", t.Goal, "at least 0", func(v float64) bool { return v >= 0 })
	number("lambda", t.Lambda, "above 0 and at most 1", func(v float64) bool { return v > 0 && v <= 1 })

	positive := func(key string, v *int) {
		if v != nil && *v < 1 {
			faultf(key, "%s is %d; it must be at least 1", key, *v)
		}
	}
	positive("epochs", t.Epochs)
	positive("batch", t.Batch)
}
