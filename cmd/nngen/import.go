package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/onnx/textmodel"
)

func newImportCommand() *cobra.Command {
	var target string
	var force bool
	var options textmodel.Options
	cmd := &cobra.Command{
		Use:   "import MODEL.onnx | FOLDER | hf://OWNER/NAME[@REVISION]",
		Short: "Turn an ONNX model, or a text model from Hugging Face, into a description and weights",
		Long: `Import reads an ONNX model, and writes a description with its weights beside it.
Inputs and floating-point outputs are flattened in the graph's order, less the
batch axis. A model that cannot be expressed exactly is refused, with all that
stands in the way and the flags that get round it.

A folder, or a name on Hugging Face's hub, is a model that reads text. Its tokenizer
comes along, and its settings give the pooling, the labels and the length.
Downloads obey HF_ENDPOINT and HF_TOKEN, and are kept in the user's cache.`,
		Example: `  nngen import model.onnx -o policy.toml                   # and policy.safetensors
  nngen import model.onnx -o policy.toml --outputs action  # only what "action" needs
  nngen import bert.onnx --shape input_ids=1,tokens --size tokens=1..256
  nngen import vad.onnx --shape input=1,576 --set sr=16000 --state state=stateN
  nngen import hf://sentence-transformers/all-MiniLM-L6-v2 -o minilm.toml
  nngen import exported/ --task embed --pooling cls --normalize`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			imported, err := importModel(cmd, args[0], target, options)
			if err != nil {
				return err
			}
			d := imported.Description
			if err := context.Cause(cmd.Context()); err != nil {
				return fmt.Errorf("%s: not written: %w", d.Path, err)
			}
			if err := imported.Write(force); err != nil {
				return err
			}
			for _, note := range imported.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), note)
			}
			if d.Text != nil {
				fmt.Fprintf(cmd.OutOrStdout(), "wrote %s, %s and %s (task: %s, nodes: %d)\n",
					d.Path, imported.WeightsPath(), d.Resolve(d.Text.Tokenizer), d.Text.Task, len(d.Nodes))
				return nil
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s and %s (inputs: %d, outputs: %d, nodes: %d)\n",
				d.Path, imported.WeightsPath(), d.NumInputs(), d.NumOutputs(), len(d.Nodes))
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
	addTextModelFlags(cmd, &options)
	return cmd
}
