package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/nngen-go/nngen/internal/driver/quantize"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newQuantizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "quantize NET.toml -o SMALL.toml [DATA]",
		Short: "Store a trained network's large matrices and tables in 8 bits",
		Long: `Quantize stores the large matrices and tables in 8 bits, with a scale for each
output. What they multiply is scaled row by row in each call, so products are
summed in integers. It writes a description with its weights beside it.

DATA is a table, or lines of text for a text model. With it, quantize prints what
is lost, and keeps in floats the layers that would lose most, until the outputs
differ by at most --max-error percent of their standard deviation.`,
		Example: `  nngen quantize minilm.toml -o small.toml lines.txt
  nngen quantize digits.toml -o small.toml digits.csv --max-error 5
  nngen quantize resnet.toml -o small.toml --floats conv1,fc`,
		Args: rangeArgs(1, 2),
	}
	var o quantize.Options
	output := newOutputFlags(cmd)
	maxError := cmd.Flags().Float64("max-error", 0, "the most `percent` by which the outputs on DATA may differ (default 2, or 10 for embeddings)")
	cmd.Flags().StringSliceVar(&o.Floats, "floats", nil, "`nodes` to leave as they are")
	reduce := cmd.Flags().Bool("reduce-range", false, "keep the weights of products within ±64, which is faster on AVX2 (default: if DATA allows it)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			o.Data = args[1]
		}
		if cmd.Flags().Changed("max-error") {
			o.MaxError = new(*maxError / 100)
		}
		if cmd.Flags().Changed("reduce-range") {
			o.Reduce = reduce
		}
		switch {
		case output.path == "":
			return usageError(cmd, errors.New("name the description to write with -o"))
		case !(*maxError >= 0):
			return usageError(cmd, fmt.Errorf("--max-error is %v; it must be 0 or more", *maxError))
		case o.MaxError != nil && o.Data == "":
			return usageError(cmd, errors.New("--max-error needs DATA to measure on; name a table, or lines of text"))
		}
		d, err := desc.Load(args[0])
		if err != nil {
			return err
		}
		return runQuantize(cmd, d, output, o)
	}
	return cmd
}

func runQuantize(cmd *cobra.Command, d *desc.Description, output *outputFlags, o quantize.Options) error {
	if err := errors.Join(refuseToOverwrite(output.path, o.Data), refuseToOverwrite(output.weightsPath(), o.Data)); err != nil {
		return err
	}
	if err := output.check(d); err != nil {
		return err
	}
	bar := newProgressBar(cmd.ErrOrStderr())
	o.Progress = bar.show
	r, err := quantize.Run(cmd.Context(), d, o)
	bar.clear()
	if err != nil {
		return err
	}
	if err := r.Write(output.network()); err != nil {
		return err
	}
	if r.Loss == nil && r.Quantized != nil {
		r.Notes = append(r.Notes, "what is lost was not measured; name DATA to see it, and to spare the layers that would lose most")
	}
	printNotes(cmd, r.Notes)
	out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if r.Spared != nil {
		fmt.Fprintln(out, "kept in floats\tweights\terror alone")
	}
	for _, t := range r.Spared {
		fmt.Fprintf(out, "%s\t%d\t%s\n", t.Name(), t.Len(), percent(t.Error))
	}
	if r.Reduced {
		fmt.Fprintln(out, "the weights of products are within ±64, for speed; --reduce-range=false loses less")
	}
	if r.Loss != nil {
		printLoss(out, d, r.Loss)
	}
	weights := 0
	for _, t := range r.Quantized {
		weights += t.Len()
	}
	fmt.Fprintf(out, "in 8 bits: %s, with %s of the weights; %s became %s\n", table.Count(len(r.Quantized), "tensor"),
		percent(float64(weights)/float64(max(d.NumWeights(), 1))), fileSize(session.WeightsPath(d)), fileSize(output.weightsPath()))
	if d.Text == nil {
		fmt.Fprintf(out, "wrote %s and %s\n", output.path, output.weightsPath())
	} else {
		fmt.Fprintf(out, "wrote %s, %s and %s\n", output.path, output.weightsPath(), quantize.TokenizerBeside(output.path))
	}
	return out.Flush()
}

func printLoss(out io.Writer, d *desc.Description, l *quantize.Loss) {
	noun := "row"
	if d.Text != nil {
		noun = "text"
	}
	fmt.Fprintf(out, "on %s, the outputs differ by %s of their standard deviation\n", table.Count(l.Rows, noun), percent(l.Error))
	if l.Cosines != nil {
		fmt.Fprintf(out, "cosine with the floats: %.4f on average, and at least %.4f\n", stat.Mean(l.Cosines, nil), slices.Min(l.Cosines))
	}
	if l.Answers > 0 {
		fmt.Fprintf(out, "labels that change: %d of %d\n", l.Changed, l.Answers)
	}
	if l.Before != nil {
		fmt.Fprintf(out, "before: %s\nafter:  %s\n", l.Before, l.After)
	}
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func fileSize(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "an unknown size"
	}
	return humanize.Bytes(uint64(info.Size()))
}
