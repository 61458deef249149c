package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/driver/starter"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newHeadCommand() *cobra.Command {
	var (
		head   starter.Head
		output string
		force  bool
	)
	cmd := &cobra.Command{
		Use:   "head MODEL.toml DATA --target COL",
		Short: "Give an imported or trained model a new last layer, and train that on a table",
		Long: `Head writes a description in which a new layer takes the place of a model's last
dense one, and all before it is frozen. Then it trains that description. The
table's other columns fill the model's inputs. The model's own files stay as they are.`,
		Example: `  nngen head resnet.toml birds.csv --target species   # writes birds.toml and birds.safetensors
  nngen head encoder.toml parts.csv --target wear --from pooled -o wear.toml`,
		Args: exactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(head.Roles.Targets) == 0 {
				return usageError(cmd, errors.New("--target must name the column to predict"))
			}
			head.Data = args[1]
			path := cmp.Or(output, strings.TrimSuffix(head.Data, filepath.Ext(head.Data))+".toml")
			if old, err := os.ReadFile(path); err == nil && !force && len(old) > 0 && !seal.IsIntact("head", old) {
				return fmt.Errorf("%s exists, and is not as head wrote it; pass --force to replace it, or -o to name another file", path)
			}
			if _, err := loadForTables(args[0]); err != nil {
				return err
			}
			if head.Model, err = desc.Load(args[0]); err != nil {
				return err
			}
			head.Weights = session.WeightsPath(head.Model)
			if err := cmp.Or(refuseToOverwrite(path, args[0], head.Data, head.Weights), refuseToOverwrite(session.WeightsBeside(path), head.Weights)); err != nil {
				return err
			}
			if head.Survey, err = table.Examine(cmd.Context(), head.Data, head.Roles); err != nil {
				return err
			}
			described, err := head.Describe(path)
			if err != nil {
				return err
			}
			d, err := described.At(nil)
			if err != nil {
				return err
			}
			if err := atomicfile.Write(path, described.Source); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "wrote", path)
			return train(cmd, d, "")
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&head.Roles.Targets, "target", nil, "the `columns` to predict")
	flags.StringSliceVar(&head.Roles.Ignore, "ignore", nil, "`columns` that are no inputs of the model")
	flags.StringVar(&head.Roles.Group, "group", "", groupUsage)
	flags.StringVar(&head.Roles.Weight, "row-weights", "", rowWeightsUsage)
	flags.BoolVar(&head.Roles.Classify, "classify", false, "take the target's numbers as labels, or several targets as yes or no")
	flags.StringSliceVar(&head.From, "from", nil, "the `nodes` that the head reads (default: those that the last dense node does)")
	flags.StringVarP(&output, "output", "o", "", "the description's `file` (default: DATA with the ending .toml)")
	flags.BoolVar(&force, "force", false, "replace a description that has been edited")
	return cmd
}
