package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// bands carries the covariance of a fit's parameters over to its outputs, through their Jacobian.
// The confidence band is where the true curve lies, and the prediction band where a new measurement will.
type bands struct {
	*worker.Worker
	covariance *mat.SymDense // in the order of the Jacobian's columns; nil if no bands are wanted
	noise      []float64
	sigma      string  // the column of error bars, whose squares noise multiplies
	unbarred   int     // rows that lacked one
	reach      float64 // of a band, in standard deviations
	jacobian   *mat.Dense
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
			"until it converges, with at most %d weights that the data all determine", WeightsPath(m.d), MostParameters)
	}
	net, err := m.start(ctx, desc.GenJacobianW)
	if err != nil {
		return nil, err
	}
	s := &Session{Description: m.d, Engine: net, Weights: net.Pack(m.weights)}
	parameters, n := s.learning(func(desc.Tensor) bool { return true }), len(u.Parameters)
	if n == 0 || len(u.Covariance) != n*n || len(u.Noise) != m.d.NumOutputs() || u.DegreesOfFreedom < 1 || len(parameters) != n ||
		slices.ContainsFunc(parameters, func(p Parameter) bool { return !slices.Contains(u.Parameters, p.Name) }) {
		net.Close()
		return nil, fmt.Errorf("%s: the errors that it holds are those of other parameters than %s leaves free; train again", WeightsPath(m.d), m.d.Path)
	}
	b := &bands{
		Worker: net, covariance: mat.NewSymDense(n, nil), noise: u.Noise, sigma: u.Sigma, jacobian: mat.NewDense(len(u.Noise), n, nil),
		reach: distuv.StudentsT{Sigma: 1, Nu: float64(u.DegreesOfFreedom)}.Quantile((1 + level) / 2),
	}
	stored := make([]int, n)
	for _, p := range parameters {
		stored[p.Place] = slices.Index(u.Parameters, p.Name)
	}
	b.covariance.SubsetSym(mat.NewSymDense(n, u.Covariance), stored)
	if err := net.Begin(engine.Setup{Free: fit.Free(net.Tensors(), s.Weights)}); err != nil {
		net.Close()
		return nil, err
	}
	return b, nil
}

// withBands adds the names of the bands' edges to a header that ends with the outputs.
func (b *bands) withBands(header []string) []string {
	names := slices.Clone(header)
	for _, output := range header[len(header)-len(b.noise):] {
		names = append(names, output+"_confidence_low", output+"_confidence_high", output+"_prediction_low", output+"_prediction_high")
	}
	return names
}

func (b *bands) notes(path string) []string {
	if b.unbarred == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: no prediction band for %s without an error bar in the column %s", path, table.Count(b.unbarred, "row"), diag.Quote(b.sigma))}
}

// values gives a row's outputs, and then the edges of their bands.
func (b *bands) values(r result) ([]float64, error) {
	if b.covariance == nil {
		return r.outputs, nil
	}
	if err := b.Slopes(b.jacobian.RawMatrix().Data, r.inputs); err != nil {
		return nil, err
	}
	if b.sigma != "" && math.IsNaN(r.sigma) {
		b.unbarred++
	}
	edges := slices.Clone(r.outputs)
	for k, y := range r.outputs {
		slopes, noise := b.jacobian.RowView(k), b.noise[k]
		if b.sigma != "" {
			noise *= r.sigma * r.sigma
		}
		variance := max(0, mat.Inner(slopes, b.covariance, slopes))
		confidence, prediction := b.reach*math.Sqrt(variance), b.reach*math.Sqrt(variance+noise)
		edges = append(edges, y-confidence, y+confidence, y-prediction, y+prediction)
	}
	return edges, nil
}
