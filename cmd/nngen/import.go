package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/frontend/onnx"
)

func newImportCommand() *cobra.Command {
	var target string
	var outputs []string
	cmd := &cobra.Command{
		Use:   "import MODEL.onnx",
		Short: "Turn an ONNX model into a description and weights",
		Long: `Import reads a feed-forward ONNX model, and writes a description with its weights
beside it. Inputs and floating-point outputs are flattened in the graph's order,
less the batch axis. A model that cannot be expressed exactly is refused, with
every operator and node that stands in the way.`,
		Example: `  nngen import model.onnx -o policy.toml                   # and policy.safetensors
  nngen import model.onnx -o policy.toml --outputs action  # only what "action" needs`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if target == "" {
				target = strings.TrimSuffix(args[0], filepath.Ext(args[0])) + ".toml"
			}
			imported, err := onnx.Import(args[0], target, outputs)
			if err != nil {
				return err
			}
			if err := context.Cause(cmd.Context()); err != nil {
				return fmt.Errorf("%s: not written: %w", target, err)
			}
			if err := imported.Write(); err != nil {
				return err
			}
			for _, note := range imported.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			d := imported.Description
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s and %s (inputs: %d, outputs: %d, nodes: %d)\n",
				target, imported.WeightsPath(), d.NumInputs(), d.NumOutputs(), len(d.Nodes))
			return nil
		},
	}
	cmd.Flags().StringVarP(&target, "output", "o", "", "the description `file` to write (default: MODEL.toml)")
	cmd.Flags().StringSliceVar(&outputs, "outputs", nil, "the `names` of the outputs or inner values to import, in this order (default: all float outputs)")
	return cmd
}
