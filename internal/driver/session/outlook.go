package session

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/frontend/cells"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/forecast"
)

// forecastEach runs the network on the past of each origin.
func (m *Model) forecastEach(ctx context.Context, path string, origins []forecast.Origin, visit func(forecast.Origin, cells.Window, []float64)) error {
	net, err := m.start(ctx)
	if err != nil {
		return err
	}
	defer net.Close()
	frame, width := forecast.FrameOf(m.d), m.d.NumInputs()
	for some := range slices.Chunk(origins, chunkRows(m.d)) {
		xs, windows := make([]float64, len(some)*width), make([]cells.Window, len(some))
		for i, o := range some {
			windows[i] = frame.Inputs(xs[i*width:][:width], o)
		}
		outputs, err := net.Forward(xs)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		for i, o := range some {
			own := outputs[i*frame.Steps:][:frame.Steps]
			if sum := floats.Sum(own); math.IsNaN(sum) || math.IsInf(sum, 0) {
				return diag.Errorf(path, o.Line(), "the network gives no number for the series that ends here; look for a value that is huge")
			}
			visit(o, windows[i], own)
		}
	}
	return nil
}

// evalForecast forecasts from every step of a table that has a past and a future.
func (m *Model) evalForecast(ctx context.Context, path string, importance bool) (*Evaluation, error) {
	if importance {
		return nil, fmt.Errorf("%s: a forecast reads only its target's past; leave out --importance", m.d.Path)
	}
	all, _, notes, err := readSeries(ctx, m.d, path)
	if err != nil {
		return nil, err
	}
	frame, band := forecast.FrameOf(m.d), bandOf(m.d, m.weights)
	origins, short, err := originsIn(path, frame, all, 1)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Score: newScore(m.d, SeriesSchema(m.d)), Notes: slices.Concat(m.notes, notes, short)}
	return e, m.forecastEach(ctx, path, origins, func(o forecast.Origin, w cells.Window, outputs []float64) {
		frame.Judge(o, w, outputs, band, e.Score.Add)
	})
}

// predictForecast writes the next rows of each series: the value, its band, the group and the time.
func (m *Model) predictForecast(ctx context.Context, path string, keep []string, level float64, w io.Writer) ([]string, error) {
	if len(keep) > 0 || level != 0 {
		return nil, fmt.Errorf("%s: a forecast gives new rows, with a band of %v%%; leave out --keep, --bands and --level", m.d.Path, 100*forecast.Level)
	}
	all, grouped, notes, err := readSeries(ctx, m.d, path)
	if err != nil {
		return nil, err
	}
	frame, band, x := forecast.FrameOf(m.d), bandOf(m.d, m.weights), make([]float64, m.d.NumInputs())
	var ends []forecast.Origin
	var short []*forecast.Series
	for _, s := range all {
		if end := (forecast.Origin{Series: s, Place: len(s.Values)}); frame.Inputs(x, end).Usable {
			ends = append(ends, end)
		} else {
			short = append(short, s)
		}
	}
	leftOut, err := tooShort(path, short, len(all), frame.Lags.Reach(), "a forecast")
	if err != nil {
		return nil, err
	}
	row := func(group, time string, values ...string) []string {
		if grouped {
			values = append(values, asText([]string{group})...)
		}
		return append(values, time)
	}
	name := m.d.Train.Target[0]
	rows := [][]string{asText(row(m.d.Train.Group, cmp.Or(m.d.Train.Time, "step"), name, name+"_low", name+"_high"))}
	number := func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 8*m.d.Precision.Bytes()) }
	err = m.forecastEach(ctx, path, ends, func(o forecast.Origin, window cells.Window, outputs []float64) {
		for step, y := range outputs {
			y, margin := y*window.Unit, band.Margin(step, window.Spread)
			rows = append(rows, row(o.Name, frame.Time(o, step), number(y), number(y-margin), number(y+margin)))
		}
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(m.notes, notes, leftOut), csv.NewWriter(w).WriteAll(rows)
}
