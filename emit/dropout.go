package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/schedule"
)

func (p *printer) noise() {
	if slices.ContainsFunc(p.plan.Functions, (*schedule.Function).Drops) {
		declare(p.api, "Noise decides which values a row drops. Draw each of its numbers afresh for each row and step, "+
			"uniformly from 0 to 1. Equal noise drops the same values on every machine.",
			jen.Type().Id(string(schedule.Noise)).Op("=").Id(p.arrayType(ir.NoiseWords)))
	}
}
