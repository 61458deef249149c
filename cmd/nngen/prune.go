package main

import (
	"errors"
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/prune"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func newPruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune NET.toml -o SMALL.toml",
		Short: "Remove a trained network's weakest units and links",
		Long: `Prune trains with a penalty on the weights, removes the weakest units or links and
retrains, step by step, until it meets --sparsity or --max-drop. With neither, it
removes 80% of the weights unless that costs more than one point beyond the
score's standard error. It writes a smaller description with its weights beside
it, and compares the two networks.

It trains by the description's [train] table, whose keys are also flags, and
scores on the rows that the table holds out.`,
		Example: `  nngen prune digits.toml -o small.toml                  # and small.safetensors
  nngen prune digits.toml -o small.toml --sparsity 0.95  # whatever it costs
  nngen prune digits.toml -o small.toml --max-drop 2     # as small as 2 points allow`,
		Args: exactArgs(1),
	}
	output := newOutputFlags(cmd)
	sparsity := cmd.Flags().Float64("sparsity", 0, "the `share` of the weights to remove, between 0 and 1")
	maxDrop := cmd.Flags().Float64("max-drop", 0, "the most `points` of accuracy or AUC to lose, or percent of RMSE to gain")
	flags := newTrainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var o prune.Options
		if cmd.Flags().Changed("sparsity") {
			o.Sparsity = sparsity
		}
		if cmd.Flags().Changed("max-drop") {
			o.MaxDrop = maxDrop
		}
		switch {
		case output.path == "":
			return usageError(cmd, errors.New("name the description to write with -o"))
		case o.Sparsity != nil && !(*sparsity > 0 && *sparsity < 1):
			return usageError(cmd, fmt.Errorf("--sparsity is %v; it must be between 0 and 1, such as 0.8 for 80%%", *sparsity))
		case !(*maxDrop >= 0):
			return usageError(cmd, fmt.Errorf("--max-drop is %v; it must be 0 or more", *maxDrop))
		}
		d, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		return runPrune(cmd, d, output, o)
	}
	return cmd
}

func runPrune(cmd *cobra.Command, d *desc.Description, output *outputFlags, o prune.Options) error {
	if err := output.check(d); err != nil {
		return err
	}
	data, err := session.LoadFor(cmd.Context(), d, session.WeightsPath(d))
	if err != nil {
		return err
	}
	printNotes(cmd, data.Notes)
	bar := newProgressBar(cmd.ErrOrStderr())
	defer bar.clear()
	bar.show("compiling the network")
	o.Progress = func(s prune.Stage) {
		savesOnInterrupt.Store(true)
		bar.show(fmt.Sprintf("%d weights, %d units: %s", s.Weights, s.Units, s.Score))
	}
	result, err := prune.Run(cmd.Context(), d, data, output.path, o)
	if err != nil {
		return err
	}
	if err := output.write(data, result.Description, result.Weights); err != nil {
		return err
	}
	savesOnInterrupt.Store(false)
	times := [2]string{"not timed", "not timed"}
	timed := "Predict"
	if d.HasState() {
		timed = "Step"
	}
	bar.show("timing " + timed)
	before, after, err := result.Time(cmd.Context())
	if err == nil {
		times = [2]string{fmt.Sprintf("%.0f ns", before), fmt.Sprintf("%.0f ns", after)}
	} else if cmd.Context().Err() != nil {
		err = nil
	}
	bar.clear()
	printNotes(cmd, result.Notes)
	columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "\tweights\tunits\t%s\tscore\n", timed)
	fmt.Fprintf(columns, "before\t%d\t%d\t%s\t%s\n", result.Before.Weights, result.Before.Units, times[0], result.Before.Score)
	fmt.Fprintf(columns, "after\t%d\t%d\t%s\t%s\n", result.After.Weights, result.After.Units, times[1], result.After.Score)
	fmt.Fprintf(columns, "removed %.1f%% of the weights; wrote %s and %s\n", 100*result.Sparsity(), output.path, output.weightsPath())
	return errors.Join(err, columns.Flush())
}
