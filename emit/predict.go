package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/schedule"
)

// predict prints the functions that use the trained weights.
func (p *printer) predict() {
	switch {
	case p.plan.Trained == nil:
	case p.desc.TakesSlices():
		p.stagedPredictions()
	case p.desc.HasState():
		declare(p.api, "Step returns the output for x with the weights that were built into the package, and advances s.",
			jen.Func().Id("Step").Params(pointer("s", "State"), pointer("x", "Input")).Params(jen.Id("y").Id("Output")).Block(
				p.holding("1", nilCheck("*s", "*x"), p.callEntry(p.predictor("Step"), []jen.Code{jen.Id("trained, &y, s, x")}), jen.Return(jen.Id("y")))...))
	default:
		p.arrayPredictions()
	}
}

// predictor is the fastest routine that does what a method does with the trained weights.
func (p *printer) predictor(method string) *schedule.Function {
	if p.plan.Prediction != nil {
		return p.plan.Prediction.Function
	}
	return p.plan.Function(method)
}

func (p *printer) arrayPredictions() {
	f := p.predictor("Forward")
	call := func(args string) jen.Code { return p.callEntry(f, []jen.Code{jen.Id("trained, " + args)}) }
	declare(p.api, "Predict returns the output for x with the weights that were built into the package."+p.savings(),
		jen.Func().Id("Predict").Params(pointer("x", "Input")).Params(jen.Id("y").Id("Output")).Block(
			p.holding("1", nilCheck("*x"), call("&y, x"), jen.Return(jen.Id("y")))...))
	if name := "PredictInto"; !slices.Contains(p.taken, name) {
		declare(p.api, name+" is [Predict] with its result in y, which spares a large output a copy.",
			jen.Func().Id(name).Params(parameters(f.Params)...).Block(p.holding("1", append(p.argumentChecks(name, f.Params, f.Program), call("y, x"))...)...))
	}
	if name := "PredictBatch"; !slices.Contains(p.taken, name) {
		body := []jen.Code{jen.Id("trained").Dot("ForwardBatch").Call(jen.Id("ys, xs"))}
		if p.isPacked() || !slices.ContainsFunc(p.plan.Functions, func(f *schedule.Function) bool { return f.OneRow == "Forward" && f.Program != nil }) {
			body = append(p.argumentChecks(name, schedule.BatchParams, nil), jen.For(jen.Id("i := range xs")).Block(call("&ys[i], &xs[i]")))
		}
		declare(p.api, name+" sets each of ys to what [Predict] gives for the same row of xs. It panics if their lengths differ.",
			jen.Func().Id(name).Params(jen.Id("ys []Output, xs []Input")).Block(p.holding("len(xs)", body...)...))
	}
}

// savings says what a prediction does not do, unlike the method.
func (p *printer) savings() string {
	switch {
	case p.plan.Prediction == nil:
		return ""
	case p.plan.Prediction.SkipsLinks:
		return " It skips absent links where few are left."
	case p.plan.IsNarrow():
		return " It reads them in the types that they are stored in."
	default:
		return " The work on the weights alone is done already."
	}
}

// withTrained names the function that is a method with the trained weights.
var withTrained = map[string]string{"Forward": "PredictInto", "ForwardBatch": "PredictBatch", "Step": "Step"}

// stagedPredictor names a function that does what PredictInto does. It is for a package without a Weights to call Forward on.
func (p *printer) stagedPredictor() string {
	if slices.Contains(p.taken, "PredictInto") {
		return "nnPredictInto"
	}
	return "PredictInto"
}

func (p *printer) stagedPredictions() {
	for _, f := range p.plan.Functions {
		name := withTrained[f.Name]
		if name == "PredictInto" && p.isPacked() {
			name = p.stagedPredictor()
		}
		if name == "" || slices.Contains(p.taken, name) {
			continue
		}
		var args []jen.Code
		for _, param := range f.Params {
			args = append(args, jen.Id(param.Name))
		}
		rows := "1"
		if f.OneRow != "" {
			rows = "len(xs)"
		}
		body := p.holding(rows, jen.Return(jen.Id("trained").Dot(f.Name).Call(args...)))
		switch {
		case p.plan.Prediction == nil:
		case f.OneRow == "":
			body = p.holding(rows, p.stagedBody(name, "trained", p.plan.Prediction.Function, p.callEntry)...)
		case p.plan.Prediction.Group > 1:
			body = p.holding(rows, p.inGroups(name, f)...)
		case !slices.Contains(p.taken, "PredictInto"):
			body = p.rowByRow(name, "PredictInto", f)
		case p.isPacked():
			body = p.rowByRow(name, p.stagedPredictor(), f)
		}
		declare(p.api, name+" is [Weights."+f.Name+"] with the weights that were built into the package."+p.savings(),
			jen.Func().Id(name).Params(parameters(f.Params)...).Error().Block(body...))
	}
}
