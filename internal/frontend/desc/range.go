package desc

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// checkRange refuses the numbers that would be infinite in d's precision.
func (d *Description) checkRange(faults *diag.List) {
	if d.Precision != Float32 {
		return
	}
	check := func(x float64, key ...string) {
		if !math.IsInf(x, 0) && math.IsInf(float64(float32(x)), 0) {
			faults.Addf(d.Path, d.Line(key...), `%v is too large for a float32; use a smaller number, or precision = "float64"`, x)
		}
	}
	checkFormula := func(e *formula.Expr, key ...string) {
		if e != nil {
			for part := range e.All() {
				check(part.Value, key...)
				for _, x := range part.Values {
					check(x, key...)
				}
				if part.Settings != nil {
					check(part.Settings.Fill, key...)
				}
			}
		}
	}
	for _, n := range d.Nodes {
		check(n.Epsilon, "node", n.Name, "epsilon")
		checkFormula(n.Value, "node", n.Name, "value")
		checkFormula(n.Activation.Formula(), "node", n.Name, "activation")
		checkFormula(n.Cell.GateActivation.Formula(), "node", n.Name, "gate_activation")
		checkFormula(n.Cell.CellActivation.Formula(), "node", n.Name, "cell_activation")
		for _, t := range n.Tensors {
			for _, x := range t.Start.Values {
				check(x, "node", n.Name, "params", t.Param)
			}
		}
	}
	check(d.Loss.Delta, "loss", "delta")
	checkFormula(d.Loss.Value, "loss", "value")
}
