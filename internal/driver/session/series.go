package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/forecast"
	"github.com/nngen-go/nngen/internal/training/holdout"
	"github.com/nngen-go/nngen/internal/training/table"
)

// windows are the rows of a forecast's Data: each is a past with its future.
type windows struct {
	*forecast.Frame
	origins []forecast.Origin
}

// SeriesSchema says how the tables of a forecast are read.
func SeriesSchema(d *desc.Description) table.Schema {
	t := d.Train
	return table.Schema{
		NumOutputs: d.NumOutputs(), Precision: d.Precision, Columns: d.Columns,
		Targets: t.Target, Time: t.Time, Group: t.Group, Placeholder: t.Placeholder, Decimal: t.Decimal,
	}
}

func checkForecast(d *desc.Description) error {
	var faults diag.List
	refuse := func(asked bool, key, message string) {
		if asked {
			faults.Addf(d.Path, d.Line("train", key), "a forecast %s", message)
		}
	}
	t := d.Train
	refuse(len(t.Target) != 1, "target", "has one target; name it in [train]")
	refuse((t.Time != "") != (d.Forecast.Every.Count > 0), "time", "has both time in [train] and every in [forecast], or neither")
	refuse(t.Split != "" && t.Split != desc.SplitByTime, "split", "is validated on the latest rows; remove split")
	refuse(t.RowWeights != "" || len(t.Sigma) > 0 || t.Weighs(), "row_weights", "weighs all rows alike; remove row_weights, sigma and class_weights")
	return faults.Err()
}

// readSeries reads a table for a forecast, and reports whether it has the description's groups.
func readSeries(ctx context.Context, d *desc.Description, path string) (all []*forecast.Series, grouped bool, notes []string, err error) {
	if err := checkForecast(d); err != nil {
		return nil, false, nil, err
	}
	tracks, err := SeriesSchema(d).Tracks(ctx, path)
	if err != nil {
		return nil, false, nil, err
	}
	all, notes, err = forecast.Arrange(tracks, d.Train.Time, d.Forecast.Every)
	return all, tracks.Grouped, notes, err
}

// originsIn lists every so many origins. It tells of the series that have none, and fails if that is all.
func originsIn(path string, f *forecast.Frame, all []*forecast.Series, stride int) (origins []forecast.Origin, notes []string, err error) {
	var short []*forecast.Series
	for _, s := range all {
		own := f.Origins(s, stride)
		origins = append(origins, own...)
		if own == nil {
			short = append(short, s)
		}
	}
	notes, err = tooShort(path, short, len(all), f.Lags.Reach()+f.Steps, fmt.Sprintf("a forecast from %d and the %d that it is judged by", f.Lags.Reach(), f.Steps))
	return origins, notes, err
}

// tooShort tells of the series that are left out, of so many, since they lack the steps that a purpose needs.
func tooShort(path string, short []*forecast.Series, all, needed int, purpose string) (notes []string, err error) {
	if short == nil {
		return nil, nil
	}
	s := slices.MaxFunc(short, func(a, b *forecast.Series) int { return len(a.Values) - len(b.Values) })
	name, mend := "the series", "add earlier rows"
	if s.Name != "" {
		name += " " + diag.Quote(s.Name)
	}
	if len(s.Values) >= needed {
		mend = "fill in its gaps"
	}
	err = diag.Errorf(path, s.Line(), "%s ends here after %s, but it takes %d, most of them known, for %s; %s",
		name, table.Count(len(s.Values), "step"), needed, purpose, mend)
	if len(short) == all {
		return nil, err
	}
	return []string{fmt.Sprintf("%v; %d of the %d series are left out", err, len(short), all)}, nil
}

// readWindows is read for a forecast.
func (data *Data) readWindows(ctx context.Context, d *desc.Description) error {
	all, grouped, notes, err := readSeries(ctx, d, data.Path)
	if err != nil {
		return err
	} else if d.Train.Group != "" && !grouped {
		return diag.Errorf(d.Path, d.Line("train", "group"), "%s has no column %s; correct group, or remove it", data.Path, diag.Quote(d.Train.Group))
	}
	w := &windows{Frame: forecast.FrameOf(d)}
	origins, short, err := originsIn(data.Path, w.Frame, all, strideFor(d, all))
	if err != nil {
		return err
	}
	w.origins, data.windows, data.Rows, data.Schema = origins, w, len(origins), SeriesSchema(d)
	data.Notes, data.decimal, data.byTime = slices.Concat(data.Notes, notes, short), d.Train.Decimal, true
	data.contents = holdout.NewTable([]int{d.NumInputs()})
	data.contents.Clock = d.Train.Time
	err = w.each(ctx, d, rowsUpTo(data.Rows), func(row int, x, targets []float64, unit float64) {
		data.contents.Add(x, targets)
		data.contents.Times = append(data.contents.Times, w.Instant(origins[row], 0))
		if w.Relative { // as the variance of a count goes
			data.weights = append(data.weights, unit)
		}
	})
	if err != nil {
		return err
	}
	return data.scaleByWindows(ctx, d, rowsUpTo(data.Rows))
}

func rowsUpTo(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// strideFor thins the windows out where they would not fit in memory. Neighbours are nearly alike.
// It shares no factor with the usual cycles, or some hours or days would never be an origin.
func strideFor(d *desc.Description, all []*forecast.Series) int {
	const room = 1 << 26 // values
	steps := 0.0
	for _, s := range all {
		steps += float64(len(s.Values))
	}
	stride := int(math.Ceil(steps * float64(d.NumInputs()+d.NumOutputs()) / room))
	for stride > 1 && slices.ContainsFunc([]int{2, 3, 5, 7}, func(factor int) bool { return stride%factor == 0 }) {
		stride++
	}
	return stride
}

// each visits the inputs and targets of some rows, and what those are divided by.
func (w *windows) each(ctx context.Context, d *desc.Description, rows []int, visit func(row int, x, targets []float64, unit float64)) error {
	x, targets := make([]float64, d.NumInputs()), make([]float64, w.Steps)
	for i := 0; i < len(rows) && ctx.Err() == nil; i++ {
		visit(rows[i], x, targets, w.Example(x, targets, w.origins[rows[i]]).Unit)
	}
	return context.Cause(ctx)
}

func (data *Data) scaleByWindows(ctx context.Context, d *desc.Description, rows []int) error {
	data.inputs, data.targets = newSummaries(d.Inputs, d.Precision), newSummaries(d.Outputs, d.Precision)
	return data.windows.each(ctx, d, thinned(rows, 10_000), func(_ int, x, targets []float64, _ float64) {
		data.inputs.add(x)
		data.targets.add(targets)
	})
}

// thinned picks at most so many of the rows, evenly but in step with no cycle.
func thinned(rows []int, most int) []int {
	if len(rows) <= most {
		return rows
	}
	picked := make([]int, most)
	for i := range picked {
		_, jitter := math.Modf(float64(i) * math.Phi)
		picked[i] = rows[int((float64(i)+jitter)*float64(len(rows))/float64(most))]
	}
	return slices.Compact(picked)
}

// apart drops from a split's training rows those whose future reaches into that of the held ones.
func (data *Data) apart(s holdout.Split) holdout.Split {
	if w := data.windows; w != nil && len(s.Held) > 0 {
		first := slices.Min(holdout.Pick(data.contents.Times, s.Held))
		s.Train = slices.DeleteFunc(s.Train, func(row int) bool { return w.Instant(w.origins[row], w.Steps-1) >= first })
	}
	return s
}

func (s *Session) sendWindows(ctx context.Context) error {
	d, weights := s.Description, s.rowWeights()
	if err := s.Engine.Reserve(s.Data.Rows); err != nil {
		return err
	}
	var xs, ys []float64
	for rows := range slices.Chunk(rowsUpTo(s.Data.Rows), chunkRows(d)) {
		xs, ys = xs[:0], ys[:0]
		err := s.Data.windows.each(ctx, d, rows, func(row int, x, targets []float64, _ float64) {
			xs, ys = append(xs, withWeights(x, weights[row*weightInputs(d):], 1, weightInputs(d))...), append(ys, targets...)
		})
		if err == nil {
			err = s.Engine.AddRows(xs, ys)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bandOf is that which a forecast's weights hold.
func bandOf(d *desc.Description, weights Weights) forecast.Band {
	output := d.Outputs[0].Name + "."
	return forecast.Band{Widths: weights[output+desc.BandParam], LeastSpread: weights[output+desc.LeastSpreadParam][0]}
}
