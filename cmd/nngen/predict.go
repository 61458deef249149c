package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict NET.toml DATA",
		Short: "Print a trained network's predictions for a table",
		Long: `Predict prints CSV: a header, and a row for each row of DATA with the label or
the value first. A classifier's outputs follow its label. Columns are matched by
name, and DATA may lack the target. DATA may be - for standard input.`,
		Example: `  nngen predict iris.toml new.csv > predictions.csv
  nngen predict houses.toml new.csv --keep id,address
  nngen predict decay.toml times.csv --bands --level 0.99`,
		Args: exactArgs(2),
	}
	flags := newModelFlags(cmd)
	keep := cmd.Flags().StringSlice("keep", nil, "`columns` to copy to the end of each row, as they are spelled")
	bands := cmd.Flags().Bool("bands", false, "add the confidence and prediction bands of a fit by lm")
	level := cmd.Flags().Float64("level", 0.95, "the `share` of the cases that a band holds; implies --bands")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !(*level > 0 && *level < 1) {
			return usageError(cmd, fmt.Errorf("--level is %v; it must be between 0 and 1, such as 0.95 for 95%%", *level))
		}
		if !*bands && !cmd.Flags().Changed("level") {
			*level = 0
		}
		model, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		notes, err := model.Predict(cmd.Context(), args[1], *keep, *level, cmd.OutOrStdout())
		printNotes(cmd, notes)
		return err
	}
	return cmd
}
