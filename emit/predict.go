package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/schedule"
)

// predict prints the functions that use the trained weights.
func (p *printer) predict() {
	if p.plan.Trained == nil {
		return
	}
	if p.desc.TakesSlices() {
		p.stagedPredictions()
		return
	}
	if p.desc.HasState() {
		declare(p.api, "Step returns the output for x with the weights that were built into the package, and advances s.",
			jen.Func().Id("Step").Params(pointer("s", "State"), pointer("x", "Input")).Params(jen.Id("y").Id("Output")).Block(
				nilCheck("*s", "*x"), jen.Id("nnStep").Call(jen.Id("trained, &y, s, x")), jen.Return(jen.Id("y"))))
		return
	}
	doc, last := "Predict returns the output for x with the weights that were built into the package.", p.plan.Function("Forward")
	call := func(y, x string) jen.Code { return jen.Id("nnForward").Call(jen.Id("trained"), jen.Id(y), jen.Id(x)) }
	if sparse := p.plan.Sparse; sparse != nil {
		doc, last = doc+" It skips absent links where few are left.", sparse.Stages[len(sparse.Stages)-1]
		call = func(y, x string) jen.Code { return jen.Id("nnPredict").Call(jen.Id(y), jen.Id(x)) }
		defer p.sparsePrediction(sparse)
	}
	declare(p.api, doc, jen.Func().Id("Predict").Params(pointer("x", "Input")).Params(jen.Id("y").Id("Output")).Block(
		nilCheck("*x"), call("&y", "x"), jen.Return(jen.Id("y"))))
	if name := "PredictInto"; !slices.Contains(p.taken, name) {
		declare(p.api, name+" is [Predict] with its result in y, which spares a large output a copy.",
			jen.Func().Id(name).Params(pointer("y", "Output"), pointer("x", "Input")).Block(
				append(p.argumentChecks(name, last.Params[:2], last.Program), call("y", "x"))...))
	}
	if name := "PredictBatch"; !slices.Contains(p.taken, name) {
		body := []jen.Code{jen.Id("trained").Dot("ForwardBatch").Call(jen.Id("ys, xs"))}
		if p.plan.Sparse != nil || !slices.ContainsFunc(p.plan.Functions, func(f *schedule.Function) bool { return f.OneRow == "Forward" }) {
			body = append(p.argumentChecks(name, schedule.BatchParams, nil), jen.For(jen.Id("i := range xs")).Block(call("&ys[i]", "&xs[i]")))
		}
		declare(p.api, name+" sets each of ys to what [Predict] gives for the same row of xs. It panics if their lengths differ.",
			jen.Func().Id(name).Params(jen.Id("ys []Output, xs []Input")).Block(body...))
	}
}

// sparsePrediction prints nnPredict, which runs the stages and the products between them.
func (p *printer) sparsePrediction(sparse *schedule.SparsePlan) {
	body := []jen.Code{jen.Var().Id(schedule.Passed).Id(p.arrayType(sparse.Length))}
	var matrices []jen.Code
	for i, stage := range sparse.Stages {
		body = append(body, jen.Id(entry(stage)).Call(jen.Id("trained, y, x"), jen.Op("&").Id(schedule.Passed)))
		if i == len(sparse.Products) {
			break
		}
		product := sparse.Products[i]
		from := func(offset int) jen.Code { return jen.Id(schedule.Passed).Index(jen.Lit(offset), jen.Empty()) }
		body = append(body, jen.Id("nnLinks").Index(jen.Lit(i)).Dot("multiply").
			Call(from(product.To), from(product.From)).Comment(p.plan.Layout.Tensors[product.Tensor].Name()))
		matrices = append(matrices, jen.Id("nnSparseOf").Call(jen.Id("trained"), jen.Id("Tensors").Index(jen.Lit(product.Tensor))))
	}
	p.api.Func().Id("nnPredict").Params(pointer("y", "Output"), pointer("x", "Input")).Block(body...).Line()
	declare(p.api, "nnLinks holds the matrices that Predict takes link by link.",
		jen.Var().Id("nnLinks").Op("=").Index(jen.Op("...")).Id("nnSparse").Add(rows(matrices)))
	p.need(verbatim.Sparse)
}
