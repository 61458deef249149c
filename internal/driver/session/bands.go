package session

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// bands carries the errors of a fit's parameters over to its outputs, through their Jacobian.
// The confidence band is where the true curve lies, and the prediction band where a new measurement will.
type bands struct {
	*worker.Worker
	weightfile.Uncertainty // zero if no bands are wanted
	weightsPath            string
	reach                  []float64 // of each output's bands, in standard deviations

	// In the order of the Jacobian's columns:
	factor           *mat.Dense
	fitted, slopesAt []float64

	jacobian, spread  *mat.Dense
	unbarred, blurred int // rows that lacked an error bar, and bands that rounding has swallowed
}

// startBands is Model.start for bands that hold a share of the cases, or for none at the level 0.
func (m *Model) startBands(ctx context.Context, level float64) (*bands, error) {
	if level == 0 {
		net, err := m.start(ctx)
		return &bands{Worker: net}, err
	}
	u := m.trained.Uncertainty
	if u == nil {
		return nil, fmt.Errorf(`%s: these weights do not tell their errors, which bands need; train with optimizer = "lm" `+
			"until it converges, with at most %d weights that the data all determine", WeightsPath(m.d), fit.MostParameters)
	}
	net, err := m.start(ctx, jacobianProducts(m.d)...)
	if err != nil {
		return nil, err
	}
	s := &Session{Description: m.d, Engine: net, Weights: net.Pack(m.weights)}
	parameters, n := s.learning(func(desc.Tensor) bool { return true }), len(u.Parameters)
	if len(u.Noise) != m.d.NumOutputs() || len(parameters) != n ||
		slices.ContainsFunc(parameters, func(p Parameter) bool { return !slices.Contains(u.Parameters, p.Name) }) {
		net.Close()
		return nil, fmt.Errorf("%s: the errors that it holds are those of other parameters than %s leaves free; train again", WeightsPath(m.d), m.d.Path)
	}
	b := &bands{
		Worker: net, Uncertainty: *u, weightsPath: WeightsPath(m.d),
		factor: mat.NewDense(n, n, nil), fitted: make([]float64, n), slopesAt: slices.Clone(u.SlopesAt),
		jacobian: mat.NewDense(len(u.Noise), n, nil), spread: new(mat.Dense),
	}
	for _, freedom := range u.Freedom {
		b.reach = append(b.reach, distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+level)/2))
	}
	for _, p := range parameters {
		stored := slices.Index(u.Parameters, p.Name)
		b.factor.SetRow(p.Place, u.Factor[stored*n:][:n])
		b.fitted[p.Place] = p.Value
		if u.SlopesAt != nil {
			b.slopesAt[p.Place] = u.SlopesAt[stored]
		}
	}
	if err := net.Begin(engine.Setup{Free: fit.Free(net.Tensors(), s.Weights)}); err != nil {
		net.Close()
		return nil, err
	}
	return b, nil
}

// withBands adds the names of the bands' edges to a header that ends with the outputs.
func (b *bands) withBands(header []string) []string {
	names := slices.Clone(header)
	for _, output := range header[len(header)-len(b.Noise):] {
		names = append(names, output+"_confidence_low", output+"_confidence_high", output+"_prediction_low", output+"_prediction_high")
	}
	return names
}

func (b *bands) notes(path string) (notes []string) {
	if b.unbarred > 0 {
		notes = append(notes, fmt.Sprintf("%s: no prediction band for %s without an error bar in the column %s",
			path, table.Count(b.unbarred, "row"), diag.Join(b.Sigma, "or")))
	}
	if b.blurred > 0 {
		notes = append(notes, fmt.Sprintf("%s: no bands for %s, since an earlier release stored too few digits of the errors; train again",
			b.weightsPath, table.Count(b.blurred, "value")))
	}
	if b.Pooled && len(b.Noise) > 1 {
		notes = append(notes, b.weightsPath+": an earlier release gave all targets one noise; train again for bands from each target's own")
	}
	return notes
}

// values gives a row's outputs, and then the edges of their bands. With state, the rows must come in the order of their steps.
func (b *bands) values(r result) ([]float64, error) {
	switch {
	case b.factor == nil:
		return r.outputs, nil
	case r.void:
		return make([]float64, 5*len(r.outputs)), nil
	case r.restart:
		if err := b.Rewind(); err != nil {
			return nil, err
		}
	}
	if err := b.differentiate(r.inputs); err != nil {
		return nil, err
	}
	bars := []float64{1}
	if b.Sigma != nil {
		bars = r.sigmas
	}
	if floats.HasNaN(bars) {
		b.unbarred++
	}
	b.spread.Mul(b.jacobian, b.factor)
	edges := slices.Clone(r.outputs)
	for k, y := range r.outputs {
		stdErr := floats.Norm(b.spread.RawRowView(k), 2)
		if b.Pooled && stdErr < b.resolution(k) {
			stdErr = math.NaN()
			b.blurred++
		}
		confidence, prediction := b.reach[k]*stdErr, b.reach[k]*math.Hypot(stdErr, bars[k%len(bars)]*math.Sqrt(b.Noise[k]))
		edges = append(edges, y-confidence, y+confidence, y-prediction, y+prediction)
	}
	return edges, nil
}

// differentiate fills b.jacobian for a row.
func (b *bands) differentiate(inputs []float64) error {
	slopes := b.jacobian.RawMatrix().Data
	if b.slopesAt == nil {
		return b.Slopes(slopes, inputs)
	}
	return cmp.Or(b.SetParams(b.slopesAt), b.Slopes(slopes, inputs), b.SetParams(b.fitted))
}

// resolution is the least standard error of an output of which a stored covariance has kept a digit or two.
func (b *bands) resolution(output int) float64 {
	uncancelled := 0.0
	for i, slope := range b.jacobian.RawRowView(output) {
		uncancelled += math.Abs(slope) * floats.Norm(b.factor.RawRowView(i), 2)
	}
	return 4 * 0x1p-26 * uncancelled
}
