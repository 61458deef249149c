package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/schedule"
)

func (p *printer) predict() {
	if p.plan.Trained == nil {
		return
	}
	if p.desc.HasState() {
		declare(p.api, "Step returns the output for x with the weights that were built into the package, and advances s.",
			jen.Func().Id("Step").Params(pointer("s", "State"), pointer("x", "Input")).Params(jen.Id("y").Id("Output")).Block(
				nilCheck("*s", "*x"), jen.Id("nnStep").Call(jen.Id("trained, &y, s, x")), jen.Return(jen.Id("y"))))
		return
	}
	doc := "Predict returns the output for x with the weights that were built into the package."
	header := jen.Func().Id("Predict").Params(pointer("x", "Input")).Params(jen.Id("y").Id("Output"))
	args := []jen.Code{jen.Id("trained"), jen.Op("&").Id("y"), jen.Id("x")}
	sparse := p.plan.Sparse
	if sparse == nil {
		declare(p.api, doc, header.Block(nilCheck("*x"), jen.Id("nnForward").Call(args...), jen.Return(jen.Id("y"))))
		return
	}
	body := []jen.Code{nilCheck("*x"), jen.Var().Id(schedule.Passed).Id(p.arrayType(sparse.Length))}
	var matrices []jen.Code
	for i, stage := range sparse.Stages {
		body = append(body, jen.Id(entry(stage)).Call(append(args, jen.Op("&").Id(schedule.Passed))...))
		if i == len(sparse.Products) {
			break
		}
		product := sparse.Products[i]
		from := func(offset int) jen.Code { return jen.Id(schedule.Passed).Index(jen.Lit(offset), jen.Empty()) }
		body = append(body, jen.Id("nnLinks").Index(jen.Lit(i)).Dot("multiply").
			Call(from(product.To), from(product.From)).Comment(p.plan.Layout.Tensors[product.Tensor].Name()))
		matrices = append(matrices, jen.Id("nnSparseOf").Call(jen.Id("trained"), jen.Id("Tensors").Index(jen.Lit(product.Tensor))))
	}
	declare(p.api, doc+" It skips absent links where few are left.", header.Block(append(body, jen.Return(jen.Id("y")))...))
	declare(p.api, "nnLinks holds the matrices that Predict takes link by link.",
		jen.Var().Id("nnLinks").Op("=").Index(jen.Op("...")).Id("nnSparse").Add(rows(matrices)))
	p.support = append(p.support, verbatim.Sparse)
}
