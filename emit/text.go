package emit

import (
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

var taskParts = map[desc.Task]verbatim.Part{
	desc.Embed: verbatim.EmbedText, desc.Score: verbatim.ScoreText, desc.Classify: verbatim.LabelText, desc.Tag: verbatim.TagText,
}

// text prints the functions on text, and what they need to know of the network. source is a tokenizer.json.
func (p *printer) text(source []byte) error {
	d := p.desc
	if d.Text == nil || p.plan.Trained == nil || source == nil {
		return nil
	}
	compiled, err := tokenizer.Parse(d.Resolve(d.Text.Tokenizer), source)
	if err != nil {
		return err
	}
	if err := ir.CheckTokenizer(d, compiled); err != nil {
		return diag.Errorf(d.Path, d.Line("text", "tokenizer"), "%v", err)
	}
	p.taken = nil // these functions need PredictInto and PredictBatch, which so cannot give way
	declare(p.api, "MaxTokens is the most tokens that the network reads at once, special ones included.",
		jen.Const().Id("MaxTokens").Op("=").Lit(d.MaxTokens()))
	switch d.Text.Task {
	case desc.Embed:
		declare(p.api, "Embedding is the vector of a text.", jen.Type().Id("Embedding").Op("=").Id(p.arrayType(d.NumOutputs())))
		p.prompts()
	case desc.Classify:
		p.need(verbatim.Largest)
	case desc.Tag:
		p.need(verbatim.Largest)
		declare(p.api, "Tags names the outputs of a token, in their order.",
			jen.Var().Id("Tags").Op("=").Index(jen.Op("...")).String().Add(textList(d.Text.Tags)))
	}
	declare(p.api, "nnPrompt stands before each text.", jen.Const().Id("nnPrompt").Op("=").Lit(d.Text.Prompt))
	p.textRow()
	p.need(verbatim.Pool)
	p.copyParts("nn_text.go", taskParts[d.Text.Task], verbatim.Text)
	return p.tokenizer(compiled)
}

func (p *printer) prompts() {
	prompts := p.desc.Text.Prompts
	keys := slices.Sorted(maps.Keys(prompts))
	for i, name := range fieldNames(keys, func(key string) string { return "prompt " + key }) {
		declare(p.api, name+" is the model's prompt "+diag.Quote(keys[i])+".", jen.Const().Id(name).Id("Prompt").Op("=").Lit(prompts[keys[i]]))
	}
}

// textRow prints the one function that knows the names of the network's ends.
func (p *printer) textRow() {
	inputs := jen.Dict{}
	for i, name := range p.record(schedule.Input).names {
		inputs[jen.Id(name)] = jen.Id([]string{"ids", "types"}[i])
	}
	declare(p.api, "nnTextRow is the arguments of a prediction for some tokens, whose outputs go to y.",
		jen.Func().Id("nnTextRow").Params(jen.Id("y []nnScalar, ids, types []int32")).Params(jen.Id("Output, Input")).Block(
			jen.Return(jen.Id("Output").Values(jen.Id("y")), jen.Id("Input").Values(inputs))))
}
