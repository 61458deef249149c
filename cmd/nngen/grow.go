package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/grow"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newGrowCommand() *cobra.Command {
	const mostUnits = 256
	cmd := &cobra.Command{
		Use:   "grow NET.toml -o BIG.toml",
		Short: "Add hidden units to a network for as long as they help",
		Long: `Grow adds one hidden unit at a time, in the manner of cascade-correlation, while
the loss of the held-out rows falls. With --validation 0 it grows until the
training rows are fitted. It writes a larger description with its weights beside
it. Ctrl-C stops early and saves the best so far.

It goes on from the network's weights, if it has any, and trains by the
description's [train] table, whose keys are also flags.`,
		Example: `  nngen init cars.csv --target price --hidden 0   # a start without hidden units
  nngen grow cars.toml -o big.toml                # and big.safetensors
  nngen grow spirals.toml -o big.toml --validation 0`,
		Args: exactArgs(1),
	}
	var o grow.Options
	output := newOutputFlags(cmd)
	cmd.Flags().IntVar(&o.MaxUnits, "max-units", 64, "the most `units` to add")
	cmd.Flags().StringVar((*string)(&o.Activation), "activation", "silu", "the `activation` of the new units")
	flags := newTrainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		bending := slices.DeleteFunc(slices.Clone(desc.Activations), func(a desc.Activation) bool { return a == desc.Identity || a == desc.Softmax })
		switch {
		case output.path == "":
			return usageError(cmd, errors.New("name the description to write with -o"))
		case o.MaxUnits < 1 || o.MaxUnits > mostUnits:
			return usageError(cmd, fmt.Errorf("--max-units is %d; it must be from 1 to %d", o.MaxUnits, mostUnits))
		case !slices.Contains(bending, o.Activation):
			return usageError(cmd, fmt.Errorf("--activation is %q; %s", o.Activation, diag.Suggest(string(o.Activation), bending)))
		}
		d, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		return runGrow(cmd, d, output, o)
	}
	return cmd
}

func runGrow(cmd *cobra.Command, d *desc.Description, output *outputFlags, o grow.Options) error {
	if err := output.check(d); err != nil {
		return err
	}
	data, err := session.LoadFor(cmd.Context(), d, grow.StartPath(d))
	if err != nil {
		return err
	}
	printNotes(cmd, data.Notes)
	bar := newProgressBar(cmd.ErrOrStderr())
	defer bar.clear()
	bar.show("training the network as it is")
	o.Progress = func(s grow.Stage) {
		savesOnInterrupt.Store(true)
		bar.show(fmt.Sprintf("%s: %s", table.Count(s.Units, "new unit"), s.Score))
	}
	result, err := grow.Run(cmd.Context(), d, data, output.path, o)
	if err != nil {
		return err
	}
	if err := output.write(data, result.Description, result.Weights); err != nil {
		return err
	}
	bar.clear()
	rows := "held-out"
	if len(data.Held) == 0 {
		rows = "training"
	}
	columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "\tweights\t%s loss\tscore\n", rows)
	fmt.Fprintf(columns, "before\t%d\t%.4g\t%s\n", result.Before.Weights, result.Before.Loss, result.Before.Score)
	fmt.Fprintf(columns, "after\t%d\t%.4g\t%s\n", result.After.Weights, result.After.Loss, result.After.Score)
	fmt.Fprintf(columns, "added %s; %s\n", table.Count(result.After.Units, "unit"), result.Stop)
	fmt.Fprintf(columns, "wrote %s and %s\n", output.path, output.weightsPath())
	return columns.Flush()
}
