package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/onnx"
)

func newImportCommand() *cobra.Command {
	var target string
	var force bool
	var options onnx.Options
	cmd := &cobra.Command{
		Use:   "import MODEL.onnx",
		Short: "Turn an ONNX model into a description and weights",
		Long: `Import reads an ONNX model, and writes a description with its weights beside it.
Inputs and floating-point outputs are flattened in the graph's order, less the
batch axis. A model that cannot be expressed exactly is refused, with all that
stands in the way and the flags that get round it.`,
		Example: `  nngen import model.onnx -o policy.toml                   # and policy.safetensors
  nngen import model.onnx -o policy.toml --outputs action  # only what "action" needs
  nngen import bert.onnx --shape input_ids=1,tokens --size tokens=1..256
  nngen import vad.onnx --shape input=1,576 --set sr=16000 --state state=stateN`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if target == "" {
				target = strings.TrimSuffix(args[0], filepath.Ext(args[0])) + ".toml"
			}
			imported, err := onnx.Import(args[0], target, options)
			if err != nil {
				return err
			}
			if err := context.Cause(cmd.Context()); err != nil {
				return fmt.Errorf("%s: not written: %w", target, err)
			}
			if err := imported.Write(force); err != nil {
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
	cmd.Flags().BoolVar(&force, "force", false, forceUsage)
	cmd.Flags().StringSliceVar(&options.Outputs, "outputs", nil, "the `names` of the outputs or inner values to import, in this order (default: all float outputs)")
	cmd.Flags().StringArrayVar(&options.Shapes, "shape", nil, "the whole shape of an input whose sizes the file leaves open, as `INPUT=1,576` or INPUT=1,tokens; may be repeated")
	cmd.Flags().StringArrayVar(&options.Sizes, "size", nil, "the range of a length that each call gives, as `tokens=1..256`, or width=32..1600/8 for multiples of 8; may be repeated")
	cmd.Flags().StringArrayVar(&options.Sets, "set", nil, "pins an input to a constant, as `INPUT=16000`; may be repeated")
	cmd.Flags().StringArrayVar(&options.Ranges, "range", nil, "the least and the greatest value of an input of whole numbers, as `INPUT=0..999`; may be repeated")
	cmd.Flags().StringArrayVar(&options.States, "state", nil, "feeds an output back to an input at the next step, as `INPUT=OUTPUT`; may be repeated")
	cmd.Flags().StringSliceVar(&options.Generate, "generate", nil, "the `functions` that gen is to write, such as forward,jacobian_x (default: those that suit the model)")
	cmd.Flags().StringSliceVar(&options.Backends, "backends", nil, "the `kinds` of assembly that gen is to write, such as avx2,neon (default: all)")
	return cmd
}
