package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/table"
)

// fitLogarithm makes d's last layer give the targets' standardised logarithms. A formula takes them back
// to the table's units, and the loss compares logarithms, so that nothing else needs to know.
func fitLogarithm(d *desc.Description, scales []table.LogScale) {
	last := d.Nodes[len(d.Nodes)-1]
	last.Name, last.Standardize = "y_log", false
	constant := func(of func(table.LogScale) float64) string {
		var values []string
		for _, s := range scales {
			values = append(values, fmt.Sprintf("%.4g", of(s)))
		}
		if len(values) == 1 {
			return values[0]
		}
		return "concat(" + strings.Join(values, ", ") + ")"
	}
	deviation := constant(func(s table.LogScale) float64 { return s.Deviation })
	value := fmt.Sprintf("exp(%s + %s * y_log)", constant(func(s table.LogScale) float64 { return s.Mean }), deviation)
	plus := ""
	if slices.ContainsFunc(scales, func(s table.LogScale) bool { return s.Shift != 0 }) {
		shift := constant(func(s table.LogScale) float64 { return s.Shift })
		value, plus = value+" - "+shift, " + "+shift
	}
	d.Nodes = append(d.Nodes, &desc.Node{Name: "y", Kind: desc.Formula, Text: value})
	d.Loss = desc.Loss{Kind: desc.FormulaLoss, Text: fmt.Sprintf("sum(pow((log(output%s) - log(target%[1]s)) / %s, 2)) / 2", plus, deviation)}
}
