package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"
)

// answers prints what names the labels of a row that may have several.
func (p *printer) answers() {
	const name = "AppendLabels"
	d := p.desc
	if !d.IsMultilabel() || len(d.Outputs) > 1 || len(d.Train.Target) != d.NumOutputs() || d.TakesSlices() || d.HasState() || p.plan.Function("Forward") == nil ||
		slices.ContainsFunc(p.taken, func(taken string) bool { return taken == "Labels" || taken == name || taken == "Weights."+name }) {
		return
	}
	bound := 0.5
	if d.GivesLogits() {
		bound = 0
	}
	signature := jen.Params(jen.Id("labels").Index().String(), pointer("x", "Input")).Index().String()
	choose := jen.For(jen.Id("i, v := range y")).Block(jen.If(jen.Id("v").Op(">").Lit(bound)).Block(jen.Id("labels = append(labels, Labels[i])"))).
		Line().Return(jen.Id("labels"))
	declare(p.api, "Labels names the outputs, each of which is for a yes or a no.",
		jen.Var().Id("Labels").Op("=").Index(jen.Op("...")).String().Add(textList(d.Train.Target)))
	declare(p.api, name+" appends each label whose chance for x is above ½.",
		method(name).Add(signature).Block(jen.Var().Id("y").Id("Output"), jen.Id("w.Forward(&y, x)"), choose))
	if p.plan.Trained != nil {
		declare(p.api, name+" is [Weights."+name+"] with the trained weights.",
			jen.Func().Id(name).Add(signature).Block(jen.Id("y := Predict(x)"), choose))
	}
}
