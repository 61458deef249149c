package main

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

var series = []struct {
	name    string
	product desc.Product
	style   vgdraw.GlyphStyle
}{
	{"JacobianX", desc.GenJacobianX, vgdraw.GlyphStyle{Color: color.RGBA{0, 114, 178, 255}, Radius: 2.5, Shape: vgdraw.CircleGlyph{}}},
	{"JacobianW", desc.GenJacobianW, vgdraw.GlyphStyle{Color: color.RGBA{213, 94, 0, 255}, Radius: 3, Shape: vgdraw.PyramidGlyph{}}},
}

// draw plots measured against predicted ratio, and shades where a clear prediction would be wrong.
func draw(results []result, path string) error {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	p.X.Label.Text = "Predicted: forward cost / reverse cost"
	p.Y.Label.Text = "Measured: forward time / reverse time"

	low, high := 0.25, 4.0
	for _, r := range results {
		low, high = min(low, r.choice.Ratio(), r.measured()), max(high, r.choice.Ratio(), r.measured())
	}
	low, high = low/1.5, high*1.5

	shade := color.Gray{Y: 232}
	misses := &plotter.Polygon{Color: shade, XYs: []plotter.XYs{
		rectangle(low, 1, 1.0/clearFactor, high),
		rectangle(clearFactor, low, high, 1),
	}}
	diagonal := &plotter.Line{
		XYs:       plotter.XYs{{X: low, Y: low}, {X: high, Y: high}},
		LineStyle: vgdraw.LineStyle{Color: color.Gray{Y: 140}, Width: 0.5, Dashes: []vg.Length{3, 3}},
	}
	p.Add(misses, diagonal)
	for _, s := range series {
		points := &plotter.Scatter{GlyphStyle: s.style}
		for _, r := range results {
			if r.product == s.product {
				points.XYs = append(points.XYs, plotter.XY{X: r.choice.Ratio(), Y: r.measured()})
			}
		}
		p.Add(points)
		p.Legend.Add(s.name, points)
	}
	p.Legend.Add("Shaded: a clear prediction that misses")
	p.Legend.Top, p.Legend.Left = true, true
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Min, axis.Max = low, high
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.TickerFunc(powersOfFour)
	}
	return p.Save(16*vg.Centimeter, 13*vg.Centimeter, path)
}

func rectangle(left, bottom, right, top float64) plotter.XYs {
	return plotter.XYs{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}
}

func powersOfFour(low, high float64) (ticks []plot.Tick) {
	for exponent := int(math.Ceil(math.Log2(low))); exponent <= int(math.Log2(high)); exponent++ {
		tick := plot.Tick{Value: math.Ldexp(1, exponent)}
		switch {
		case exponent%2 != 0:
		case exponent < 0:
			tick.Label = "1/" + strconv.Itoa(1<<-exponent)
		default:
			tick.Label = strconv.Itoa(1 << exponent)
		}
		ticks = append(ticks, tick)
	}
	return ticks
}
