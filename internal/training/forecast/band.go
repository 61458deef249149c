package forecast

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/training/score"
)

// Level is the share of the values that a band is to hold.
const Level = 0.9

// Band tells how far from a forecast the values lie, by the step and by how much the past has moved.
type Band struct {
	Widths      []float64 // by step
	LeastSpread float64
}

// Margin is half the width of the band.
func (b Band) Margin(step int, spread float64) float64 {
	return b.Widths[step] * max(spread, b.LeastSpread)
}

// Calibration gathers the errors of forecasts on rows that were not learnt from.
type Calibration struct{ misses []miss }

type miss struct {
	step         int
	size, spread float64
}

// Add takes in the forecast of one value.
func (c *Calibration) Add(r score.Row) {
	c.misses = append(c.misses, miss{r.Ahead.Step, math.Abs(r.Outputs[0] - r.Targets[0]), r.Ahead.Spread})
}

// Band is a split conformal one. The mean error at each step gives its shape, and all errors together its width,
// which a short series could not tell for each step.
func (c *Calibration) Band(steps int) Band {
	b := Band{Widths: make([]float64, steps)}
	for _, m := range c.misses {
		if m.spread > 0 && (b.LeastSpread == 0 || m.spread < b.LeastSpread) {
			b.LeastSpread = m.spread
		}
	}
	if b.LeastSpread == 0 {
		b.LeastSpread = 1
	}
	const wild = 100 // spreads; a jump after a flat stretch must not set the shape
	counts := make([]float64, steps)
	for i := range c.misses {
		m := &c.misses[i]
		m.size /= max(m.spread, b.LeastSpread)
		counts[m.step]++
		b.Widths[m.step] += (min(m.size, wild) - b.Widths[m.step]) / counts[m.step]
	}
	ratios := []float64{0}
	for _, m := range c.misses {
		if m.size > 0 {
			ratios = append(ratios, m.size/b.Widths[m.step])
		} else {
			ratios = append(ratios, 0)
		}
	}
	slices.Sort(ratios)
	// The errors of one forecast hang together, so it is the forecasts that count as a sample.
	share := min(1, Level*(1+1/max(1, slices.Max(counts))))
	width, widest := ratios[int(math.Ceil(share*float64(len(c.misses))))], slices.Max(b.Widths)
	for step, count := range counts {
		if count == 0 {
			b.Widths[step] = widest
		}
		b.Widths[step] *= width
	}
	return b
}
