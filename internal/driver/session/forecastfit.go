package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/forecast"
)

// fitForecast trains twice. The first time, the latest rows tell when to stop and how wide the band is.
// The second time they are learnt too, for as many epochs, since the future is most like them.
func (s *Session) fitForecast(ctx context.Context, o fit.Options) (fit.Result, error) {
	if len(s.Data.Train) == 0 {
		return fit.Result{}, errors.New("the series is too short to learn from, once its latest rows are held out; add rows, or lower validation")
	}
	start := slices.Clone(s.Weights)
	result, err := s.fitWindows(ctx, o)
	if err != nil || result.Stop == fit.Cancelled {
		return result, err
	}
	band, err := s.calibrate()
	if err != nil || len(s.Data.Held) == 0 {
		return result, err
	}
	validated := s.Weights
	s.Weights = start
	p := s.Problem()
	p.Train, o.Epochs, o.Progress, o.Checkpoints = s.Data.pool, result.BestEpoch, nil, nil
	_, err = s.startAtRidge(ctx, p.Train)
	if err == nil && o.Epochs > 0 {
		_, err = fit.Run(ctx, s.Engine, p, o)
	}
	if err != nil || ctx.Err() != nil {
		s.Weights = validated
		return result, err
	}
	s.setBand(band)
	s.validated, s.Data.history = validated, append(slices.Clip(s.Data.history), s.Data.contents.Whole()...)
	return result, nil
}

// Validated is s with the last weights that had not learnt from the held rows. It reports whether those are others than s.Weights.
func (s *Session) Validated() (*Session, bool) {
	if s.validated == nil {
		return s, false
	}
	before := *s
	before.Weights = s.validated
	return &before, true
}

func (s *Session) fitWindows(ctx context.Context, o fit.Options) (fit.Result, error) {
	p := s.Problem()
	solved, err := s.startAtRidge(ctx, p.Train)
	if err == nil {
		_, err = s.calibrate() // for a run that is cut short
	}
	if err != nil {
		return fit.Result{}, err
	} else if !solved {
		return fit.Run(ctx, s.Engine, p, o)
	}
	result, err := s.measure(p)
	result.Stop = fit.Converged
	return result, err
}

// calibrate sets the band by the held rows. Without any, it keeps that of earlier weights, or goes by the training rows.
func (s *Session) calibrate() (forecast.Band, error) {
	rows := s.Data.Held
	if len(rows) == 0 && s.Data.origin.whole && s.Data.origin.trained.ByCommand() {
		return bandOf(s.Description, s.Tensors()), nil
	} else if len(rows) == 0 {
		rows = s.Data.Train
	}
	var misses forecast.Calibration
	if err := s.Each(thinned(rows, 1+(1<<20)/s.Data.windows.Steps), misses.Add); err != nil {
		return forecast.Band{}, err
	}
	band := misses.Band(s.Data.windows.Steps)
	s.setBand(band)
	return band, nil
}

func (s *Session) setBand(band forecast.Band) {
	s.set(desc.BandParam, band.Widths)
	s.set(desc.LeastSpreadParam, []float64{band.LeastSpread})
}

// set replaces a tensor of the output in s.Weights.
func (s *Session) set(param string, values []float64) {
	for element, i := range s.tensor(desc.Tensor{Node: s.Description.Outputs[0].Name, Param: param}).Indices() {
		s.Weights[i] = values[element]
	}
}

// startAtRidge makes new weights the ridge regression of some rows, if the output is a linear layer that reads the inputs first.
// Its links from other nodes start at zero. It reports whether there are none, so that the sum of squares is at its minimum.
func (s *Session) startAtRidge(ctx context.Context, rows []int) (solved bool, err error) {
	d := s.Description
	y, inputs := d.Outputs[0], d.NumInputs()
	isWhole := func(from desc.Slice, n *desc.Node) bool {
		return from.Node == n && from.Len() == n.Size && from.Value == nil
	}
	if s.Data.origin.whole || y.Kind != desc.Dense || y.Activation != desc.Identity || !y.Bias || y.Frozen || y.Sparse || y.Like != nil ||
		!slices.EqualFunc(y.From[:min(len(y.From), len(d.Inputs))], d.Inputs, isWhole) {
		return false, nil
	}
	periods, err := s.momentsByPeriod(ctx, rows)
	if err != nil {
		return false, err
	}
	var lags []int
	for _, span := range d.Forecast.Lags {
		for lag := span[0]; lag <= span[1]; lag++ {
			lags = append(lags, lag)
		}
	}
	lags = append(lags, slices.Repeat([]int{d.Forecast.Lags.Reach()}, inputs-len(lags))...) // the calendar is doubted as the last lag is
	coefficients := forecast.Sum(periods...).Solve(forecast.Penalties(periods, lags))
	if coefficients == nil {
		return false, nil
	}
	weight := make([]float64, y.Size*y.FanIn())
	for step := range y.Size {
		for i := range inputs {
			weight[step*y.FanIn()+i] = coefficients.At(1+i, step)
		}
	}
	s.set("weight", weight)
	s.set("bias", coefficients.RawRowView(0))
	return y.FanIn() == inputs && d.Loss.Kind == desc.SSE, nil
}

// momentsByPeriod sums up a few stretches of the rows in time order, as the network's layers see them.
func (s *Session) momentsByPeriod(ctx context.Context, rows []int) (periods []*forecast.Moments, err error) {
	const count, work = 5, 1e10 // operations
	d, times, weights, tensors := s.Description, s.Data.contents.Times, s.rowWeights(), s.Tensors()
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	rows = thinned(rows, int(min(work/float64(d.NumInputs()*(d.NumInputs()+d.NumOutputs())), 1<<30)))
	for part := range slices.Chunk(rows, (len(rows)+count-1)/count) {
		m := forecast.NewMoments(d.NumInputs(), d.NumOutputs())
		err := s.Data.windows.each(ctx, d, part, func(row int, x, targets []float64, _ float64) {
			weight := 1.0
			if weights != nil {
				weight = weights[row]
			}
			m.Add(standardized(x, d.Inputs, tensors), standardized(targets, d.Outputs, tensors), weight)
		})
		if err != nil {
			return nil, err
		}
		periods = append(periods, m)
	}
	return periods, nil
}

// standardized takes the values of some nodes to the scale that the network sees, in place.
func standardized(values []float64, nodes []*desc.Node, weights Weights) []float64 {
	rest := values
	for _, n := range nodes {
		if n.Standardize {
			scales := weights[n.Name+".scale"]
			for i, mean := range weights[n.Name+".mean"] {
				rest[i] = (rest[i] - mean) / scales[i]
			}
		}
		rest = rest[n.Size:]
	}
	return values
}
