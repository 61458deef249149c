package main

import "github.com/spf13/cobra"

func newPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict NET.toml DATA",
		Short: "Print a trained network's predictions for a table",
		Long: `Predict prints CSV: a header, and a row for each row of DATA with the label or
the value first. A classifier's outputs follow its label. Columns are matched by
name, and DATA may lack the target. DATA may be - for standard input.`,
		Example: `  nngen predict iris.toml new.csv > predictions.csv
  nngen predict houses.toml new.csv --keep id,address`,
		Args: exactArgs(2),
	}
	flags := newModelFlags(cmd)
	keep := cmd.Flags().StringSlice("keep", nil, "`columns` to copy to the end of each row, as they are spelled")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		notes, err := model.Predict(cmd.Context(), args[1], *keep, cmd.OutOrStdout())
		printNotes(cmd, notes)
		return err
	}
	return cmd
}
