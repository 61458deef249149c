package forecast

import (
	"math"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
)

// Origin is the place in a series of the first value to be forecast.
type Origin struct {
	*Series
	Place int
}

// Frame cuts the windows of a description out of series.
type Frame struct {
	*desc.Forecast
	Steps    int
	calendar *cells.Calendar // nil without dates
}

// FrameOf is that of a description with a forecast.
func FrameOf(d *desc.Description) *Frame {
	f := &Frame{Forecast: d.Forecast, Steps: d.NumOutputs()}
	if len(d.Columns) > 0 {
		f.calendar = d.Columns[0].Date.Calendar()
	}
	return f
}

// Origins lists every so many of the places that have a usable past, and at least half of their future.
func (f *Frame) Origins(s *Series, stride int) (origins []Origin) {
	known := make([]int, len(s.Values)+1) // before each place
	for _, place := range s.places {
		known[place+1] = 1
	}
	for place := range s.Values {
		known[place+1] += known[place]
	}
	for place := f.Lags.Reach(); place+f.Steps <= len(s.Values); place += stride {
		past := 0
		for _, span := range f.Lags {
			past += known[place-span[0]+1] - known[place-span[1]]
		}
		if 2*past >= f.Lags.Count() && 2*(known[place+f.Steps]-known[place]) >= f.Steps {
			origins = append(origins, Origin{s, place})
		}
	}
	return origins
}

// Inputs fills a network's input, as the generated Forecast does.
func (f *Frame) Inputs(x []float64, o Origin) cells.Window {
	if f.calendar != nil {
		cells.EncodeTime(x[f.Lags.Count():], o.at(o.Place).Time, f.calendar)
	}
	return cells.ReadPast(x, o.Values[:o.Place], f.Lags, f.Relative)
}

// Example fills the input, and the targets to learn from.
func (f *Frame) Example(x, targets []float64, o Origin) cells.Window {
	w, reach := f.Inputs(x, o), f.Lags.Reach()
	for step := range targets {
		targets[step] = cells.Bridged(o.Values[o.Place-reach:o.Place+f.Steps], reach+step) / w.Unit
	}
	return w
}

// Instant orders the origins of all series by the time of a step. Series without a clock end together.
func (f *Frame) Instant(o Origin, step int) float64 {
	if f.Every.Count == 0 {
		return float64(o.Place + step - len(o.Values))
	}
	return instant(o.at(o.Place + step))
}

// Time spells the time of a step.
func (f *Frame) Time(o Origin, step int) string {
	return spell(o.at(o.Place+step), f.Every.Unit, f.calendar != nil && f.calendar.Zone != nil)
}

// Judge visits each known value after an origin, with its forecast from the network's outputs, its band and its baselines.
func (f *Frame) Judge(o Origin, w cells.Window, outputs []float64, band Band, visit func(score.Row)) {
	past := o.Values[o.Place-f.Lags.Reach() : o.Place]
	last, forecast := cells.Bridged(past, len(past)-1), make([]float64, 1)
	ahead := &score.Ahead{Spread: w.Spread, Last: last, Season: last}
	for step, actual := range o.Values[o.Place:][:f.Steps] {
		if math.IsNaN(actual) {
			continue
		}
		if f.Season > 0 {
			ahead.Season = cells.Bridged(past, len(past)-f.Season+step%f.Season)
		}
		forecast[0], ahead.Step, ahead.Margin = outputs[step]*w.Unit, step, band.Margin(step, w.Spread)
		visit(score.Row{Outputs: forecast, Targets: o.Values[o.Place+step:][:1], Weight: 1, Ahead: ahead})
	}
}
