// Nngen compiles a description of a small neural network into a Go package that
// allocates nothing and imports only the standard library.
//
// Run "nngen help" for its commands.
package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/oom"
)

func main() {
	oom.Watch()
	ctx := interruptible()
	exit(ctx, newRootCommand().ExecuteContext(ctx))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "nngen",
		Short: "Compile small neural networks to Go",
		Long: `nngen compiles a network described in TOML into a Go package with its forward
pass, gradient and Jacobians. The package allocates nothing, runs on vector
instructions and imports only the standard library.`,
		Example: `  nngen init iris.csv --target species   # writes iris.toml
  nngen train iris.toml                  # writes iris.safetensors
  nngen gen iris.toml                    # writes the package iris/`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(
		newInitCommand(),
		newTrainCommand(),
		newEvalCommand(),
		newCrossvalCommand(),
		newPredictCommand(),
		newPruneCommand(),
		newGrowCommand(),
		newQuantizeCommand(),
		newImportCommand(),
		newHeadCommand(),
		newExportCommand(),
		newGenCommand(),
		newExplainCommand(),
		newBenchCommand(),
		newVersionCommand(),
	)
	return root
}

func exactArgs(n int) cobra.PositionalArgs { return withUsage(cobra.ExactArgs(n)) }

func rangeArgs(least, most int) cobra.PositionalArgs { return withUsage(cobra.RangeArgs(least, most)) }

// withUsage puts the command's usage in the error of a check.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usageError(cmd, err)
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%s: %w\nusage: %s\nRun \"%[1]s --help\" for more", cmd.CommandPath(), err, cmd.UseLine())
}
