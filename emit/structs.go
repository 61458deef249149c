package emit

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
)

// This file prints Input and Output where they are structs of slices, with what checks them.

// record is one of the two, with the Go names of its fields.
type record struct {
	fields []schedule.Field
	names  []string
}

func (p *printer) record(name schedule.Type) record {
	nodeName := func(n *desc.Node) string { return n.Name }
	if name == schedule.Output {
		return record{p.plan.Staging.Output, fieldNames(p.desc.Outputs, nodeName)}
	}
	return record{p.plan.Staging.Input, fieldNames(append([]*desc.Node{{Name: "sizes"}}, p.desc.Inputs...), nodeName)[1:]}
}

func (p *printer) sizeNames() []string {
	return fieldNames(p.desc.Sizes, func(s shapes.Size) string { return s.Name })
}

func (p *printer) structs() {
	declare(p.api, "NumWeights counts frozen ones too, but no padding.", jen.Const().Id("NumWeights").Op("=").Lit(p.desc.NumWeights()))
	declare(p.api, "Sizes are the lengths that may differ from call to call. A call costs what its own lengths do.",
		jen.Type().Id("Sizes").StructFunc(func(fields *jen.Group) {
			for i, name := range p.sizeNames() {
				fields.Id(name).Int().Comment(desc.Choices(p.desc.Sizes[i]))
			}
		}))
	fieldsOf := func(r record) (fields []jen.Code) {
		for i, f := range r.fields {
			fields = append(fields, jen.Id(r.names[i]).Index().Id(cmp.Or(string(f.Type), string(p.desc.Precision))).Comment(f.Shape.String()))
		}
		return fields
	}
	declare(p.api, "Input is what the network reads. Each slice is in row-major order. "+
		"A size that is 0 is read off the length of a slice, where that settles it.",
		jen.Type().Id("Input").Struct(append([]jen.Code{jen.Id("Sizes")}, fieldsOf(p.record(schedule.Input))...)...))
	declare(p.api, "Output is what the network gives, and the form of a target. "+
		"As a destination, each slice gets its length from the call, and new memory only if its capacity is too small.",
		jen.Type().Id("Output").Struct(fieldsOf(p.record(schedule.Output))...))
	p.staging(p.goFile("nn_sizes.go", ""))
}

func (p *printer) staging(f *jen.File) {
	p.need(verbatim.Slices, verbatim.Overlap)
	var sizes, inputs []jen.Code
	for _, s := range p.desc.Sizes {
		sizes = append(sizes, jen.Values(jen.Lit(s.Name), jen.Lit(s.Min), jen.Lit(s.Max), jen.Lit(s.Multiple)))
	}
	for _, n := range p.desc.Inputs {
		values, varying := 1, []int(nil)
		for _, length := range n.Shape {
			if length.Varies() {
				varying = append(varying, slices.Index(p.desc.Sizes, length.Sizes()[0]))
			} else {
				values *= length.Int()
			}
		}
		inputs = append(inputs, jen.Values(jen.Lit(n.Name), jen.Lit(values), jen.Index().Int().Values(literals(varying)...)))
	}
	f.Var().Id("nnSizes").Op("=").Index().Id("nnSize").Add(rows(sizes)).Line()
	f.Var().Id("nnShapes").Op("=").Index().Id("nnShape").Add(rows(inputs)).Line()
	p.inputCheck(f)
	p.outputCheck(f)
	for _, routine := range p.plan.Routines() {
		p.room(f, routine)
		for _, t := range p.tablesOf(routine) {
			p.declareTable(f, routine, t)
		}
	}
}

// sizeList is the fields of sizes.
func (p *printer) sizeList() (list []jen.Code) {
	for _, name := range p.sizeNames() {
		list = append(list, jen.Id("sizes").Dot(name))
	}
	return list
}

func (p *printer) inputCheck(f *jen.File) {
	r, failing := p.record(schedule.Input), func(call *jen.Statement) jen.Code {
		return jen.If(jen.Err().Op(":=").Add(call), jen.Err().Op("!=").Nil()).Block(jen.Return(jen.Id("sizes, err")))
	}
	var lengths, settled, checks []jen.Code
	for i := range p.desc.Sizes {
		settled = append(settled, jen.Id("values").Index(jen.Lit(i)))
	}
	for i, field := range r.fields {
		slice := jen.Id("x").Dot(r.names[i])
		switch lengths = append(lengths, jen.Len(slice)); {
		case field.IDs != nil:
			checks = append(checks, failing(jen.Id("nnCheckIDs").Call(jen.Lit(field.Name), slice, p.extent(field.IDs.Least), p.extent(field.IDs.End))))
		case field.Type == desc.Int32 && p.desc.Precision == desc.Float32:
			checks = append(checks, failing(jen.Id("nnCheckExact").Call(jen.Lit(field.Name), slice)))
		}
	}
	declare(f, "nnCheckInput returns the sizes of a call, unless something is wrong with x.",
		jen.Func().Id("nnCheckInput").Params(pointer("x", "Input")).Params(jen.Id("Sizes"), jen.Error()).Block(slices.Concat([]jen.Code{
			jen.Id("sizes := x.Sizes"),
			jen.Id("values :=").Index().Int().Values(p.sizeList()...),
			failing(jen.Id("nnSettle").Call(jen.Id("values"), jen.Index().Int().Values(lengths...))),
			jen.Id("sizes = Sizes").Values(settled...),
		}, checks, []jen.Code{jen.Return(jen.Id("sizes, nil"))})...))
}

func (p *printer) outputCheck(f *jen.File) {
	r := p.record(schedule.Output)
	declare(f, "nnCheckOutput is for a source that has the form of the output, such as a target.",
		jen.Func().Id("nnCheckOutput").Params(jen.Id("name string"), pointer("y", "Output"), jen.Id("sizes Sizes")).Error().BlockFunc(func(body *jen.Group) {
			for i, field := range r.fields {
				length := jen.Len(jen.Id("y").Dot(r.names[i]))
				body.If(jen.Id("want :=").Add(p.extent(field.Shape.Count())), length.Clone().Op("!= want")).Block(jen.Return(
					jen.Id("nnLengthError").Call(jen.Id("name +").Lit("."+r.names[i]), length, jen.Id("want"), jen.Index().Int().Values(p.sizeList()...))))
			}
			body.Return(jen.Nil())
		}))
}
