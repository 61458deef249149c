package emit

import (
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
	"golang.org/x/text/unicode/norm"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func (p *printer) labels() {
	if len(p.desc.Labels) == 0 {
		return
	}
	order, rule := "in the order of the outputs", "the label of the largest output for x, the first on a tie"
	label := jen.Id("Labels").Index(jen.Id("nnLargest").Call(jen.Id("y").Index(jen.Empty(), jen.Empty())))
	choose := []jen.Code{jen.Return(label)}
	if p.desc.NumOutputs() == 1 && len(p.desc.Labels) == 2 {
		order, rule = "for an output of 0 and of 1", "the second label if the output for x is above ½, else the first"
		choose = []jen.Code{
			jen.If(jen.Id("y").Index(jen.Lit(0)).Op(">").Lit(0.5)).Block(jen.Return(jen.Id("Labels").Index(jen.Lit(1)))),
			jen.Return(jen.Id("Labels").Index(jen.Lit(0))),
		}
	} else {
		p.support = append(p.support, verbatim.Largest)
	}
	declare(p.api, "Labels names the classes, "+order+".",
		jen.Var().Id("Labels").Op("=").Index(jen.Op("...")).String().Add(textList(p.desc.Labels)))
	declare(p.api, "Classify returns "+rule+".",
		method("Classify").Params(pointer("x", "Input")).String().Block(slices.Concat([]jen.Code{
			jen.Var().Id("y").Id("Output"),
			jen.Id("w").Dot("Forward").Call(jen.Op("&").Id("y"), jen.Id("x")),
		}, choose)...))
	if p.plan.Trained != nil {
		declare(p.api, "Classify is [Weights.Classify] with the trained weights.",
			jen.Func().Id("Classify").Params(pointer("x", "Input")).String().Block(slices.Concat([]jen.Code{
				jen.Id("y").Op(":=").Id("Predict").Call(jen.Id("x")),
			}, choose)...))
	}
}

// textList is the body of a list of strings, on one line if it is short.
func textList(texts []string) jen.Code {
	if len(strings.Join(texts, `", "`)) > 70 {
		return rows(literals(texts))
	}
	return jen.Values(literals(texts)...)
}

func (p *printer) row() {
	if len(p.desc.Columns) == 0 {
		return
	}
	p.support = append(p.support, verbatim.Columns)
	names, means := fieldNames(p.desc.Columns), p.inputMeans()
	var fields, steps []jen.Code
	at := 0
	for i, c := range p.desc.Columns {
		field, value := jen.Id(names[i]), jen.Id("r").Dot(names[i])
		if n := len(c.Categories); n > 0 {
			field.String()
			steps = append(steps, jen.Id("nnOneHot").Call(
				jen.Id("x").Index(jen.Lit(at), jen.Lit(at+n)), value, jen.Id(categoriesName(names[i]))))
			at += n
		} else {
			field.Float64()
			steps = append(steps, jen.Id("x").Index(jen.Lit(at)).Op("=").Id("nnNumberOr").Call(
				value, jen.Id("w").Index(jen.Lit(means[at]))))
			at++
		}
		fields = append(fields, field.Comment(columnComment(c)))
	}
	declare(p.api, "Row is a row of the table that the network was made for, with a field for each column.",
		jen.Type().Id("Row").Struct(fields...))
	declare(p.api, "Encode fills x from r as training did. A NaN is a missing number, and becomes the column's mean, which w holds. "+
		"Text is matched to a category exactly, or else without regard to case and outer spaces; unknown text is no category.",
		method("Encode").Params(pointer("x", "Input"), pointer("r", "Row")).Block(steps...))
}

// inputMeans maps an index in Input to the index in Weights of that value's mean.
func (p *printer) inputMeans() map[int]int {
	starts, at := map[string]int{}, 0
	for _, n := range p.desc.Inputs {
		starts[n.Name+".mean"] = at
		at += n.Size
	}
	means := map[int]int{}
	for _, t := range p.plan.Layout.Tensors {
		if start, ok := starts[t.Name()]; ok {
			for i := range t.Len() {
				means[start+i] = t.Offset + i*t.Strides[0]
			}
		}
	}
	return means
}

func columnComment(c desc.Column) string {
	const most = 5
	text := "// " + strconv.Quote(c.Name)
	for i, category := range c.Categories {
		switch i {
		case 0:
			text += ": " + strconv.Quote(category)
		case most:
			return fmt.Sprintf("%s and %d more", text, len(c.Categories)-most)
		default:
			text += ", " + strconv.Quote(category)
		}
	}
	return text
}

func (p *printer) categories() {
	for i, field := range fieldNames(p.desc.Columns) {
		if categories := p.desc.Columns[i].Categories; len(categories) > 0 {
			p.api.Var().Id(categoriesName(field)).Op("=").Index().String().Add(textList(categories)).Line()
		}
	}
}

func categoriesName(field string) string { return "nnCategoriesOf" + field }

// fieldNames gives each column an exported Go name of its own. Where several columns would
// have one name, the first keeps it and the others get the suffixes _2, _3 and so on.
func fieldNames(columns []desc.Column) []string {
	names := make([]string, len(columns))
	uses := map[string]int{}
	for i, c := range columns {
		names[i] = camelCase(c.Name)
		uses[names[i]]++
		if n := uses[names[i]]; n > 1 {
			names[i] += "_" + strconv.Itoa(n) // camelCase makes no underscores
		}
	}
	return names
}

func camelCase(text string) string {
	var name strings.Builder
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(norm.NFC.String(text), isBreak) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	if !token.IsExported(name.String()) {
		return "Column" + name.String()
	}
	return name.String()
}
