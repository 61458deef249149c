package emit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
)

func (p *printer) labels() {
	if len(p.desc.Labels) == 0 {
		return
	}
	order := "in the order of the outputs"
	if p.desc.NumOutputs() == 1 {
		order = "for an output of 0 and of 1"
	}
	rule, choose := p.decision()
	if function, squash := p.squashing(); squash != nil {
		rule, choose = rule+".\nThe outputs are logits, and go through a "+function+" first", append(squash, choose...)
	}
	rule += `. The label is "" if an output is NaN, as for an id that a table lacks`
	choose = slices.Insert(choose, 0, jen.Code(jen.For(jen.Id("_, v := range y")).Block(
		jen.If(jen.Qual("math", "IsNaN").Call(jen.Float64().Call(jen.Id("v")))).Block(p.answer(jen.Lit(""))))))
	declare(p.api, "Labels names the classes, "+order+".",
		jen.Var().Id("Labels").Op("=").Index(jen.Op("...")).String().Add(textList(p.desc.Labels)))
	results, forward := jen.String(), func(y jen.Code) *jen.Statement { return jen.Id("w").Dot("Forward").Call(y, jen.Id("x")) }
	run := []jen.Code{jen.Var().Id("y").Id("Output"), forward(jen.Id("&y"))}
	predict := append([]jen.Code{jen.Id("y := Predict(x)")}, choose...)
	if p.desc.TakesSlices() {
		results, run, predict = jen.Params(jen.String(), jen.Error()), p.outputsInto(forward), p.holding("1", jen.Return(jen.Id("trained.Classify(x)")))
	}
	if p.desc.TakesSlices() && p.isPacked() {
		predict = append(p.outputsInto(func(y jen.Code) *jen.Statement { return jen.Id(p.stagedPredictor()).Call(y, jen.Id("x")) }), choose...)
	}
	declare(p.api, "Classify returns "+rule+".", method("Classify").Params(pointer("x", "Input")).Add(results).Block(append(run, choose...)...))
	if p.plan.Trained != nil {
		declare(p.api, "Classify is [Weights.Classify] with the trained weights.",
			jen.Func().Id("Classify").Params(pointer("x", "Input")).Add(results).Block(predict...))
	}
}

// answer returns a label from Classify.
func (p *printer) answer(label jen.Code) jen.Code {
	if p.desc.TakesSlices() {
		return jen.Return(label, jen.Nil())
	}
	return jen.Return(label)
}

// decision gives the statements that return the label for the outputs y, and their rule in words.
func (p *printer) decision() (rule string, statements []jen.Code) {
	answer := func(index jen.Code) jen.Code { return p.answer(jen.Id("Labels").Index(index)) }
	outputs, cut := jen.Id("y").Index(jen.Empty(), jen.Empty()), p.desc.Cut()
	switch {
	case cut == nil && p.desc.NumOutputs() == 1:
		return "the second label if the output for x is above ½, else the first",
			[]jen.Code{jen.If(jen.Id("y").Index(jen.Lit(0)).Op(">").Lit(0.5)).Block(answer(jen.Lit(1))), answer(jen.Lit(0))}
	case cut == nil:
		p.need(verbatim.Largest)
		return "the label of the largest output for x, the first on a tie", []jen.Code{answer(jen.Id("nnLargest").Call(outputs))}
	}
	side, op, bound := "above", ">", strconv.FormatFloat(cut.Bound, 'g', -1, 8*p.desc.Precision.Bytes())
	if cut.Below {
		side, op = "below", "<"
	}
	rule = fmt.Sprintf("%q if output %d for x is %s %s, else ", p.desc.Threshold.Label, cut.Output, side, bound)
	passes := jen.If(jen.Id("y").Index(jen.Lit(cut.Output)).Op(op).Id(bound)).Block(answer(jen.Lit(cut.Label)))
	if len(p.desc.Labels) == 2 {
		return rule + "the other label", []jen.Code{passes, answer(jen.Lit(1 - cut.Label))}
	}
	p.need(verbatim.Others)
	return rule + "the label of the largest other output", []jen.Code{passes, answer(jen.Id("nnLargestBut").Call(outputs, jen.Lit(cut.Label)))}
}

// textList is the body of a list of strings, on one line if it is short.
func textList(texts []string) jen.Code {
	if len(strings.Join(texts, `", "`)) > 70 {
		return rows(literals(texts))
	}
	return jen.Values(literals(texts)...)
}
