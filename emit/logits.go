package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// squashing gives the statements that turn the outputs y into probabilities, if they are logits
// and the decision needs that, with the name of the function that does so. The largest logit is the likeliest label as it is.
func (p *printer) squashing() (function string, statements []jen.Code) {
	if !p.desc.GivesLogits() || p.desc.Threshold == nil && p.desc.NumOutputs() > 1 {
		return "", nil
	}
	y := func() *jen.Statement { return jen.Id("y").Index(jen.Id("i")) }
	exp := func(x jen.Code) jen.Code {
		return jen.Id(string(p.desc.Precision)).Call(jen.Qual("math", "Exp").Call(jen.Float64().Call(x)))
	}
	each := func(statements ...jen.Code) jen.Code {
		return jen.For(jen.Id("i").Op(":=").Range().Id("y")).Block(statements...)
	}
	if p.desc.Loss.Kind == desc.BinaryCrossEntropy {
		return "sigmoid", []jen.Code{each(y().Op("=").Lit(1).Op("/").Parens(jen.Lit(1).Op("+").Add(exp(jen.Op("-").Add(y())))))}
	}
	return "softmax", []jen.Code{
		jen.List(jen.Id("top"), jen.Id("sum")).Op(":=").List(
			jen.Qual("slices", "Max").Call(jen.Id("y").Index(jen.Empty(), jen.Empty())), jen.Id(string(p.desc.Precision)).Call(jen.Lit(0))),
		each(y().Op("=").Add(exp(y().Op("-").Id("top"))), jen.Id("sum").Op("+=").Add(y())),
		each(y().Op("/=").Id("sum")),
	}
}
