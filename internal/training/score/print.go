package score

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/nngen-go/nngen/internal/training/table"
)

// MostShown is the most labels that are shown one by one. Beyond it, the worst stand for the rest.
const MostShown = 20

// String gives the score in one line.
func (s *Score) String() string {
	if s.Labels != nil {
		return fmt.Sprintf("accuracy %.1f%% (%d of %s)", 100*s.Accuracy(), s.Correct(), s.extent())
	}
	if s.Answers != nil {
		return fmt.Sprintf("accuracy %.1f%% over %d labels (%s)", 100*s.meanAnswer((*Score).Accuracy), len(s.Answers), s.extent())
	}
	var parts []string
	for i := range s.Targets {
		t := &s.Targets[i]
		part := fmt.Sprintf("RMSE %.5g, R² %.4f", t.RMSE(), t.R2())
		if t.actual.IsConstant() {
			part = fmt.Sprintf("RMSE %.5g, no R² as the target is constant", t.RMSE())
		}
		if len(s.Targets) > 1 {
			part = fmt.Sprintf("%q %s", t.Name, part)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ") + " (" + s.extent() + ")"
}

// extent tells what was scored.
func (s *Score) extent() string {
	if s.ahead != nil {
		return table.Count(s.Rows, "forecast value")
	}
	if s.weighted {
		return table.Count(s.Rows, "weighted row")
	}
	return table.Count(s.Rows, "row")
}

// Write prints the score in full, with a baseline beside each figure.
func (s *Score) Write(w io.Writer) error {
	fmt.Fprintf(w, "%v\n\n", s)
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "\tnetwork\tbaseline")
	if s.ahead != nil {
		s.writeForecast(out)
		return out.Flush()
	}
	if s.Answers != nil {
		s.writeAnswers(out)
		return out.Flush()
	}
	if s.Labels == nil {
		for i := range s.Targets {
			t := &s.Targets[i]
			fmt.Fprintf(out, "RMSE of %s\t%.5g\t%.5g, always answering the mean\n", Printable(t.Name), t.RMSE(), t.BaselineRMSE())
			if !math.IsNaN(t.ChiSquared) {
				fmt.Fprintf(out, "χ² of %s\t%.5g\t\n", Printable(t.Name), t.ChiSquared)
			}
		}
		return out.Flush()
	}
	fmt.Fprintf(out, "accuracy\t%s\t%s, always answering %s\n",
		percent(s.Accuracy()), percent(s.BaselineAccuracy()), Printable(s.Labels[slices.Index(s.shares(), s.BaselineAccuracy())]))
	fmt.Fprintf(out, "AUC\t%s\t0.5000\n", decimals(s.AUC()))
	if s.HasProbabilities() {
		fmt.Fprintf(out, "log loss\t%s\t%s\n", decimals(s.LogLoss()), decimals(s.BaselineLogLoss()))
	}
	s.writeLabels(out)
	if len(s.Labels) > MostShown {
		fmt.Fprintln(out, "\ncommonest mistakes\tpredicted\trows")
		for _, m := range s.Mistakes() {
			fmt.Fprintf(out, "%s\t%s\t%d\n", Printable(m.Actual), Printable(m.Predicted), m.Rows)
		}
		fmt.Fprintf(out, "\nbeyond %d labels, only the worst are shown; --json gives all\n", MostShown)
		return out.Flush()
	}
	fmt.Fprintln(out)
	if err := out.Flush(); err != nil {
		return err
	}
	return s.writeConfusion(w)
}

func (s *Score) writeLabels(w io.Writer) {
	var shown []int
	for label := range s.Labels {
		shown = append(shown, label)
	}
	if len(shown) > MostShown {
		shown = slices.DeleteFunc(shown, func(label int) bool { return s.Support(label) == 0 })
		slices.SortStableFunc(shown, func(a, b int) int { return cmp.Compare(s.Recall(a), s.Recall(b)) })
		shown = shown[:min(len(shown), MostShown)]
	}
	fmt.Fprint(w, labelHeader)
	for _, label := range shown {
		s.writeLabel(w, s.Labels[label], label)
	}
}

const labelHeader = "\nlabel\trows\tshare\tprecision\trecall\tAUC\n"

func (s *Score) writeLabel(w io.Writer, name string, label int) {
	fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%s\n", Printable(name), s.Support(label), percent(s.shares()[label]),
		percent(s.Precision(label)), percent(s.Recall(label)), decimals(s.LabelAUC(label)))
}

// Mistake is a cell of the confusion matrix off its diagonal.
type Mistake struct {
	Actual, Predicted string
	Rows              int
}

// Mistakes lists the commonest, at most MostShown.
func (s *Score) Mistakes() (mistakes []Mistake) {
	for actual, row := range s.Confusion {
		for predicted, n := range row {
			if n > 0 && actual != predicted {
				mistakes = append(mistakes, Mistake{s.Labels[actual], s.Labels[predicted], n})
			}
		}
	}
	slices.SortStableFunc(mistakes, func(a, b Mistake) int { return b.Rows - a.Rows })
	return mistakes[:min(len(mistakes), MostShown)]
}

func (s *Score) writeConfusion(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(out, "actual \\ predicted\t")
	for _, label := range s.Labels {
		fmt.Fprint(out, Printable(label), "\t")
	}
	for i, row := range s.Confusion {
		fmt.Fprint(out, "\n", Printable(s.Labels[i]), "\t")
		for _, n := range row {
			fmt.Fprint(out, n, "\t")
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// undefined stands for a figure such as the recall of a label that no row has.
const undefined = "-"

func percent(share float64) string {
	if math.IsNaN(share) {
		return undefined
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func decimals(v float64) string {
	if math.IsNaN(v) {
		return undefined
	}
	return fmt.Sprintf("%.4f", v)
}

// Printable quotes a user's text that would break a table or steer the terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
