package main

import (
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/grow"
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
	output := cmd.Flags().StringP("output", "o", "", "the description `file` to write")
	cmd.Flags().IntVar(&o.MaxUnits, "max-units", 64, "the most `units` to add")
	cmd.Flags().StringVar((*string)(&o.Activation), "activation", "silu", "the `activation` of the new units")
	flags := newTrainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		bending := slices.DeleteFunc(slices.Clone(desc.Activations), func(a desc.Activation) bool { return a == desc.Identity || a == desc.Softmax })
		switch {
		case *output == "":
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
		return runGrow(cmd, d, *output, o)
	}
	return cmd
}

func runGrow(cmd *cobra.Command, d *desc.Description, output string, o grow.Options) error {
	if err := checkNewNetwork(cmd, d, output); err != nil {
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
	result, err := grow.Run(cmd.Context(), d, data, output, o)
	if err != nil {
		return err
	}
	if err := data.WriteNetwork(result.Description, result.Weights); err != nil {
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
	fmt.Fprintf(columns, "wrote %s and %s\n", output, session.WeightsBeside(output))
	return columns.Flush()
}

// checkNewNetwork makes sure that a network made from d can be written to output, and its weights beside it.
func checkNewNetwork(cmd *cobra.Command, d *desc.Description, output string) error {
	weightsPath := session.WeightsBeside(output)
	if weightsPath == output {
		return usageError(cmd, errors.New("-o names the description, such as new.toml; the weights go beside it"))
	}
	inputs := []string{d.Path, session.WeightsPath(d), d.Resolve(d.Train.Data)}
	if d.Train.Start != "" {
		inputs = append(inputs, d.Resolve(d.Train.Start))
	}
	if err := errors.Join(refuseToOverwrite(output, inputs...), refuseToOverwrite(weightsPath, inputs...)); err != nil {
		return err
	}
	return checkWritable(output, weightsPath)
}
