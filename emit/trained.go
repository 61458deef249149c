package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/ir/graph"
)

// trained embeds the weights as data, so that the source does not grow with them.
func (p *printer) trained() error {
	if p.plan.Trained == nil {
		return nil
	}
	f := p.goFile("nn_trained.go", "")
	if p.isPacked() {
		return p.trainedPacked(f)
	}
	declare(p.api, "Trained returns a fresh copy of the weights that were built into the package.",
		jen.Func().Id("Trained").Params().Op("*").Id("Weights").Block(
			jen.Id("w").Op(":=").New(jen.Id("Weights")),
			jen.Op("*").Id("w").Op("=").Op("*").Id("trained"),
			jen.Return(jen.Id("w")),
		))
	if p.plan.Prediction != nil {
		return p.trainedAndFolded(f, p.plan.Prediction.Folded.Bytes)
	}
	weights, err := p.embed(f, "Weights", p.plan.Layout.Length*p.desc.Precision.Bytes(), p.layOutTrained)
	if err != nil {
		return err
	}
	declare(f, "trained is read and never written.", jen.Var().Id("trained").Op("=").Add(weights))
	return nil
}

func (p *printer) trainedAndFolded(f *jen.File, folded []byte) error {
	weights := p.plan.Layout.Length * p.desc.Precision.Bytes()
	both, err := p.embed(f, "nnPrepared", weights+len(folded), func(data []byte) {
		p.layOutTrained(data)
		copy(data[weights:], folded)
	})
	if err != nil {
		return err
	}
	declare(f, "nnPrepared is the weights, and what predictions would otherwise work out from them in each call.",
		jen.Type().Id("nnPrepared").Struct(jen.Id("weights Weights"), jen.Id("folded").Id(p.foldedType())))
	declare(f, "nnTrained is read and never written.", jen.Var().Id("nnTrained").Op("=").Add(both))
	f.Var().Id("trained").Op("=").Id("&nnTrained.weights")
	return nil
}

func (p *printer) foldedType() string {
	return p.arrayType(len(p.plan.Prediction.Folded.Bytes) / p.desc.Precision.Bytes())
}

// isPacked reports whether the package embeds its tensors as predictions read them, narrow or in panels, and so no Weights.
func (p *printer) isPacked() bool {
	return p.plan.Prediction != nil && p.plan.Prediction.Folded.Tensors != nil
}

func (p *printer) trainedPacked(f *jen.File) error {
	folded := p.plan.Prediction.Folded
	prepared, err := p.embed(f, "nnPrepared", len(folded.Bytes), func(data []byte) { copy(data, folded.Bytes) })
	if err != nil {
		return err
	}
	p.need(verbatim.Narrow)
	doc := "."
	if p.plan.IsNarrow() {
		doc = ", widened from the types that they are stored in. " +
			"Its methods compute in floats, and so are slower than the package's own functions, and may round otherwise."
	}
	declare(p.api, "Trained returns a fresh copy of the weights that were built into the package"+doc,
		jen.Func().Id("Trained").Params().Op("*").Id("Weights").Block(jen.Return(jen.Id("nnUnpack(nnTrained.folded[:], nnPackedTensors)"))))
	declare(f, "nnPrepared is the tensors as predictions read them, and what those would otherwise work out from them in each call.",
		jen.Type().Id("nnPrepared").Struct(jen.Id("folded").Id(p.foldedType())))
	declare(f, "nnTrained is read and never written.", jen.Var().Id("nnTrained").Op("=").Func().Params().Op("*").Id("nnPrepared").Block(
		jen.Id("p").Op(":=").Add(prepared),
		jen.Id("nnKeepBytes").Call(jen.Id("p.folded").Index(jen.Lit(folded.Scalars), jen.Empty())),
		jen.Return(jen.Id("p"))).Call())
	declare(f, "trained is nil, as predictions read only nnTrained.", jen.Var().Id("trained").Op("*").Id("Weights"))
	var items []jen.Code
	for _, t := range folded.Tensors {
		bits := 4
		if t.Type != graph.Uint4 {
			bits = 8 * t.Type.Bytes(p.desc.Precision.Bytes())
		}
		items = append(items, jen.Values(jen.Lit(bits), jen.Lit(t.Type == graph.Int8), jen.Lit(int(t.Origin)),
			jen.Lit(t.Offset), jen.Index().Int().Values(literals(t.Strides)...), jen.Lit(t.Axis), jen.Lit(t.Group), jen.Lit(t.PanelAxis), jen.Lit(t.PanelWidth)))
	}
	declare(f, "nnPackedTensors has the place of each of Tensors.", jen.Var().Id("nnPackedTensors").Op("=").Index().Id("nnPacked").Add(rows(items)))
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
