package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/training/score"
)

func newCrossvalCommand() *cobra.Command {
	const mostFolds = 1000
	cmd := &cobra.Command{
		Use:   "crossval NET.toml",
		Short: "Score a description by cross-validation",
		Long: `Crossval cuts the training table into folds. For each, it trains afresh on the
other rows, as train would, and scores on the fold. In a table with dates, a fold
learns only from the rows before it. It writes no file.`,
		Example: `  nngen crossval iris.toml
  nngen crossval sales.toml --folds 4 --split random --json`,
		Args: exactArgs(1),
	}
	folds := cmd.Flags().Int("folds", 5, "the `number` of folds")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	flags := newTrainFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *folds < 2 || *folds > mostFolds {
			return usageError(cmd, fmt.Errorf("--folds is %d; it must be from 2 to %d", *folds, mostFolds))
		}
		d, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		data, err := session.Load(cmd.Context(), d)
		if err != nil {
			return err
		}
		printNotes(cmd, data.Notes)
		bar := newProgressBar(cmd.ErrOrStderr())
		result, err := session.CrossValidate(cmd.Context(), d, data, *folds, func(fold int) { bar.show(fmt.Sprintf("fold %d of %d", fold+1, *folds)) })
		if bar.clear(); err != nil {
			return err
		}
		if printNotes(cmd, result.Notes); !*asJSON {
			return printFolds(cmd.OutOrStdout(), result)
		}
		var each []map[string]any
		for _, fold := range result.Folds {
			each = append(each, fold.Figures())
		}
		figures := result.Pooled.Figures()
		figures["folds"] = each
		return json.NewEncoder(cmd.OutOrStdout()).Encode(figures)
	}
	return cmd
}

func printFolds(w io.Writer, result *session.CrossValidation) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	headlines := result.Pooled.Headlines()
	values := map[string][]float64{}
	fmt.Fprint(out, "fold\trows")
	for _, h := range headlines {
		fmt.Fprint(out, "\t", h.Name)
	}
	for i, fold := range result.Folds {
		for _, h := range fold.Headlines() {
			values[h.Key] = append(values[h.Key], h.Value)
		}
		fmt.Fprintf(out, "\n%d\t%d", i+1, fold.Rows)
		for _, h := range headlines {
			fmt.Fprint(out, "\t", score.Figure(values[h.Key][i]))
		}
	}
	summary := func(name string, of func(x, weights []float64) float64) {
		fmt.Fprint(out, "\n", name, "\t")
		for _, h := range headlines {
			fmt.Fprint(out, "\t", score.Figure(of(values[h.Key], nil)))
		}
	}
	summary("mean", stat.Mean)
	summary("deviation", stat.StdDev)
	fmt.Fprint(out, "\n\nall folds together: ")
	if err := out.Flush(); err != nil {
		return err
	}
	return result.Pooled.Write(w)
}
