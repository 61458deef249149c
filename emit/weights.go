package emit

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func (p *printer) constructor() {
	declare(p.api, "New returns starting weights that suit each node. A seed gives the same weights on every machine.",
		jen.Func().Id("New").Params(jen.Id("seed").Uint64()).Op("*").Id("Weights").Block(
			jen.Return(jen.Id("nnStartingWeights").Call(jen.Id("seed"))),
		))
	declare(p.api, "Trainable returns the part of w that learns. Frozen tensors come after it.",
		method("Trainable").Params().Index().Add(p.float()).Block(
			jen.Return(jen.Id("w").Index(jen.Empty(), jen.Lit(p.plan.Layout.Trainable))),
		))
}

func (p *printer) starts() {
	declare(p.api, "nnScalar is the type of a value or weight.", jen.Type().Id("nnScalar").Op("=").Add(p.float()))
	var items []jen.Code
	for _, t := range p.plan.Layout.Tensors {
		items = append(items, jen.Lit(t.Name()).Op(":").ValuesFunc(func(fields *jen.Group) {
			if t.Start.Values != nil {
				fields.Id("values").Op(":").Index().Float64().ValuesFunc(func(values *jen.Group) {
					for _, v := range t.Start.Values {
						values.Add(exactFloat(v))
					}
				})
				return
			}
			if t.Start.Center != 0 {
				fields.Id("center").Op(":").Add(exactFloat(t.Start.Center))
			}
			if t.Start.Spread != 0 {
				fields.Id("spread").Op(":").Add(exactFloat(t.Start.Spread))
			}
		}))
	}
	declare(p.api, "nnStarts says how New fills each tensor.",
		jen.Var().Id("nnStarts").Op("=").Map(jen.String()).Id("nnStart").Add(rows(items)))
}

// exactFloat spells a finite float64. Go's constants have no negative zero.
func exactFloat(v float64) jen.Code {
	if v == 0 && math.Signbit(v) {
		return jen.Qual("math", "Copysign").Call(jen.Lit(0), jen.Lit(-1))
	}
	return jen.Id(strconv.FormatFloat(v, 'g', -1, 64))
}

func (p *printer) codec() {
	if !p.desc.Generates(desc.GenCodec) {
		return
	}
	p.copyParts("nn_codec.go", verbatim.Codec)
	declare(p.api, "nnMetadata is what a weights file says of itself.",
		jen.Var().Id("nnMetadata").Op("=").Add(textMap(weightfile.Metadata(p.desc))))
	declare(p.api, "nnTrainedOrder holds the lists in which a weights file must have no name in another place.",
		jen.Var().Id("nnTrainedOrder").Op("=").Add(listMap(weightfile.Orders(p.desc))))
	declare(p.api, "nnStoredNames holds the tensors that have other names in weights files. The first is written.",
		jen.Var().Id("nnStoredNames").Op("=").Add(listMap(weightfile.StoredNames(p.desc))))
	declare(p.api, "nnStoredTypes holds the tensors that have other types in weights files.",
		jen.Var().Id("nnStoredTypes").Op("=").Add(textMap(weightfile.StoredTypes(p.desc))))
}

func textMap(m map[string]string) jen.Code {
	var items []jen.Code
	for _, key := range slices.Sorted(maps.Keys(m)) {
		value := jen.Lit(m[key])
		if strconv.CanBackquote(m[key]) && strconv.Quote(m[key]) != `"`+m[key]+`"` {
			value = jen.Id("`" + m[key] + "`")
		}
		items = append(items, jen.Lit(key).Op(":").Add(value))
	}
	return jen.Map(jen.String()).String().Add(rows(items))
}

func listMap(m map[string][]string) jen.Code {
	var items []jen.Code
	for _, key := range slices.Sorted(maps.Keys(m)) {
		items = append(items, jen.Lit(key).Op(":").ValuesFunc(func(list *jen.Group) {
			for _, text := range m[key] {
				list.Lit(text)
			}
		}))
	}
	return jen.Map(jen.String()).Index().String().Add(rows(items))
}
