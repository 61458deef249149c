package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/report"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train NET.toml",
		Short: "Train a network on a table, and write its weights",
		Long: `Train fits the network by the description's [train] table, whose keys are also
flags, and writes the best weights to the description's weights file. Ctrl-C
stops early and saves the best so far.

The network is compiled with the go command on first use, and cached.`,
		Example: `  nngen train iris.toml
  nngen train iris.toml --epochs 100 --report iris.html
  nngen train curve.toml --optimizer lm --validation 0`,
		Args: exactArgs(1),
	}
	flags := newTrainFlags(cmd)
	reportPath := cmd.Flags().String("report", "", "write loss curves and scores to this HTML `file`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d, err := flags.load(cmd, args[0])
		if err != nil {
			return err
		}
		return train(cmd, d, *reportPath)
	}
	return cmd
}

func train(cmd *cobra.Command, d *desc.Description, reportPath string) error {
	weightsPath, dataPath := session.WeightsPath(d), d.Resolve(d.Train.Data)
	if err := errors.Join(
		refuseToOverwrite(weightsPath, d.Path, dataPath),
		refuseToOverwrite(reportPath, d.Path, dataPath, weightsPath, d.Resolve(d.Train.Start)),
	); err != nil {
		return err
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	defer bar.clear()
	bar.show("reading the table")
	data, err := session.Load(cmd.Context(), d)
	if err != nil {
		return err
	}
	bar.clear()
	printNotes(cmd, data.Notes)
	weights, err := session.StartingWeights(d, data)
	if err != nil {
		return err
	}
	bar.show("compiling the network")
	s, err := session.Start(cmd.Context(), d, data, weights)
	if err != nil {
		return err
	}
	defer s.Close()

	outcome := &report.Report{Title: filepath.Base(d.Path)}
	options := session.Options(d.Train)
	epochs := options.WithDefaults(len(data.Train), 1).Epochs
	options.Progress = func(now fit.Progress) {
		bar.showEpoch(now, epochs, len(data.Held) > 0)
		if reportPath != "" {
			outcome.History = append(outcome.History, now)
		}
	}
	if outcome.Result, err = s.Fit(cmd.Context(), options); err != nil {
		return fmt.Errorf("%s: %w", d.Path, err)
	}
	bar.clear()
	if outcome.Result.Stop == fit.Cancelled && outcome.Result.BestEpoch == 0 {
		return errors.New("interrupted before the weights had improved; nothing was written")
	}
	if err := s.Save(weightsPath); err != nil {
		return err
	}
	if err := outcome.Measure(s); err != nil {
		return err
	}
	printOutcome(cmd.OutOrStdout(), outcome)
	fmt.Fprintln(cmd.OutOrStdout(), "wrote", weightsPath)
	if d.Weights == "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: add weights = %q at the top, for gen to embed them\n", d.Path, filepath.Base(weightsPath))
	}
	if reportPath == "" {
		return nil
	}
	if err := atomicfile.WriteAll(atomicfile.File{Path: reportPath, Write: outcome.Write}); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "wrote", reportPath)
	return nil
}

func printOutcome(w io.Writer, r *report.Report) {
	const mostParameters = 100 // more are a layer written as a formula
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer columns.Flush()
	for _, fact := range r.Summary {
		fmt.Fprintf(columns, "%s\t%s\n", fact.Name, fact.Value)
	}
	if len(r.Parameters) == 0 || len(r.Parameters) > mostParameters {
		return
	}
	if r.Result.LeastSquares == nil {
		fmt.Fprintln(columns, "\nparameter\tvalue")
		for _, p := range r.Parameters {
			fmt.Fprintf(columns, "%s\t%.*g\n", p.Name, r.Digits, p.Value)
		}
		return
	}
	fmt.Fprintln(columns, "\nparameter\tvalue\tstandard error")
	for _, p := range r.Parameters {
		fmt.Fprintf(columns, "%s\t%.*g\t%.*g\n", p.Name, r.Digits, p.Value, r.Digits-3, p.StdErr)
	}
}
