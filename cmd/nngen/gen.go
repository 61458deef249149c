package main

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/generate"
)

// genMemory is where the collector works harder rather than let the heap double. A package that needs more gets it.
const genMemory = 1 << 30

func newGenCommand() *cobra.Command {
	var request generate.Request
	var check bool
	cmd := &cobra.Command{
		Use:        "gen NET.toml",
		SuggestFor: []string{"generate", "build", "compile"},
		Short:      "Write the Go package of a description",
		Long: `Gen writes the Go package of a description, with the weights file built in if the
description names one. All its files are named nn_*. It replaces and removes only
those, so your own code may share the folder.`,
		Example: `  nngen gen iris.toml                  # writes the package iris/
  nngen gen iris.toml -o internal/iris --precision float64
  nngen gen iris.toml --check          # fails if iris/ is out of date

  //go:generate go tool nngen gen iris.toml`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			debug.SetMemoryLimit(genMemory)
			request.Path = args[0]
			pkg, err := generate.Prepare(request)
			if err != nil {
				return err
			}
			if check {
				return pkg.Check()
			}
			if err := context.Cause(cmd.Context()); err != nil {
				return fmt.Errorf("%s: not written: %w", pkg.Dir, err)
			}
			changed, err := pkg.Write()
			if err == nil && changed {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote package %s to %s\n", pkg.Name, pkg.Dir)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&request.Dir, "output", "o", "", "the package's `folder` (default: NET, beside the description)")
	flags.StringVar(&request.Package, "package", "", "the package's `name` (default: the description's, else that of the package in the folder, else the folder's)")
	addOverrideFlags(cmd, (*string)(&request.Precision), (*string)(&request.Mode))
	flags.StringSliceVar(&request.Generate, "generate", nil, "the `functions` to write, such as forward,team, in place of the description's")
	flags.BoolVar(&check, "check", false, "write nothing, and fail if the package is out of date")
	return cmd
}
