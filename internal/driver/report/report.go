// Package report writes the outcome of a training run as one self-contained HTML page.
package report

import (
	"cmp"
	_ "embed" // for the page
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"lossChart":        lossChart,
	"fitChart":         fitChart,
	"residualChart":    residualChart,
	"rocChart":         rocChart,
	"calibrationChart": calibrationChart,
	"mostShown":        func() int { return score.MostShown },
	"stdErr":           StdErr,
	"share":            share,
}).Parse(pageText))

// mostPoints is how many rows a chart of predicted against actual shows at most.
const mostPoints = 2000

// Report is what the page shows.
type Report struct {
	Title   string
	Summary []Fact
	History []fit.Progress
	Result  fit.Result
	Held    bool // Score and Fits are of the validation rows, and History has their losses

	Score      *score.Score
	Fits       []Fit // one for each target, if they are numbers
	Parameters []session.Parameter
	Digits     int // that a parameter is worth printing with

	lossScale string
}

// Fact is a line of the summary.
type Fact struct{ Name, Value string }

// Fit holds some rows' values of one target.
type Fit struct {
	Name              string
	Actual, Predicted []float64
}

// Measure completes a report that has its Title, History and Result, from the trained session.
func (r *Report) Measure(s *session.Session) error {
	s, refitted := s.Validated()
	d, result := s.Description, r.Result
	r.Held, r.Parameters, r.Digits = len(s.Data.Held) > 0, s.Parameters(result), 7
	if d.Precision == desc.Float64 {
		r.Digits = 11
	}
	r.lossScale = lossScale(s)
	optimizer := cmp.Or(d.Train.Optimizer, string(fit.Adam))
	if r.addFact(optimizer, "%v after %s", result.Stop, table.Count(result.Epochs, "epoch")); result.BestEpoch != result.Epochs {
		r.Summary[0].Value += fmt.Sprintf("; kept epoch %d", result.BestEpoch)
	}
	if d.Forecast != nil && result.Epochs == 0 {
		r.Summary[0] = Fact{"ridge", "solved exactly"}
	} else if d.Forecast != nil && result.BestEpoch == 0 {
		r.Summary[0].Value += ", since no step did better than the start"
	}
	rows := s.Data.Train
	if err := r.measure(s, "training", rows, result.Loss); err != nil {
		return err
	}
	if r.Held {
		rows = s.Data.Held
		if err := r.measure(s, "validation", rows, result.ValidationLoss); err != nil {
			return err
		}
	}
	if d.Forecast != nil {
		r.addFact("baseline", "RMSE %.5g, by repeating the past", r.Score.BaselineRMSE())
	}
	if refitted {
		r.addFact("at last", "the validation rows set the band, and were then learnt too")
	}
	if d.Forecast == nil && (s.Data.Sigmas != nil || result.LeastSquares != nil) {
		if err := r.addSquares(s); err != nil {
			return err
		}
	}
	return r.sample(s, rows)
}

// addSquares gives the sum of squares of a fit, or its χ², in all and for each of a few targets.
func (r *Report) addSquares(s *session.Session) error {
	sums, err := s.SumsOfSquares()
	if err != nil {
		return err
	}
	add := func(of string, sum, freedom float64) {
		if s.Data.Sigmas == nil {
			r.addFact("residuals"+of, "sum of squares %.*g, degrees of freedom %.12g", r.Digits, sum, freedom)
			return
		}
		r.addFact("χ²"+of, "%.*g, degrees of freedom %.12g", r.Digits, sum, freedom)
		if freedom > 0 {
			r.addFact("reduced χ²"+of, "%.*g", r.Digits, sum/freedom)
		}
	}
	add("", floats.Sum(sums), float64(s.Problem().DegreesOfFreedom(len(sums))))
	statistics := r.Result.LeastSquares
	if statistics == nil || len(sums) == 1 {
		return nil
	}
	for k, t := range r.Score.Targets[:min(len(r.Score.Targets), score.MostShown)] {
		add(fmt.Sprintf(" of %q", t.Name), sums[k], statistics.Targets[k].DegreesOfFreedom)
	}
	if statistics.Weighted {
		r.addFact("weights", "each target counts inversely to the variance of its noise")
	}
	return nil
}

// lossScale says how the loss differs from one in the table's units, or is empty.
func lossScale(s *session.Session) string {
	var words []string
	if session.Standardized(s.Description) {
		words = append(words, "standardised")
	}
	if s.Data.Sigmas != nil || s.Data.Schema.Weight != "" {
		words = append(words, "weighted")
	}
	if words == nil {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// StdErr spells a standard error with so many digits.
func StdErr(v float64, digits int) string {
	if math.IsNaN(v) {
		return "none"
	}
	return strconv.FormatFloat(v, 'g', digits, 64)
}

func (r *Report) addFact(name, format string, args ...any) {
	r.Summary = append(r.Summary, Fact{name, fmt.Sprintf(format, args...)})
}

func (r *Report) measure(s *session.Session, name string, rows []int, loss float64) (err error) {
	r.Score, err = s.Score(rows)
	if err != nil {
		return err
	}
	text := r.Score.String()
	if r.Score.Labels != nil || r.Score.Answers != nil {
		text += fmt.Sprint(", AUC ", score.Figure(r.Score.AUC()))
	}
	r.addFact(name, "%s, loss %.4g%s", text, loss, r.lossScale)
	return nil
}

// sample fills Fits from evenly spaced rows.
func (r *Report) sample(s *session.Session, rows []int) error {
	if r.Score.Answers != nil {
		return nil
	}
	for _, t := range r.Score.Targets {
		r.Fits = append(r.Fits, Fit{Name: t.Name})
	}
	var shown []int
	for group := range slices.Chunk(rows, 1+(len(rows)*max(1, r.Score.Rows/len(rows))-1)/mostPoints) {
		shown = append(shown, group[0])
	}
	return s.Each(shown, func(row score.Row) {
		for i := range r.Fits {
			f := &r.Fits[i]
			f.Actual, f.Predicted = append(f.Actual, row.Targets[i]), append(f.Predicted, row.Outputs[i])
		}
	})
}

// Write writes the page.
func (r *Report) Write(w io.Writer) error { return page.Execute(w, r) }

// share is n as a part of its row of the confusion matrix.
func share(n int, row []int) float64 {
	total := 0
	for _, count := range row {
		total += count
	}
	return float64(n) / float64(max(total, 1))
}
