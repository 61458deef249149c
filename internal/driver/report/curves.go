package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/score"
)

// palette has a colour for each curve of a chart. They stay apart for colour-blind readers.
var palette = []color.NRGBA{
	blue, orange, {G: 0x9e, B: 0x73, A: 0xff}, {R: 0xcc, G: 0x79, B: 0xa7, A: 0xff}, {R: 0x56, G: 0xb4, B: 0xe9, A: 0xff}, {A: 0xff},
}

// Curve is a label in the charts of ROC and calibration.
type Curve struct {
	Label string
	AUC   float64

	score *score.Score
	index int // of the label, in that score
	color color.NRGBA
}

// Color spells the curve's colour for the legend.
func (c Curve) Color() string { return fmt.Sprintf("#%02x%02x%02x", c.color.R, c.color.G, c.color.B) }

// Curves chooses the labels to draw: the rarer of two, and of many those that are ranked worst.
func (r *Report) Curves() (curves []Curve) {
	for i, label := range r.Score.Labels {
		if auc := r.Score.LabelAUC(i); !math.IsNaN(auc) {
			curves = append(curves, Curve{Label: label, AUC: auc, score: r.Score, index: i})
		}
	}
	for i, answer := range r.Score.Answers {
		if auc := answer.AUC(); !math.IsNaN(auc) {
			curves = append(curves, Curve{Label: r.Score.Targets[i].Name, AUC: auc, score: answer, index: 1})
		}
	}
	if len(r.Score.Labels) == 2 && len(curves) == 2 {
		if r.Score.Support(0) >= r.Score.Support(1) {
			curves[0] = curves[1]
		}
		curves = curves[:1]
	}
	slices.SortStableFunc(curves, func(a, b Curve) int { return cmp.Compare(a.AUC, b.AUC) })
	curves = curves[:min(len(curves), len(palette))]
	for i := range curves {
		curves[i].color = palette[i]
	}
	return curves
}
