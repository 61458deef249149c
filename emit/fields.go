package emit

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// fields gives names and shapes to the parts of Input and Output.
func (p *printer) fields() {
	if p.desc.Generates(desc.GenFields) {
		p.fieldsOf("Input", "x", p.desc.Inputs)
		p.fieldsOf("Output", "y", p.desc.Outputs)
	}
}

func (p *printer) fieldsOf(array, variable string, nodes []*desc.Node) {
	var fields []jen.Code
	for i, name := range fieldNames(nodes, func(n *desc.Node) string { return n.Name }) {
		field := jen.Id(name)
		for _, size := range nodes[i].Shape.Ints() {
			if nodes[i].Size > 1 {
				field.Index(jen.Lit(size))
			}
		}
		fields = append(fields, field.Add(p.float()))
	}
	record := array + "Fields"
	declare(p.api, fmt.Sprintf("%s is an [%s] by its parts. One of a single value is a number, and any other an array of its shape.", record, array),
		jen.Type().Id(record).Struct(fields...))
	declare(p.api, fmt.Sprintf("%sOf gives the parts of %s. It copies nothing, so writing to them changes %[2]s.", record, variable),
		jen.Func().Id(record+"Of").Params(pointer(variable, array)).Op("*").Id(record).Block(
			jen.Return(jen.Parens(jen.Op("*").Id(record)).Call(jen.Qual("unsafe", "Pointer").Call(jen.Id(variable)))),
		))
}
