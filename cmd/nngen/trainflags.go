package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// trainFlags are the keys of [train] as flags. Each that is given overrides its key.
type trainFlags struct {
	set       *pflag.FlagSet
	overrides map[string]func(*desc.Train) error
}

// newColumnFlags adds the flags that say what a table's columns are for.
func newColumnFlags(cmd *cobra.Command) *trainFlags {
	f := &trainFlags{cmd.Flags(), map[string]func(*desc.Train) error{}}
	override(f, f.set.StringSlice, "target", "the `columns` to predict", func(t *desc.Train, v []string) { t.Target = v })
	override(f, f.set.StringSlice, "ignore", "`columns` to leave out", func(t *desc.Train, v []string) { t.Ignore = v })
	override(f, f.set.String, "group", groupUsage, func(t *desc.Train, v string) { t.Group = v })
	override(f, f.set.String, "row-weights", rowWeightsUsage, func(t *desc.Train, v string) { t.RowWeights = v })
	override(f, f.set.String, "decimal", decimalUsage, func(t *desc.Train, v string) { t.Decimal = v })
	return f
}

// newTrainFlags adds a flag for every key. It may be spelled as the key is, with an underscore.
func newTrainFlags(cmd *cobra.Command) *trainFlags {
	f := newColumnFlags(cmd)
	f.set.SortFlags = false
	f.set.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	f.path("data", "the table `file` to train on", func(t *desc.Train) *string { return &t.Data })
	f.path("start", "a weights `file` to go on from, with its scaling; \"\" draws new weights", func(t *desc.Train) *string { return &t.Start })
	override(f, f.set.String, "optimizer", "adam, sgd, lbfgs or lm", func(t *desc.Train, v string) { t.Optimizer = v })
	override(f, f.set.Float64, "validation", "the `share` of rows held out for early stopping; 0 fits all", func(t *desc.Train, v float64) { t.Validation = &v })
	f.addRowFlags()
	override(f, f.set.StringSlice, "sigma", "the `columns` of the error bars: one for all targets, or one for each", func(t *desc.Train, v []string) { t.Sigma = v })
	override(f, f.set.Int, "epochs", "the most epochs, or iterations of lbfgs or lm", func(t *desc.Train, v int) { t.Epochs = &v })
	override(f, f.set.Int, "batch", "the `rows` of a step; 1 updates after each", func(t *desc.Train, v int) { t.Batch = &v })
	override(f, f.set.Float64, "learning-rate", "the size of a step of adam or sgd", func(t *desc.Train, v float64) { t.LearningRate = &v })
	override(f, f.set.Float64, "momentum", "the momentum of sgd", func(t *desc.Train, v float64) { t.Momentum = &v })
	override(f, f.set.Float64, "goal", "stop at this mean `loss` of a row", func(t *desc.Train, v float64) { t.Goal = &v })
	override(f, f.set.Float64, "lambda", "minimise lambda·error + (1 − lambda)·Σw²", func(t *desc.Train, v float64) { t.Lambda = &v })
	override(f, f.set.Uint64, "seed", "the seed of the starting weights, the split and the shuffles", func(t *desc.Train, v uint64) { t.Seed = &v })
	return f
}

func override[T any](f *trainFlags, define func(string, T, string) *T, name, usage string, store func(*desc.Train, T)) {
	var zero T
	value := define(name, zero, usage)
	f.overrides[name] = func(t *desc.Train) error {
		store(t, *value)
		return nil
	}
}

// path adds a flag that is relative to the current folder, where its key is relative to the description.
func (f *trainFlags) path(name, usage string, key func(*desc.Train) *string) {
	value := f.set.String(name, "", usage)
	f.overrides[name] = func(t *desc.Train) (err error) {
		*key(t) = *value
		if *value != "" {
			*key(t), err = filepath.Abs(*value)
		}
		return err
	}
}

// load reads a description and lays the flags over it.
func (f *trainFlags) load(cmd *cobra.Command, path string) (*desc.Description, error) {
	d, err := loadForTables(path)
	if err != nil {
		return nil, err
	}
	written := d.Train.Start
	for name, override := range f.overrides {
		if f.set.Changed(name) {
			if err := override(&d.Train); err != nil {
				return nil, err
			}
		}
	}
	if f.set.Changed("start") && d.Train.Start == "" {
		d.Train.Afresh, d.Train.Overridden = true, written
	}
	if err := d.Train.Check(); err != nil {
		return nil, usageError(cmd, err)
	}
	if d.Train.Optimizer == "" && session.WantsLeastSquares(d) {
		d.Train.Optimizer = string(fit.LM)
	}
	return d, nil
}

// loadForTables reads a description whose inputs are to come from the rows of a table, as floats.
func loadForTables(path string) (*desc.Description, error) {
	d, err := desc.Load(path)
	if err != nil {
		return nil, err
	}
	for _, s := range d.Sizes {
		if s.Min < s.Max {
			return nil, diag.Errorf(path, d.Line("sizes", s.Name), "the rows of a table have one length, and %s may have several; "+
				"set its min to its max, or call the generated package from Go. The weights are the same for every length", s.Name)
		}
	}
	return d.At(nil)
}
