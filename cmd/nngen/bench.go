package main

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/explain"
	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/driver/texts"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func newBenchCommand() *cobra.Command {
	var view *viewFlags
	var asJSON bool
	var nodes int
	var settings measure.Settings
	cmd := &cobra.Command{
		Use:   "bench NET.toml [TEXTS]",
		Short: "Time each generated function, and show where its time goes",
		Long: `Bench builds a description's package and times each function on one thread of
this machine. A profile then shares each time out among the nodes, beside their
counts of operations. It uses the weights file if there is one, and writes no file.
With TEXTS, it times a text model from text to answer, on the first lines of that file.`,
		Example: `  nngen bench iris.toml
  nngen bench vad.toml --only Step --profile 5s --nodes 30
  nngen bench iris.toml --profile 0 --json    # only the times
  nngen bench minilm.toml lines.txt --rows 300`,
		Args: rangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if settings.Rows < 1 || nodes < 0 || settings.Profile < 0 {
				return usageError(cmd, errors.New("--rows must be at least 1, and --nodes and --profile at least 0"))
			}
			if len(args) == 2 {
				return benchTexts(cmd, args[0], args[1], settings.Rows, asJSON)
			}
			d, err := view.load(args[0])
			if err != nil {
				return err
			}
			var trained map[string][]float64
			if d.Weights != "" {
				if trained, err = weightfile.Read(d.Resolve(d.Weights), d); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
			b, err := measure.Bench(cmd.Context(), d, trained, settings)
			switch {
			case err != nil:
				return err
			case asJSON:
				return explain.WriteJSON(cmd.OutOrStdout(), b)
			}
			return explain.WriteBenchmark(cmd.OutOrStdout(), b, nodes)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print JSON, with every node")
	flags.StringSliceVar(&settings.Only, "only", nil, "time only these functions, such as Forward,Gradient")
	flags.IntVar(&settings.Rows, "rows", 64, "the rows of a batch or a stream, or the most lines of TEXTS")
	flags.DurationVar(&settings.Profile, "profile", time.Second, "how long to profile each function; 0 for no profile")
	flags.IntVar(&nodes, "nodes", 12, "how many of the slowest nodes to list")
	view = newViewFlags(cmd)
	return cmd
}

func benchTexts(cmd *cobra.Command, path, lines string, rows int, asJSON bool) error {
	d, err := desc.Load(path)
	if err != nil {
		return err
	}
	if d.Text == nil {
		return usageError(cmd, fmt.Errorf("%s has no [text], and so reads no file; leave out %s", path, lines))
	}
	if err := refuseFlagsBut(cmd, "rows", "json"); err != nil {
		return err
	}
	trained, err := generate.ReadTrained(d)
	if err != nil {
		return err
	}
	b, err := texts.Bench(cmd.Context(), d, trained, lines, rows)
	switch {
	case err != nil:
		return err
	case asJSON:
		return explain.WriteJSON(cmd.OutOrStdout(), b)
	}
	return explain.WriteTextBenchmark(cmd.OutOrStdout(), b)
}
