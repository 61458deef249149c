package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
)

// foldedArrays has the variable for each of a prediction's arrays.
var foldedArrays = map[string]string{schedule.Folded: "nnTrained.folded", schedule.Tables: "nnInPlace.tables"}

// trained embeds the weights as data, so that the source does not grow with them.
func (p *printer) trained() error {
	if p.plan.Trained == nil {
		return nil
	}
	f := p.goFile("nn_trained.go", "")
	p.trainedCopy()
	if p.plan.Prediction != nil {
		return p.prepared(f)
	}
	weights, err := p.embed(f, "Weights", p.embeddedBytes(), p.layOutTrained)
	if err != nil {
		return err
	}
	declare(f, "trained is "+p.constancy(), jen.Var().Id("trained").Op("=").Add(weights))
	p.mover(f, "trained")
	return nil
}

// trainedCopy prints Trained.
func (p *printer) trainedCopy() {
	doc, body := ".", []jen.Code{jen.Id("w := new(Weights)"), jen.Id("*w = *trained"), jen.Return(jen.Id("w"))}
	if p.isPacked() {
		body = []jen.Code{jen.Return(jen.Id("nnUnpack").CallFunc(func(args *jen.Group) {
			args.Id("nnPackedTensors")
			for _, array := range p.plan.Prediction.Arrays {
				args.Id(foldedArrays[array.Name] + "[:]")
			}
		}))}
	}
	if p.plan.IsNarrow() {
		doc = ", widened from the types that they are stored in. " +
			"Its methods compute in floats, and so are slower than the package's own functions, and may round otherwise."
	}
	declare(p.api, "Trained returns a fresh copy of the weights that were built into the package"+doc,
		jen.Func().Id("Trained").Params().Op("*").Id("Weights").Block(p.holding("0", body...)...))
}

// isPacked reports whether the package embeds its tensors as predictions read them, narrow or in panels, and so no Weights.
func (p *printer) isPacked() bool {
	return p.plan.Prediction != nil && p.plan.Prediction.Tensors != nil
}

// embeddedBytes are those of Weights, unless the package is packed, and then of a prediction's arrays.
func (p *printer) embeddedBytes() (bytes int) {
	if !p.isPacked() {
		bytes = p.plan.Layout.Length * p.desc.Precision.Bytes()
	}
	if p.plan.Prediction != nil {
		for _, array := range p.plan.Prediction.Arrays {
			bytes += len(array.Bytes)
		}
	}
	return bytes
}

// prepared embeds what a prediction reads.
func (p *printer) prepared(f *jen.File) error {
	arrays, typeName := p.plan.Prediction.Arrays, "nnPrepared"
	field := func(array schedule.FoldedData) jen.Code { return jen.Id(array.Name).Id(p.foldedType(array)) }
	if len(arrays) > 1 {
		typeName = "nnWithTables"
	}
	embedded, err := p.embed(f, typeName, p.embeddedBytes(), func(data []byte) {
		for _, array := range slices.Backward(arrays) {
			copy(data[len(data)-len(array.Bytes):], array.Bytes)
			data = data[:len(data)-len(array.Bytes)]
		}
		if !p.isPacked() {
			p.layOutTrained(data)
		}
	})
	if err != nil {
		return err
	}
	if p.isPacked() {
		declare(f, "nnPrepared is the tensors as predictions read them, and what those would otherwise work out from them in each call.",
			jen.Type().Id("nnPrepared").Struct(field(arrays[0])))
		embedded = keepingBytes(typeName, embedded, arrays)
	} else {
		declare(f, "nnPrepared is the weights, and what predictions would otherwise work out from them in each call.",
			jen.Type().Id("nnPrepared").Struct(jen.Id("weights Weights"), field(arrays[0])))
	}
	if len(arrays) > 1 {
		declare(f, "nnWithTables adds the tensors of which a call reads a few rows, or none.",
			jen.Type().Id(typeName).Struct(jen.Id("nnPrepared"), field(arrays[1])))
		declare(f, "nnInPlace has the tables, which are read and never written.", jen.Var().Id("nnInPlace").Op("=").Add(embedded))
		embedded = jen.Id("&nnInPlace.nnPrepared")
	}
	declare(f, "nnTrained is "+p.constancy(), jen.Var().Id("nnTrained").Op("=").Add(embedded))
	if p.isPacked() {
		p.mover(f, "nnTrained")
		p.packedTensors(f)
	} else {
		f.Var().Id("trained").Op("=").Id("&nnTrained.weights")
		p.mover(f, "nnTrained", jen.Id("trained = &nnTrained.weights"))
	}
	return nil
}

func (p *printer) foldedType(array schedule.FoldedData) string {
	return p.arrayType(len(array.Bytes) / p.desc.Precision.Bytes())
}

// keepingBytes is an embedded value in whose arrays the narrow types keep their order of bytes.
func keepingBytes(typeName string, embedded jen.Code, arrays []schedule.FoldedData) jen.Code {
	return jen.Func().Params().Op("*").Id(typeName).BlockFunc(func(body *jen.Group) {
		body.Id("p").Op(":=").Add(embedded)
		for _, array := range arrays {
			body.Id("nnKeepBytes").Call(jen.Id("p").Dot(array.Name).Index(jen.Lit(array.Scalars), jen.Empty()))
		}
		body.Return(jen.Id("p"))
	}).Call()
}

// packedTensors prints what Trained needs to unpack them.
func (p *printer) packedTensors(f *jen.File) {
	p.need(verbatim.Narrow)
	declare(f, "trained is nil, as predictions read only nnTrained.", jen.Var().Id("trained").Op("*").Id("Weights"))
	var items []jen.Code
	for _, t := range p.plan.Prediction.Tensors {
		items = append(items, p.packedTensor(t))
	}
	declare(f, "nnPackedTensors has the place of each of Tensors.", jen.Var().Id("nnPackedTensors").Op("=").Index().Id("nnPacked").Add(rows(items)))
}

// packedTensor is an nnPacked, without the fields that are zero.
func (p *printer) packedTensor(t schedule.Packed) jen.Code {
	bits := 4
	if t.Type != graph.Uint4 {
		bits = 8 * t.Type.Bytes(p.desc.Precision.Bytes())
	}
	return jen.ValuesFunc(func(fields *jen.Group) {
		number := func(name string, n int) {
			if n != 0 {
				fields.Id(name + ":").Lit(n)
			}
		}
		number("array", t.Array)
		number("bits", bits)
		if t.Type == graph.Int8 {
			fields.Id("signed:").True()
		}
		number("origin", int(t.Origin))
		number("offset", t.Offset)
		fields.Id("strides:").Index().Int().Values(literals(t.Strides)...)
		number("axis", t.Axis)
		number("group", t.Group)
		number("panelAxis", t.PanelAxis)
		number("panelWidth", t.PanelWidth)
	})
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
