package explain

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

var functionNames = map[desc.Product]string{
	desc.GenGradient:  "Gradient",
	desc.GenJacobianX: "JacobianX",
	desc.GenJacobianW: "JacobianW",
}

// WriteText writes r for people.
func (r *Report) WriteText(w io.Writer) error {
	var p page
	fmt.Fprintf(&p, "%s: %s, %s, %s", r.Path, counted(r.Inputs, "input"), counted(r.Outputs, "output"), counted(r.Weights, "weight"))
	if frozen := r.Weights - r.Trainable; frozen > 0 {
		fmt.Fprintf(&p, " (%s frozen)", number(frozen))
	}
	fmt.Fprintf(&p, ", %s, %s loss\n", r.Precision, r.Loss)
	p.table("Nodes", r.nodeRows())
	p.table("Schedule (for one sample; a prime marks a derivative, and a fused step goes by one of its nodes)", r.scheduleRows())
	p.table("Modes (the multiplications and additions that chain the neurons' derivatives)", r.modeRows())
	if r.Measured != nil {
		p.table(fmt.Sprintf("Measured on this machine (%s; the time of one call)", r.Measured.Backend), r.measuredRows())
	}
	_, err := p.WriteTo(w)
	return err
}

type page struct{ bytes.Buffer }

func (p *page) table(title string, rows [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	fmt.Fprintf(p, "\n%s\n", title)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintf(p, "  %s\n", strings.TrimRight(line, " \n"))
	}
}

func (r *Report) nodeRows() [][]string {
	rows := [][]string{{"name", "kind", "reads", "size", "weights", "tensors"}}
	for _, n := range r.Nodes {
		var weights int
		var tensors []string
		for _, t := range n.source.Tensors {
			weights += t.Len()
			tensors = append(tensors, t.Param+" "+desc.FormatShape(t.Shape))
		}
		kind := strings.Join(traits(n.source, n.Output), ", ")
		rows = append(rows, []string{n.Name, kind, abridged(n.From, 4), number(n.Size), number(weights), abridged(tensors, 6)})
	}
	return rows
}

// traits says what kind of node n is, in a few words.
func traits(n *desc.Node, isOutput bool) []string {
	words := []string{string(n.Kind)}
	add := func(when bool, word string) {
		if when {
			words = append(words, word)
		}
	}
	add(n.Kind == desc.Dense && n.Activation != desc.Identity, string(n.Activation))
	add(n.Kind == desc.Wavelet, string(n.Wavelet))
	add(n.Sparse, "sparse")
	add(n.Frozen, "frozen")
	add(n.Standardize, "standardized")
	add(isOutput, "output")
	return words
}

func (r *Report) scheduleRows() [][]string {
	rows := [][]string{{"function", "mode", "operations", "scratch", "steps"}}
	for _, f := range r.Functions {
		rows = append(rows, []string{f.Name, string(f.Mode), number(f.Operations), humanize.IBytes(uint64(f.ScratchBytes)), abridged(f.Steps, 12)})
	}
	return rows
}

func (r *Report) modeRows() [][]string {
	rows := [][]string{{"derivative", "forward", "reverse", "choice"}}
	for product, c := range r.Costs.All() {
		// BigComma changes its argument.
		forward, reverse := new(big.Int).Set(c.Forward), new(big.Int).Set(c.Reverse)
		rows = append(rows, []string{functionNames[product], humanize.BigComma(forward), humanize.BigComma(reverse), r.reason(c)})
	}
	return rows
}

func (r *Report) reason(c cost.Choice) string {
	switch tie := c.Forward.Cmp(c.Reverse) == 0; {
	case r.Mode != desc.Auto && c.Mode != c.Cheaper() && !tie:
		return fmt.Sprintf("%s, because mode says so; %s", c.Mode, comparison(c.Ratio(), "cheaper"))
	case r.Mode != desc.Auto:
		return fmt.Sprintf("%s, because mode says so", c.Mode)
	case tie:
		return "reverse, which a tie goes to"
	}
	return comparison(c.Ratio(), "cheaper")
}

// comparison puts a ratio of forward to reverse into words.
func comparison(ratio float64, better string) string {
	winner := desc.Reverse
	if ratio < 1 {
		winner, ratio = desc.Forward, 1/ratio
	}
	switch {
	case ratio == 1:
		return "a tie"
	case math.IsInf(ratio, 0):
		return fmt.Sprintf("%s is %s", winner, better)
	case ratio < 1.05:
		return fmt.Sprintf("%s is slightly %s", winner, better)
	}
	return fmt.Sprintf("%s is %.1f times %s", winner, ratio, better)
}

func (r *Report) measuredRows() [][]string {
	rows := [][]string{{"derivative", "forward", "reverse", "measured", "predicted"}}
	for product, c := range r.Costs.All() {
		if t, ok := r.Measured.Times[product]; ok {
			rows = append(rows, []string{functionNames[product], duration(t.Forward), duration(t.Reverse), verdict(t), comparison(c.Ratio(), "cheaper")})
		}
	}
	return rows
}

func verdict(t measure.Time) string {
	if t.Faster() == "" {
		return ""
	}
	return comparison(t.Forward/t.Reverse, "faster")
}

func duration(nanoseconds float64) string {
	if nanoseconds == 0 {
		return "too costly to try"
	}
	if nanoseconds < 100 {
		return fmt.Sprintf("%.1f ns", nanoseconds)
	}
	return humanize.Comma(int64(math.Round(nanoseconds))) + " ns"
}

func number(n int) string { return humanize.Comma(int64(n)) }

func counted(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }

// abridged lists at most limit items: the first and the last ones.
func abridged(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	first, last := items[:limit/2], items[len(items)-limit/2:]
	return fmt.Sprintf("%s, ... %s", strings.Join(first, ", "), strings.Join(last, ", "))
}
