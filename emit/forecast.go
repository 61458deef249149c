package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// forecast prints what continues a series. It takes the place of Row, since the input is no row of a table.
func (p *printer) forecast() {
	d := p.desc
	f, dated := d.Forecast, len(d.Columns) > 0
	p.textFile("nn_cells.go", "", cells.Source(p.pkg, cells.Needs{Dates: dated, Past: true}))
	if p.plan.Function("Forward") == nil {
		return
	}
	declare(p.api, "Past is how many of a series' latest values a forecast needs.", jen.Const().Id("Past").Op("=").Lit(f.Lags.Reach()))
	declare(p.api, "Outlook is the next steps of a series, with a band that is to hold nine values in ten.",
		jen.Type().Id("Outlook").Struct(jen.Id("Value, Low, High").Index(jen.Lit(d.NumOutputs())).Float64()))

	doc := "Forecast fills o from the values in past, of which the last is the latest. A NaN is a gap, which a straight line bridges."
	params, args := []jen.Code{pointer("o", "Outlook"), jen.Id("past").Index().Float64()}, "o, past"
	body := []jen.Code{
		jen.Var().Id("x").Id("Input"),
		jen.Id("window := nnCellReadPast").Call(jen.Id("x[:], past, nnLags"), jen.Lit(f.Relative)),
		jen.If(jen.Id("!window.Usable")).Block(jen.Return(jen.Qual("fmt", "Errorf").Call(
			jen.Lit("past has %d values, and a forecast needs %d, most of them known"), jen.Id("len(past), Past")))),
	}
	if dated {
		doc += fmt.Sprintf(" The values are %v apart, and next is the time of the first one to come.", f.Every)
		params, args = append(params, jen.Id("next").Qual("time", "Time")), args+", next"
		encode := jen.Id("!nnCellEncodeTime").Call(jen.Id("x").Index(jen.Lit(f.Lags.Count()), jen.Empty()), jen.Id("next"), jen.Op("&").Add(p.columns()[0].table()))
		body = append(body, jen.If(encode).Block(jen.Return(jen.Qual("errors", "New").Call(jen.Lit("next is no date")))))
	}
	statistic := func(param string) jen.Code {
		at := slices.IndexFunc(p.plan.Layout.Tensors, func(t schedule.Placement) bool { return t.Name() == d.Outputs[0].Name+"."+param })
		return jen.Lit(p.plan.Layout.Tensors[at].Offset)
	}
	body = append(body,
		jen.Var().Id("y").Id("Output"),
		jen.Id("w.Forward(&y, &x)"),
		jen.Id("spread := max").Call(jen.Id("window.Spread"), jen.Float64().Call(jen.Id("w").Index(statistic(desc.LeastSpreadParam)))),
		jen.For(jen.Id("i, v := range y")).Block(
			jen.Id("value, margin := float64(v)*window.Unit, spread *").Float64().Call(jen.Id("w").Index(jen.Add(statistic(desc.BandParam)).Op("+").Id("i"))),
			jen.Id("o.Value[i], o.Low[i], o.High[i] = value, value-margin, value+margin")),
		jen.Return(jen.Nil()))
	declare(p.api, doc+" It fails if there are fewer than Past values, or most of those are gaps.", method("Forecast").Params(params...).Error().Block(body...))
	if p.plan.Trained != nil {
		declare(p.api, "Forecast is [Weights.Forecast] with the trained weights.",
			jen.Func().Id("Forecast").Params(params...).Error().Block(p.holding("1", jen.Return(jen.Id("trained.Forecast("+args+")")))...))
	}
	p.api.Var().Id("nnLags").Op("=").Id("nnCellLags").ValuesFunc(func(spans *jen.Group) {
		for _, span := range f.Lags {
			spans.Values(jen.Lit(span[0]), jen.Lit(span[1]))
		}
	}).Line()
}
