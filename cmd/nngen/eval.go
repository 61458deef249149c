package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
)

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval NET.toml DATA",
		Short: "Score a trained network on a table",
		Long: `Eval prints a classifier's accuracy and confusion matrix, or else the RMSE and
R² of each target. Columns are matched by name. DATA may be - for standard input.`,
		Example: `  nngen eval iris.toml test.csv
  nngen eval iris.toml test.csv --json`,
		Args: exactArgs(2),
	}
	flags := newColumnFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := loadModel(cmd, flags, args[0])
		if err != nil {
			return err
		}
		result, notes, err := model.Eval(cmd.Context(), args[1])
		if err != nil {
			return err
		}
		printNotes(cmd, notes)
		out := cmd.OutOrStdout()
		switch {
		case *asJSON:
			return json.NewEncoder(out).Encode(result)
		case result.Labels == nil:
			_, err := fmt.Fprintln(out, result)
			return err
		}
		fmt.Fprintf(out, "%v\n\n", result)
		return result.WriteConfusion(out)
	}
	return cmd
}

func loadModel(cmd *cobra.Command, flags *trainFlags, path string) (*session.Model, error) {
	d, err := flags.load(cmd, path)
	if err != nil {
		return nil, err
	}
	return session.LoadModel(d)
}
