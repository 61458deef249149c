package emit

import (
	"github.com/dave/jennifer/jen"
)

// bounds tells programs that train the package of the bounds in its description, if there are any.
func (p *printer) bounds() {
	var items []jen.Code
	for _, t := range p.desc.Tensors() {
		if t.Bounds != nil {
			items = append(items, jen.Lit(t.Name()).Op(":").Values(rangeEnd(t.Bounds.Min), rangeEnd(t.Bounds.Max)))
		}
	}
	if items == nil {
		return
	}
	table := jen.Map(jen.String()).Index(jen.Lit(2)).Float64()
	declare(p.api, "Bounds gives the least and the greatest value that training may give each bounded tensor, by its name.",
		method("Bounds").Params().Add(table).Block(jen.Return(table.Clone().Add(rows(items)))))
}
