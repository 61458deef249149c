package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/starter"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/frontend/calendar"
	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

func newInitCommand() *cobra.Command {
	var (
		roles  table.Roles
		hidden []int
		steps  int
		output string
		force  bool
	)
	cmd := &cobra.Command{
		Use:   "init DATA --target COL",
		Short: "Write a description that fits a table",
		Long: `Init reads a table and writes a commented description of a network for it, with
its columns, categories and labels pinned. A column is a header name or a number
from 1. A target that holds text makes a classifier. Dates become a trend and
the cycles that they span.`,
		Example: `  nngen init iris.csv --target species
  nngen init houses.csv --target price --ignore id,address --hidden 64,32
  nngen init digits.data --target 65 --classify -o digits.toml
  nngen init power.csv --target load --forecast 24 --group site`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			data := args[0]
			if len(roles.Targets) == 0 {
				return usageError(cmd, errors.New("--target must name the column to predict"))
			}
			if !slices.Equal(hidden, []int{0}) && slices.ContainsFunc(hidden, func(units int) bool { return units < 1 || units > desc.MaxCount }) {
				return usageError(cmd, fmt.Errorf("--hidden takes sizes from 1 to %d, or a lone 0 for no hidden layer", desc.MaxCount))
			}
			if roles.DateOrder != "" && !slices.Contains(cells.Orders, roles.DateOrder) {
				return usageError(cmd, fmt.Errorf("--date-order is %q; use %s", roles.DateOrder, diag.Join(cells.Orders, "or")))
			}
			if cmd.Flags().Changed("century") && (roles.Century < 1000 || roles.Century > 9900) {
				return usageError(cmd, fmt.Errorf("--century is %d; give the first year that two digits may stand for, such as 1930", roles.Century))
			}
			if _, isPlace := calendar.LoadPlace(roles.Zone); roles.Zone != "" && roles.Zone != calendar.OwnClock && !isPlace && !calendar.IsZone(roles.Zone) {
				return usageError(cmd, fmt.Errorf("--zone is %q; give a place such as Europe/Berlin, an offset such as +02:00, Z, or %s", roles.Zone, calendar.OwnClock))
			}
			if roles.Decimal != "" && !slices.Contains(desc.Decimals, roles.Decimal) {
				return usageError(cmd, fmt.Errorf("--decimal is %q; use %s", roles.Decimal, diag.Join(desc.Decimals, "or")))
			}
			if cmd.Flags().Changed("forecast") || roles.Time != "" {
				if err := checkForecastFlags(roles, steps); err != nil {
					return usageError(cmd, err)
				}
			}
			if output == "" {
				output = strings.TrimSuffix(data, filepath.Ext(data)) + ".toml"
			}
			if err := refuseToOverwrite(output, data); err != nil {
				return err
			}
			d, err := describe(cmd, output, data, roles, slices.DeleteFunc(hidden, func(units int) bool { return units == 0 }), steps)
			if err != nil {
				return err
			}
			if old, err := os.ReadFile(output); err == nil && !force && len(old) > 0 && !seal.IsIntact("init", old) {
				return fmt.Errorf("%s exists, and is not as init wrote it; pass --force to replace it, or -o to name another file", output)
			}
			var files []atomicfile.File
			for _, c := range d.Columns {
				if c.HoldsIDs() {
					files = append(files, atomicfile.Bytes(d.Resolve(c.Vocabulary), c.VocabularyFile()))
				}
			}
			if err := atomicfile.WriteAll(append(files, atomicfile.Bytes(output, d.Source))...); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s: %s\n", output, starter.Outline(d))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&roles.Targets, "target", nil, "the `columns` to predict")
	flags.StringSliceVar(&roles.Ignore, "ignore", nil, "`columns` to leave out")
	flags.StringSliceVar(&roles.Categorical, "categorical", nil, "input `columns` whose numbers are categories")
	flags.StringSliceVar(&roles.Numeric, "numeric", nil, "input `columns` whose numbers are no ids, dates or placeholders")
	flags.StringVar(&roles.Group, "group", "", groupUsage)
	flags.StringVar(&roles.Weight, "row-weights", "", rowWeightsUsage)
	flags.BoolVar(&roles.Classify, "classify", false, "take the target's numbers as labels, or several targets as yes or no")
	flags.IntVar(&steps, "forecast", 0, "predict the next so many `rows` of the target from its past")
	flags.StringVar(&roles.Time, "time", "", "the `column` of a forecast's times (default: by the table)")
	flags.BoolVar(&roles.LogTarget, "log-target", false, "fit the target on a log scale, so that relative errors count")
	flags.StringVar(&roles.Decimal, "decimal", "", decimalUsage)
	flags.StringVar((*string)(&roles.DateOrder), "date-order", "", "the `order` in dates such as 01/02/2024: dmy, mdy or ymd")
	flags.IntVar(&roles.Century, "century", 0, "the first `year` that two digits may stand for (default: by the dates)")
	flags.StringVar(&roles.Zone, "zone", "", "the `place` or offset whose clock counts, or own for that of each time (default: by the times)")
	flags.IntSliceVar(&hidden, "hidden", nil, "the `sizes` of the hidden layers, or 0 for none (default: by the table)")
	flags.StringVarP(&output, "output", "o", "", "the description's `file` (default: DATA with the ending .toml)")
	flags.BoolVar(&force, "force", false, "replace a description that has been edited")
	return cmd
}

func checkForecastFlags(roles table.Roles, steps int) error {
	const mostSteps = 10_000
	switch {
	case steps < 1 || steps > mostSteps:
		return fmt.Errorf("--forecast takes the number of rows to predict, from 1 to %d, and --time goes with it", mostSteps)
	case len(roles.Targets) > 1:
		return errors.New("--forecast takes one target; write a description for each, or put them in one column and tell them apart by --group")
	case roles.Classify || roles.LogTarget || roles.Weight != "" || roles.Categorical != nil:
		return errors.New("--forecast predicts numbers from their own past; leave out --classify, --log-target, --row-weights and --categorical")
	}
	return nil
}

// describe proposes a network for a table, which forecasts so many steps unless that is 0.
func describe(cmd *cobra.Command, path, data string, roles table.Roles, hidden []int, steps int) (d *desc.Description, err error) {
	examine := table.Examine
	if steps > 0 {
		examine = table.ExamineSeries
	}
	survey, err := examine(cmd.Context(), data, roles)
	if err != nil {
		return nil, err
	}
	if steps > 0 {
		d, err = starter.DescribeForecast(cmd.Context(), path, data, survey, hidden, steps)
	} else {
		d, err = starter.Describe(path, data, survey, hidden)
	}
	printNotes(cmd, survey.Notes)
	return d, err
}

// refuseToOverwrite fails if the file that a command is to write is one that it reads.
func refuseToOverwrite(output string, inputs ...string) error {
	written, err := os.Stat(output)
	if err != nil {
		return nil
	}
	if written.IsDir() {
		return fmt.Errorf("%s is a folder; name a file", output)
	}
	for _, input := range inputs {
		if read, err := os.Stat(input); err == nil && os.SameFile(written, read) {
			return fmt.Errorf("%s would be overwritten, but the command needs it; name another file to write", output)
		}
	}
	return nil
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
}
