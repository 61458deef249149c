package session

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Doubts tells what is not to be trusted in the parameters of formulas, after a training with this result.
func (s *Session) Doubts(result fit.Result) (notes []string) {
	d, parameters := s.Description, s.Parameters(result)
	if len(parameters) == 0 || len(parameters) > fit.MostParameters {
		return nil
	}
	if doubt := s.doubtOfMinimum(result, len(parameters)); doubt != "" {
		notes = append(notes, d.Path+": "+doubt)
	}
	note := func(format string, names []string) {
		if names != nil {
			notes = append(notes, d.Path+": "+fmt.Sprintf(format, diag.Join(names, "and")))
		}
	}
	var loose, bound, standardized []string
	for _, p := range parameters {
		if p.AtBound {
			bound = append(bound, p.Name)
		}
		tied := func(q Parameter) bool {
			return q.Place != p.Place && math.Abs(result.LeastSquares.Correlation(p.Place, q.Place)) > 0.999
		}
		if math.IsInf(p.StdErr, 0) || !p.AtBound && p.StdErr > math.Abs(p.Value) && slices.ContainsFunc(parameters, tied) {
			loose = append(loose, p.Name)
		}
	}
	for _, n := range slices.Concat(d.Inputs, d.Outputs) {
		if n.Standardize && onlyFormulasLearn(d) {
			standardized = append(standardized, n.Name)
		}
	}
	note("warning: not determined by the data: %s; other values fit as well, so fix a parameter or simplify the formula", loose)
	note("on a bound: %s; a standard error does not allow for that", bound)
	note("the parameters are for standardised values of %s; for the table's units, remove standardize", standardized)
	return notes
}

// doubtOfMinimum is empty for a minimum with standard errors, and for a network that is not meant to reach one.
func (s *Session) doubtOfMinimum(result fit.Result, parameters int) string {
	statistics, curve := result.LeastSquares, parameters == len(s.Problem().Free)
	lacksFreedom := func(t fit.Residuals) bool { return t.DegreesOfFreedom <= 0 }
	switch stop, truncated := result.Stop, s.Engine.Traits().Truncated; {
	case truncated && curve && stop != fit.Converged && stop != fit.GoalReached && stop != fit.Cancelled:
		return fmt.Sprintf(`the fit may not be at a minimum; a gradient spans %d steps, so raise window if the system remembers longer, or use optimizer = "lm"`,
			worker.Window(s.Description))
	case truncated:
	case stop == fit.Stalled:
		return `the fit may not be at a minimum; start the parameters nearer to their values, ` +
			`subtract a typical value from an input such as a year, or try precision = "float64" and optimizer = "lm"`
	case statistics == nil && (stop == fit.EpochLimit || stop == fit.NoImprovement) && curve && s.Description.Loss.Kind == desc.SSE:
		return `the fit may not be at a minimum; optimizer = "lm" finds one, and gives standard errors`
	case statistics == nil:
	case stop == fit.EpochLimit:
		return "the fit is not yet at a minimum, so it has no standard errors; raise epochs"
	case stop != fit.Converged:
		return "the fit stopped before a minimum, so it has no standard errors; for those, set validation = 0 and no goal"
	case slices.ContainsFunc(statistics.Targets, lacksFreedom):
		return "there are no more points than parameters, so their errors are not determined by the data; measure more, or fix a parameter"
	}
	return ""
}
