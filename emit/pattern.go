package emit

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
)

// patterns prints, for each sparse derivative, how many values it has and where they lie.
func (p *printer) patterns() {
	var tables *jen.File
	for _, f := range p.plan.Functions {
		matrix, ok := strings.CutSuffix(f.Name, "Sparse")
		if !ok {
			continue
		}
		if tables == nil {
			tables = p.goFile("nn_patterns.go", "")
		}
		pattern, starts, columns := f.Sweeps.Pattern, "nn"+matrix+"Starts", "nn"+matrix+"Columns"
		declare(p.api, matrix+"Nonzeros is the number of values that [Weights."+f.Name+"] gives.",
			jen.Const().Id(matrix+"Nonzeros").Op("=").Lit(pattern.Len()))
		declare(p.api, matrix+"Pattern returns the row and the column of each value of [Weights."+f.Name+"], in new slices. "+
			"They are sorted by row and then by column, and hold for all inputs and weights.",
			jen.Func().Id(matrix+"Pattern").Params().Params(jen.Id("rows, cols []int32")).Block(
				jen.Return(jen.Id("nnPlaces").Call(jen.Id(starts+"[:]"), jen.Id(columns+"[:]")))))
		declare(tables, starts+" is where each row begins in "+columns+", and where the last one ends.", indices(starts, pattern.Starts))
		tables.Add(indices(columns, pattern.Columns)).Line()
		p.need(verbatim.Pattern)
	}
}

func indices(name string, all []int32) jen.Code {
	const perLine = 20
	var lines []jen.Code
	for numbers := range slices.Chunk(all, perLine) {
		lines = append(lines, jen.ListFunc(func(line *jen.Group) {
			for _, n := range numbers {
				line.Lit(int(n))
			}
		}))
	}
	return jen.Var().Id(name).Op("=").Index(jen.Op("...")).Int32().Add(rows(lines))
}
