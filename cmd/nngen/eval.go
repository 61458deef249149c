package main

import (
	"encoding/json"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/training/score"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval NET.toml DATA",
		Short: "Score a trained network on a table",
		Long: `Eval prints a classifier's accuracy, AUC, log loss, precision, recall and confusion
matrix, or else the RMSE and R² of each target, beside a baseline that knows no
input. Columns are matched by name. DATA may be - for standard input.`,
		Example: `  nngen eval iris.toml test.csv
  nngen eval iris.toml test.csv --importance --json
  nngen eval cards.toml test.csv --threshold fraud=0.2`,
		Args: exactArgs(2),
	}
	flags := newModelFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	importance := cmd.Flags().Bool("importance", false, "also tell how much worse the score gets when each column is shuffled")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		e, err := model.Eval(cmd.Context(), args[1], *importance)
		if err != nil {
			return err
		}
		printNotes(cmd, e.Notes)
		if *asJSON {
			return json.NewEncoder(cmd.OutOrStdout()).Encode(figuresOf(e))
		}
		if err := e.Score.Write(cmd.OutOrStdout()); err != nil || !*importance {
			return err
		}
		return printImportances(cmd.OutOrStdout(), e.Importances)
	}
	return cmd
}

func figuresOf(e *session.Evaluation) map[string]any {
	figures := e.Score.Figures()
	var columns []map[string]any
	for _, importance := range e.Importances {
		column := map[string]any{"column": importance.Column}
		for _, loss := range importance.Losses {
			column[loss.Key] = score.Figure(loss.Value)
		}
		columns = append(columns, column)
	}
	if columns != nil {
		figures["importance"] = columns
	}
	return figures
}

func printImportances(w io.Writer, importances []session.Importance) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(out, "\nshuffling")
	for _, loss := range importances[0].Losses {
		verb := "lowers"
		if loss.IsError {
			verb = "raises"
		}
		fmt.Fprintf(out, "\t%s %s by", verb, loss.Name)
	}
	for _, importance := range importances {
		fmt.Fprint(out, "\n", score.Printable(importance.Column))
		for _, loss := range importance.Losses {
			fmt.Fprint(out, "\t", score.Figure(loss.Value))
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}
