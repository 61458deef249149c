package emit

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/safetensors"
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

// trained embeds the weights as data, so that the source does not grow with them.
func (p *printer) trained() error {
	if p.plan.Trained == nil {
		return nil
	}
	declare(p.api, "Trained returns a fresh copy of the weights that were built into the package.",
		jen.Func().Id("Trained").Params().Op("*").Id("Weights").Block(
			jen.Id("w").Op(":=").New(jen.Id("Weights")),
			jen.Op("*").Id("w").Op("=").Op("*").Id("trained"),
			jen.Return(jen.Id("w")),
		))
	f := p.goFile("nn_trained.go", "")
	if p.plan.Prediction != nil {
		return p.trainedAndFolded(f, p.plan.Prediction.Folded)
	}
	weights, err := p.embed(f, "Weights", p.plan.Layout.Length*p.desc.Precision.Bytes(), p.layOutTrained)
	if err != nil {
		return err
	}
	declare(f, "trained is read and never written.", jen.Var().Id("trained").Op("=").Add(weights))
	return nil
}

func (p *printer) trainedAndFolded(f *jen.File, folded []float64) error {
	size, length := p.desc.Precision.Bytes(), p.plan.Layout.Length
	both, err := p.embed(f, "nnPrepared", (length+len(folded))*size, func(data []byte) {
		p.layOutTrained(data)
		for i, v := range folded {
			safetensors.AppendFloat(data[size*(length+i):][:0], size, v) // in place
		}
	})
	if err != nil {
		return err
	}
	declare(f, "nnPrepared is the weights, and what predictions would otherwise work out from them in each call.",
		jen.Type().Id("nnPrepared").Struct(jen.Id("weights Weights"), jen.Id("folded").Id(p.arrayType(len(folded)))))
	declare(f, "nnTrained is read and never written.", jen.Var().Id("nnTrained").Op("=").Add(both))
	f.Var().Id("trained").Op("=").Id("&nnTrained.weights")
	return nil
}

// layOutTrained sets the bytes of a Weights.
func (p *printer) layOutTrained(data []byte) {
	size := p.desc.Precision.Bytes()
	for _, t := range p.plan.Layout.Tensors {
		values, run, stride := p.plan.Trained[t.Name()], 1, 0
		if last := len(t.Shape) - 1; last >= 0 {
			run, stride = t.Shape[last], t.Strides[last]
		}
		for first := 0; first < len(values); first += run {
			at := t.Index(first)
			for i, v := range values[first:][:run] {
				safetensors.AppendFloat(data[size*(at+i*stride):][:0], size, v) // in place
			}
		}
	}
}
