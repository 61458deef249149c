package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/nngen-go/nngen/internal/training/score"
)

var (
	blue   = color.NRGBA{R: 0x1f, G: 0x6f, B: 0xb4, A: 0xff}
	orange = color.NRGBA{R: 0xd9, G: 0x6c, B: 0x06, A: 0xff}
	grey   = color.Gray{Y: 0x80}
	faint  = color.Gray{Y: 0xe8}
)

// newChart holds no legend, which could cover the data, and no text of the user's: the page sets both, in fonts that have every script.
func newChart(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, style := range []*draw.TextStyle{&p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	p.Add(grid)
	return p
}

func dataURL(p *plot.Plot, width, height vg.Length) (template.URL, error) {
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), 0, -12, 0, -6)) // room for the last tick labels
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	// The SVG names a font that only Linux has, without a fallback.
	text := bytes.ReplaceAll(svg.Bytes(), []byte("Liberation Sans"), []byte("Liberation Sans,Arial,sans-serif"))
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(text)), err
}

func line(points plotter.XYs, c color.Color, dashes ...vg.Length) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c, Width: 1.25, Dashes: dashes}}
}

// drawable drops the points that no axis can hold.
func drawable(points plotter.XYs) plotter.XYs {
	const farthest = 1e150
	return slices.DeleteFunc(points, func(p plotter.XY) bool { return !(math.Abs(p.X) < farthest && math.Abs(p.Y) < farthest) })
}

func lossChart(r *Report) (template.URL, error) {
	var training, validation plotter.XYs
	for epochs := range slices.Chunk(r.History, 1+len(r.History)/mostPoints) {
		at := epochs[0]
		training = append(training, plotter.XY{X: float64(at.Epoch), Y: at.Loss})
		validation = append(validation, plotter.XY{X: float64(at.Epoch), Y: at.ValidationLoss})
	}
	p := newChart("epoch", "mean loss of a row"+r.lossScale)
	p.Add(line(drawable(training), blue))
	if r.Held {
		p.Add(line(drawable(validation), orange))
	}
	if p.Y.Min <= p.Y.Max {
		kept := float64(r.Result.BestEpoch)
		p.Add(line(plotter.XYs{{X: kept, Y: p.Y.Min}, {X: kept, Y: p.Y.Max}}, grey, 3, 3))
	}
	if p.Y.Min > 1e-150 && p.Y.Max > 10*p.Y.Min {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.TickerFunc(decades)
	}
	p.X.Min = 0
	return dataURL(p, 560, 260)
}

// decades labels the powers of ten, at most a dozen of them.
func decades(low, high float64) (ticks []plot.Tick) {
	first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
	factors := []float64{1}
	if last-first <= 3 {
		factors = []float64{1, 2, 5}
	}
	for power := first; power <= last; power += 1 + (last-first)/12 {
		for _, factor := range factors {
			if v := factor * math.Pow10(power); low <= v && v <= high {
				ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 4, 64)})
			}
		}
	}
	return ticks
}

func scatter(points plotter.XYs) *plotter.Scatter {
	translucent := blue
	translucent.A = 0x90
	return &plotter.Scatter{XYs: drawable(points), GlyphStyle: draw.GlyphStyle{Color: translucent, Radius: 2, Shape: draw.CircleGlyph{}}}
}

func diagonal(low, high float64) *plotter.Line {
	return line(plotter.XYs{{X: low, Y: low}, {X: high, Y: high}}, grey, 3, 3)
}

func fitChart(f Fit) (template.URL, error) {
	points := make(plotter.XYs, len(f.Actual))
	for i := range points {
		points[i] = plotter.XY{X: f.Actual[i], Y: f.Predicted[i]}
	}
	p := newChart("actual", "predicted")
	p.Add(scatter(points))
	if low, high := min(p.X.Min, p.Y.Min), max(p.X.Max, p.Y.Max); low <= high {
		p.Add(diagonal(low, high))
	}
	return dataURL(p, 300, 280)
}

func residualChart(f Fit) (template.URL, error) {
	points := make(plotter.XYs, len(f.Actual))
	for i := range points {
		points[i] = plotter.XY{X: f.Predicted[i], Y: f.Actual[i] - f.Predicted[i]}
	}
	p := newChart("predicted", "actual − predicted")
	if p.Add(scatter(points)); p.X.Min <= p.X.Max {
		p.Add(line(plotter.XYs{{X: p.X.Min}, {X: p.X.Max}}, grey, 3, 3))
	}
	return dataURL(p, 300, 280)
}

// thinned keeps at most about mostPoints of a curve, and its end.
func thinned(curve []score.Point) (points plotter.XYs) {
	for i, point := range curve {
		if i%(1+len(curve)/mostPoints) == 0 || i == len(curve)-1 {
			points = append(points, plotter.XY(point))
		}
	}
	return points
}

func rocChart(r *Report) (template.URL, error) {
	p := newChart("false positive rate", "true positive rate")
	p.Add(diagonal(0, 1))
	for _, c := range r.Curves() {
		p.Add(line(thinned(c.score.ROC(c.index)), c.color))
	}
	return dataURL(p, 300, 280)
}

func calibrationChart(r *Report) (template.URL, error) {
	const mostGroups, leastRows = 10, 10
	p := newChart("mean predicted probability", "share of rows with the label")
	p.Add(diagonal(0, 1))
	for _, c := range r.Curves() {
		points := thinned(c.score.Calibration(c.index, min(max(r.Score.Rows/leastRows, 2), mostGroups)))
		p.Add(line(points, c.color), &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c.color, Radius: 2.5, Shape: draw.CircleGlyph{}}})
	}
	return dataURL(p, 300, 280)
}
