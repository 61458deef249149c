package emit

import (
	"math"

	"github.com/dave/jennifer/jen"
)

// reach tells programs that standardize the package's outputs which of those have a bound, if any do.
func (p *printer) reach() {
	var cases []jen.Code
	for _, n := range p.desc.Outputs {
		if r := n.Reach(); n.Standardize && (!math.IsInf(r.Low, -1) || !math.IsInf(r.High, 1)) {
			cases = append(cases, jen.Case(jen.Lit(n.Name)).Block(jen.Return(rangeEnd(r.Low), rangeEnd(r.High), jen.Lit(n.IsRamp()))))
		}
	}
	if cases == nil {
		return
	}
	declare(p.api, "Reach gives the range of a standardized output before its mean and scale apply, and whether it is a ramp, as relu is.",
		method("Reach").Params(jen.Id("output").String()).Params(jen.List(jen.Id("low"), jen.Id("high")).Float64(), jen.Id("ramp").Bool()).Block(
			jen.Switch(jen.Id("output")).Block(cases...),
			jen.Return(rangeEnd(math.Inf(-1)), rangeEnd(math.Inf(1)), jen.False()),
		))
}

func rangeEnd(v float64) jen.Code {
	if math.IsInf(v, 0) {
		return jen.Qual("math", "Inf").Call(jen.Lit(int(math.Copysign(1, v))))
	}
	return exactFloat(v)
}
