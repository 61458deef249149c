// Chart draws the timings of docs/performance.md as multiples of nngen's.
package main

import (
	"fmt"
	"image/color"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Each series shows a column.
var series = []struct {
	column string
	color  color.RGBA
	shape  draw.GlyphDrawer
}{
	{"ONNX Runtime", color.RGBA{213, 94, 0, 255}, draw.CircleGlyph{}},
	{"OpenVINO", color.RGBA{0, 114, 178, 255}, draw.BoxGlyph{}},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: chart PAGE.md CHART.svg")
	}
	page, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	p, err := chart(read(string(page)))
	if err == nil {
		err = p.Save(18*vg.Centimeter, 10*vg.Centimeter, os.Args[2])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// timings holds the numbers of the table of models.
type timings struct {
	workloads []string
	cells     map[[2]string]float64 // by workload and column
}

func read(page string) timings {
	t := timings{cells: map[[2]string]float64{}}
	for block := range strings.SplitSeq(page, "\n\n") {
		if !strings.HasPrefix(block, "| Model | Job |") {
			continue
		}
		lines := strings.Split(strings.TrimSpace(block), "\n")
		header := cellsOf(lines[0])
		for _, line := range lines[2:] {
			row := cellsOf(line)
			if !slices.Contains(t.workloads, row[0]) {
				t.workloads = append(t.workloads, row[0])
			}
			for i, cell := range row {
				if n, err := strconv.ParseFloat(strings.ReplaceAll(cell, ",", ""), 64); err == nil {
					t.cells[[2]string{row[0], header[i]}] = n
				}
			}
		}
	}
	return t
}

func cellsOf(line string) []string {
	cells := strings.Split(strings.Trim(line, "|"), "|")
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func chart(t timings) (*plot.Plot, error) {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	p := plot.New()
	slices.Reverse(t.workloads) // the axis runs upwards
	top := float64(len(t.workloads)) - 0.5
	p.Add(plotter.NewGrid(), &plotter.Line{XYs: plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: top}}, LineStyle: plotter.DefaultLineStyle})
	for _, s := range series {
		points := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: s.color, Radius: 3.5, Shape: s.shape}}
		for y, workload := range t.workloads {
			theirs, ours := t.cells[[2]string{workload, s.column}], t.cells[[2]string{workload, "nngen"}]
			if ours == 0 {
				return nil, fmt.Errorf("%s has no time for nngen", workload)
			}
			if theirs > 0 { // an engine may be unable to run a model
				points.XYs = append(points.XYs, plotter.XY{X: theirs / ours, Y: float64(y)})
			}
		}
		p.Add(points)
		p.Legend.Add(s.column, points)
	}
	p.NominalY(t.workloads...)
	p.X.Label.Text = "Time, as a multiple of nngen's"
	p.X.Min, p.X.Max, p.X.Scale = 0.8, 40, plot.LogScale{}
	var ticks plot.ConstantTicks
	for _, x := range []float64{1, 2, 3, 5, 10, 20} {
		ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprint(x)})
	}
	p.X.Tick.Marker, p.Legend.YOffs = ticks, 2*vg.Centimeter
	return p, nil
}
