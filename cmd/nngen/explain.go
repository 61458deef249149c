package main

import (
	"github.com/spf13/cobra"

	"github.com/nngen-go/nngen/internal/driver/explain"
	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/schedule"
)

func newExplainCommand() *cobra.Command {
	var view *viewFlags
	var asJSON, asMermaid, asDot, asIR, timed bool
	cmd := &cobra.Command{
		Use:   "explain NET.toml",
		Short: "Show a description's shapes, schedule, costs and modes",
		Long: `Explain checks a description and shows its nodes with their shapes, weights and
work, the schedule of each generated function, and for each derivative the cost
of each mode, with the choice among them. It needs no weights file and writes no file.`,
		Example: `  nngen explain iris.toml
  nngen explain iris.toml --measure    # times each mode beside the prediction
  nngen explain iris.toml --dot | dot -Tsvg > iris.svg`,
		Args: exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := view.load(args[0])
			if err != nil {
				return err
			}
			if trained, err := weightfile.Pins(session.WeightsPath(d)); err == nil { // weights are not needed here
				trained.FollowLoss(d)
			}
			out := cmd.OutOrStdout()
			switch {
			case asMermaid:
				return explain.WriteMermaid(out, d)
			case asDot:
				return explain.WriteDot(out, d)
			case asIR:
				return schedule.Dump(out, d)
			}
			report, err := explain.New(d)
			if err == nil && timed {
				report.Measured, err = measure.Modes(cmd.Context(), d)
			}
			switch {
			case err != nil:
				return err
			case asJSON:
				return explain.WriteJSON(out, report)
			}
			return report.WriteText(out)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&asMermaid, "mermaid", false, "draw the graph as a Mermaid flowchart")
	flags.BoolVar(&asDot, "dot", false, "draw the graph for Graphviz")
	flags.BoolVar(&asIR, "ir", false, "print the program after each pass")
	flags.BoolVar(&timed, "measure", false, "also build and time each mode on this machine")
	view = newViewFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("json", "mermaid", "dot", "ir")
	cmd.MarkFlagsMutuallyExclusive("measure", "mermaid", "dot", "ir")
	return cmd
}
