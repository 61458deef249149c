package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newPredictCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "predict NET.toml DATA",
		Short: "Print a trained network's predictions for a table, or for texts",
		Long: `Predict prints CSV: a header, and a row for each row of DATA with the label or
the value first. A classifier's outputs follow its label. Columns are matched by
name, and DATA may lack the target. DATA may be - for standard input.

A text model reads a text from each line, or a query, a tab and a passage if it
scores pairs. With --text, it reads columns of a table.`,
		Example: `  nngen predict iris.toml new.csv > predictions.csv
  nngen predict houses.toml new.csv --keep id,address
  nngen predict decay.toml times.csv --bands --level 0.99
  nngen predict minilm.toml lines.txt
  nngen predict minilm.toml reviews.csv --text review --keep stars`,
		Args: exactArgs(2),
	}
	flags := newModelFlags(cmd)
	keep := cmd.Flags().StringSlice("keep", nil, "`columns` to copy to the end of each row, as they are spelled")
	bands := cmd.Flags().Bool("bands", false, "add the confidence and prediction bands of a fit by lm")
	level := cmd.Flags().Float64("level", 0.95, "the `share` of the cases that a band holds; implies --bands")
	text := cmd.Flags().StringSlice("text", nil, "the `columns` of a table that a text model reads: one, or the query's and the passage's")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch d, err := desc.Load(args[0]); {
		case err != nil:
			return err
		case d.Text != nil:
			return predictTexts(cmd, d, table.TextFile{Path: args[1], Columns: *text, Keep: *keep})
		case *text != nil:
			return usageError(cmd, fmt.Errorf("--text is for a text model, and %s has no [text]; leave it out", d.Path))
		}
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

func predictTexts(cmd *cobra.Command, d *desc.Description, file table.TextFile) error {
	if err := refuseFlagsBut(cmd, "text", "keep"); err != nil {
		return err
	}
	notes, err := session.PredictTexts(cmd.Context(), d, file, cmd.OutOrStdout())
	printNotes(cmd, notes)
	return err
}

// refuseFlagsBut fails if a flag is given that has no meaning for texts.
func refuseFlagsBut(cmd *cobra.Command, names ...string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if !slices.Contains(names, f.Name) {
			err = usageError(cmd, fmt.Errorf("--%s has no meaning for texts; leave it out", f.Name))
		}
	})
	return err
}
