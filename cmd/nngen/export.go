package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/export"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export NET.toml",
		Short: "Write a trained network as an ONNX model",
		Long: `Export writes a network and its weights as an ONNX model, which computes what
the generated package does. It has an input for each input and state, each with
a batch axis in front. Labels and columns go into its metadata. A function that
ONNX cannot say is refused by name.`,
		Example: `  nngen export iris.toml                # writes iris.onnx
  nngen export policy.toml -o model.onnx`,
		Args: exactArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "the model `file` to write (default: NET.onnx)")
	force := cmd.Flags().Bool("force", false, "replace a file that export has not written")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		d, err := desc.Load(args[0])
		if err != nil {
			return err
		}
		path := cmp.Or(*output, strings.TrimSuffix(d.Path, filepath.Ext(d.Path))+".onnx")
		if err := refuseToOverwrite(path, d.Path, session.WeightsPath(d)); err != nil {
			return err
		}
		if !*force && !export.MayReplace(path) {
			return fmt.Errorf("%s exists, and export has not written it; pass --force to replace it, or -o to name another file", path)
		}
		if err := export.Check(d); err != nil {
			return err
		}
		weights, notes, err := session.Trained(d)
		if err != nil {
			return err
		}
		model, err := export.Export(d, weights)
		if err := cmp.Or(err, context.Cause(cmd.Context())); err != nil {
			return err
		}
		if err := atomicfile.WriteAll(atomicfile.File{Path: path, Write: model.Write}); err != nil {
			return err
		}
		printNotes(cmd, append(notes, model.Notes...))
		fmt.Fprintln(cmd.OutOrStdout(), "wrote", path)
		for _, p := range model.Inputs {
			fmt.Fprintln(cmd.OutOrStdout(), "  input ", p)
		}
		for _, p := range model.Outputs {
			fmt.Fprintln(cmd.OutOrStdout(), "  output", p)
		}
		return nil
	}
	return cmd
}
