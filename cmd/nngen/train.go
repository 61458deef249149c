package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/report"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train NET.toml",
		Short: "Train a network on a table, and write its weights",
		Long: `Train fits the network by the description's [train] table, whose keys are also
flags, and writes the best weights to the description's weights file. Frozen
weights stay as that file has them, and imported ones are the start.

Ctrl-C stops early and saves the best so far, beside the weights file if that
holds better ones. After SIGTERM they always go beside it, and train fails.
A long run keeps NET.checkpoint, from which the same command goes on.

The network is compiled with the go command on first use, and cached.`,
		Example: `  nngen train iris.toml
  nngen train iris.toml --epochs 100 --report iris.html
  nngen train curve.toml --optimizer lm --sigma error`,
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
	if err := checkWritable(weightsPath, reportPath); err != nil {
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
	bar.show("compiling the network")
	s, err := session.Start(cmd.Context(), d, data, nil)
	if err != nil {
		return err
	}
	defer s.Close()
	standing := s.LossOf(weightsPath)
	savesOnInterrupt.Store(true)

	outcome := &report.Report{Title: filepath.Base(d.Path)}
	options := session.Options(d.Train)
	epochs := options.WithDefaults(len(data.Train), 1).Epochs
	options.Progress = func(now fit.Progress) {
		bar.showEpoch(now, epochs, len(data.Held) > 0)
		if reportPath != "" {
			outcome.History = append(outcome.History, now)
		}
	}
	checkpoint := s.Checkpoint(weightsPath, func(note string) {
		bar.clear()
		printNotes(cmd, []string{note})
	})
	options.Checkpoints = checkpoint
	outcome.Result, err = s.Fit(cmd.Context(), options)
	if err != nil {
		return fmt.Errorf("%s: %w", d.Path, err)
	}
	bar.clear()
	if result := outcome.Result; result.Stop == fit.Cancelled {
		if checkpoint.Kept {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: the same command goes on from here, as if it had not stopped\n", checkpoint.Path)
		}
		loss := result.Loss
		if len(data.Held) > 0 {
			loss = result.ValidationLoss
		}
		if result.BestEpoch == 0 || terminated(cmd.Context()) || loss > standing {
			return setAside(cmd, s, result, weightsPath)
		}
	}
	copied, err := s.Save(weightsPath, outcome.Result)
	if err != nil {
		return err
	} else if copied != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: the weights that were here are kept in %s\n", weightsPath, copied)
	}
	if outcome.Result.Stop != fit.Cancelled {
		checkpoint.Remove()
	}
	err = printOutcome(cmd, s, outcome)
	fmt.Fprintln(cmd.OutOrStdout(), "wrote", weightsPath)
	if d.Weights == "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: add weights = %q at the top, for gen to embed them\n", d.Path, filepath.Base(weightsPath))
	}
	if err != nil || reportPath == "" || cmd.Context().Err() != nil {
		return err
	}
	if err := atomicfile.WriteAll(atomicfile.File{Path: reportPath, Write: outcome.Write}); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "wrote", reportPath)
	return nil
}

// setAside ends a training that was cut short, and whose weights are not to replace those at path.
func setAside(cmd *cobra.Command, s *session.Session, result fit.Result, path string) error {
	if result.BestEpoch == 0 {
		return errors.New("interrupted before the weights had improved; nothing was written")
	}
	aside := session.Beside(path, "interrupted")
	if _, err := s.Save(aside, result); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), err) // after an interrupt, main tells only of that
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "%s: left as it was; the best weights of %s are in %s, and --start goes on from there\n",
		path, table.Count(result.Epochs, "epoch"), aside)
	return context.Cause(cmd.Context())
}

// checkWritable finds out before long work that its results could not be kept. It passes over empty paths.
func checkWritable(paths ...string) (err error) {
	for _, path := range paths {
		if path != "" {
			err = errors.Join(err, atomicfile.Check(path))
		}
	}
	return err
}

// printOutcome scores the trained network, unless an interrupt has ended its worker.
func printOutcome(cmd *cobra.Command, s *session.Session, r *report.Report) error {
	result, doubts := r.Result, s.Doubts(r.Result)
	if result.Stop != fit.Converged { // standard errors describe a minimum
		r.Result.LeastSquares = nil
	}
	if err := r.Measure(s); cmd.Context().Err() != nil {
		fmt.Fprintf(cmd.OutOrStdout(), "%v after %s; kept epoch %d, with a loss of %.4g\n",
			result.Stop, table.Count(result.Epochs, "epoch"), result.BestEpoch, result.Loss)
		return nil
	} else if err != nil {
		return err
	}
	columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, fact := range r.Summary {
		fmt.Fprintf(columns, "%s\t%s\n", fact.Name, fact.Value)
	}
	err := columns.Flush()
	printParameters(cmd.OutOrStdout(), r)
	printNotes(cmd, doubts)
	return err
}
