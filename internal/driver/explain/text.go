package explain

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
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

var methods = map[cost.Method]string{
	cost.Theorems: "by the theorems",
	cost.Graph:    "counted on the differentiated graph",
}

// WriteText writes r for people.
func (r *Report) WriteText(w io.Writer) error {
	var p page
	fmt.Fprintf(&p, "%s: %s, %s, %s", r.Path, counted(r.Inputs, "input"), counted(r.Outputs, "output"), counted(r.Weights, "weight"))
	if frozen := r.Weights - r.Trainable; frozen > 0 {
		fmt.Fprintf(&p, " (%s frozen)", number(frozen))
	}
	if r.State > 0 {
		fmt.Fprintf(&p, ", %s of state", counted(r.State, "value"))
	}
	fmt.Fprintf(&p, ", %s, %s loss\n", r.Precision, r.Loss)
	p.table("Nodes (with the operations that make each one's value)", r.nodeRows())
	p.table("Schedule (for one sample or window; a prime marks a derivative, and a fused step goes by one of its nodes)", r.scheduleRows())
	if r.Products != nil {
		p.table("Products (as predictions with the trained weights sum them)", r.productRows())
	}
	if rows, method := r.modeRows(); len(rows) > 1 {
		p.table("Modes (the multiplications and additions that chain the neurons' derivatives, "+methods[method]+")", rows)
	}
	for _, f := range r.Functions {
		if f.Sweeps != nil {
			p.sweeps(f.Name, f.Sweeps)
		}
	}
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
	rows := [][]string{{"name", "kind", "reads", "shape", "operations", "weights", "tensors"}}
	for _, n := range r.Nodes {
		var weights int
		var tensors []string
		for _, t := range n.source.Tensors {
			weights += t.Len()
			tensors = append(tensors, t.Param+" "+desc.FormatShape(t.Shape))
		}
		kind := strings.Join(traits(n.source, n.Output), ", ")
		rows = append(rows, []string{n.Name, kind, abridged(n.From, 4), n.source.Shape.String(), number(n.Operations), number(weights), abridged(append(tensors, n.Shared...), 6)})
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
	if n.Like != nil {
		words[0] += " like " + n.Like.Name
	}
	if s := n.Sliding; s.Kernel != nil {
		add(n.Kind == desc.Pool, string(s.By))
		add(true, "kernel "+crossed(s.Kernel))
		add(slices.Max(s.Stride) > 1, "stride "+crossed(s.Stride))
		add(slices.Max(s.Dilation) > 1, "dilation "+crossed(s.Dilation))
		add(s.Groups > 1, counted(s.Groups, "group"))
		add(s.Transposed, "transposed")
	}
	add(n.Activation != "" && n.Activation != desc.Identity && !n.Kind.Recurrent(), oneLine(string(n.Activation)))
	add(n.Rowwise, "rowwise")
	add(n.Cell.Bidirectional, "bidirectional")
	add(n.Cell.Stream, "stream")
	add(n.Heads > 1, counted(n.Heads, "head"))
	add(n.Causal, "causal")
	add(n.Kind == desc.Wavelet, string(n.Wavelet))
	add(n.Sparse, "sparse")
	add(n.Frozen, "frozen")
	add(n.Standardize, "standardized")
	add(isOutput, "output")
	return words
}

// crossed spells the sizes of a window: 3x3.
func crossed(sizes []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "x")
}

func oneLine(formula string) string { return strings.Join(strings.Fields(formula), " ") }

func (r *Report) scheduleRows() [][]string {
	rows := [][]string{{"function", "mode", "operations", "scratch", "steps"}}
	for _, f := range r.Functions {
		rows = append(rows, []string{f.Name, string(f.Mode), number(f.Operations), humanize.IBytes(uint64(f.ScratchBytes)), abridged(f.Steps, 12)})
	}
	return rows
}

func (r *Report) productRows() [][]string {
	rows := [][]string{{"node", "in", "because"}}
	for _, product := range r.Products {
		in := "integers"
		if product.Floats != "" {
			in = "floats"
		}
		rows = append(rows, []string{product.Node, in, product.Floats})
	}
	return rows
}

func (r *Report) modeRows() (rows [][]string, method cost.Method) {
	rows = [][]string{{"derivative", "forward", "reverse", "mixed", "choice"}}
	for product, c := range r.Costs.All() {
		if c.Counted != cost.None {
			rows, method = append(rows, []string{r.functionName(product), bigNumber(c.Forward), bigNumber(c.Reverse), bigNumber(c.Mixed), r.reason(c)}), c.Counted
		}
	}
	return rows, method
}

func (r *Report) functionName(p desc.Product) string {
	if r.State > 0 {
		return functionNames[p] + "Window"
	}
	return functionNames[p]
}

func (r *Report) reason(c cost.Choice) string {
	switch tie := c.Forward.Cmp(c.Reverse) == 0; {
	case c.Compiled == desc.Mixed && r.Mode == desc.Mixed:
		return fmt.Sprintf("mixed, %s, because mode says so", cutInWords(c.Cut))
	case c.Compiled == desc.Mixed:
		return fmt.Sprintf("mixed, %s, is %.1f times cheaper than %s", cutInWords(c.Cut), c.Saving(), c.Mode)
	case c.Compiled != c.Mode:
		return fmt.Sprintf("%s, because %s would need too much scratch", c.Compiled, c.Mode)
	case r.Mode == desc.Mixed:
		return fmt.Sprintf("%s, because it has no cut for mixed mode", c.Mode)
	case r.Mode != desc.Auto && c.Mode != c.Cheaper() && !tie:
		return fmt.Sprintf("%s, because mode says so; %s", c.Mode, comparison(c.Ratio(), "cheaper"))
	case r.Mode != desc.Auto:
		return fmt.Sprintf("%s, because mode says so", c.Mode)
	case tie:
		return "reverse, which a tie goes to"
	}
	return comparison(c.Ratio(), "cheaper")
}

func cutInWords(cut cost.Cut) string {
	return fmt.Sprintf("cut at %s (%s)", abridged(cut.Names(), 4), counted(cut.Width(), "value"))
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
	rows := [][]string{{"derivative", "forward", "reverse", "mixed", "measured", "predicted"}}
	for product, c := range r.Costs.All() {
		if t, ok := r.Measured.Times[product]; ok {
			mixed := ""
			if c.Mixed != nil {
				mixed = duration(t.Mixed)
			}
			rows = append(rows, []string{r.functionName(product), duration(t.Forward), duration(t.Reverse), mixed, verdict(t), r.reason(c)})
		}
	}
	return rows
}

func verdict(t measure.Time) string {
	if t.Faster() == "" {
		return ""
	}
	if pure := min(t.Forward, t.Reverse); t.Mixed > 0 && t.Mixed < pure {
		return fmt.Sprintf("mixed is %.1f times faster than %s", pure/t.Mixed, t.Faster())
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

func number[N int | int64](n N) string { return humanize.Comma(int64(n)) }

func bigNumber(n *big.Int) string {
	if n == nil {
		return ""
	}
	return humanize.BigComma(new(big.Int).Set(n)) // it changes its argument
}

func counted(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }

// abridged lists at most limit items: the first and the last ones.
func abridged(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	first, last := items[:limit/2], items[len(items)-limit/2:]
	return fmt.Sprintf("%s, ... %s", strings.Join(first, ", "), strings.Join(last, ", "))
}
