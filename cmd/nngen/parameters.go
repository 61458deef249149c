package main

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/nngen-go/nngen/internal/driver/report"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// printParameters lists what a network's formulas have learnt, unless that is a layer written as a formula.
func printParameters(w io.Writer, r *report.Report) {
	if len(r.Parameters) == 0 || len(r.Parameters) > fit.MostParameters {
		return
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer columns.Flush()
	statistics := r.Result.LeastSquares
	if statistics == nil {
		fmt.Fprintln(columns, "\nparameter\tvalue")
		for _, p := range r.Parameters {
			fmt.Fprintf(columns, "%s\t%.*g\n", p.Name, r.Digits, p.Value)
		}
		return
	}
	fmt.Fprintln(columns, "\nparameter\tvalue\tstandard error")
	for _, p := range r.Parameters {
		fmt.Fprintf(columns, "%s\t%.*g\t%s\n", p.Name, r.Digits, p.Value, report.StdErr(p.StdErr, max(r.Digits-3, 6)))
	}

	// Among many parameters, only the strong correlations are worth a line.
	const fewParameters, strong = 6, 0.9
	heading := "\ncorrelation\n"
	for i, p := range r.Parameters {
		for _, q := range r.Parameters[i+1:] {
			if c := statistics.Correlation(p.Place, q.Place); math.Abs(c) > strong || len(r.Parameters) <= fewParameters && !math.IsNaN(c) {
				fmt.Fprintf(columns, "%s%s, %s\t% .6f\n", heading, p.Name, q.Name, c)
				heading = ""
			}
		}
	}
}
