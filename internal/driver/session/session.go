// Package session joins a description, a table and the running generated code:
// it trains a network, scores it and has it predict.
package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Session is a running network that holds the rows of a training table.
type Session struct {
	Description *desc.Description
	Data        *Data
	Engine      *worker.Worker
	Weights     []float64 // the generated Weights array, which Fit and Score take from here

	validated []float64          // a forecast's weights before they learnt from the held rows
	apart     Weights            // those of a trunk, which the engine lacks
	uses      map[string][]int32 // how often the rows use each id of a large table
}

// Start runs d's network on data, which may have been loaded for another description with the same
// inputs and outputs. Without weights it takes those that the data were loaded to go on from, or else new ones;
// and its engine may then have only the head of the network, with what the frozen trunk makes of each row.
// The session ends with ctx, and must be closed.
func Start(ctx context.Context, d *desc.Description, data *Data, weights Weights) (*Session, error) {
	err := cmp.Or(checkStream(d, data), checkSquares(d))
	front, head := (*trunk)(nil), d
	if err == nil && weights == nil && data.windows == nil {
		front, head, err = startTrunk(ctx, d, data.Rows)
	}
	if front != nil {
		defer front.Close()
	}
	if err == nil && weights == nil && data.origin.whole {
		weights, err = weightfile.Read(data.origin.path, d)
	}
	if err != nil {
		return nil, err
	}
	s := &Session{Description: d, Data: data}
	s.Engine, err = startWorker(ctx, head.Weighted(weightInputs(d)))
	if err != nil {
		return nil, err
	}
	err = s.fill(ctx, front, weights)
	if err == nil {
		s.uses, err = s.Engine.Uses(rowsUpTo(data.Rows))
	}
	if err != nil {
		s.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return s, nil
}

func (s *Session) fill(ctx context.Context, front *trunk, weights Weights) (err error) {
	if weights == nil {
		if weights, err = s.draw(front); err != nil {
			return err
		}
	}
	s.SetTensors(weights)
	if s.Data.windows != nil {
		return s.sendWindows(ctx)
	}
	if s.apart, err = front.load(weights); err != nil {
		return err
	}
	means := standIns(s.Description, weights)
	fillGaps(means, s.Data.means())
	return s.sendRows(ctx, front, means)
}

// startWorker builds the same program for every command that it can, so that they share it in the cache.
func startWorker(ctx context.Context, d *desc.Description, extra ...desc.Product) (*worker.Worker, error) {
	switch {
	case extra != nil:
	case fit.Optimizer(d.Train.Optimizer) == fit.LM:
		extra = jacobianProducts(d)
	case followsWholeRuns(d):
		extra = []desc.Product{desc.GenGradientStep}
	}
	return worker.Start(ctx, d.Squashed(), extra...)
}

// Close ends the worker.
func (s *Session) Close() { s.Engine.Close() }

// sendRows reads the table again, so that only the worker holds all of it, unless its order is to change.
func (s *Session) sendRows(ctx context.Context, front *trunk, means []float64) error {
	rows, err := s.Data.Schema.Examples(s.Data.Path)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := s.Engine.Reserve(s.Data.Rows); err != nil {
		return err
	}
	weights, each := s.rowWeights(), weightInputs(s.Description)
	complete := func(rows *table.Rows) error {
		fillGaps(rows.X, means)
		return nil
	}
	for c, sent := newChunk(s.Description, rows, s.Data.order != nil), 0; ctx.Err() == nil; sent += len(c.lines) {
		switch err := c.read(complete); {
		case err != nil || (c.whole || len(c.lines) == 0) && sent+len(c.lines) != s.Data.Rows:
			return fmt.Errorf("%s: the table changed while it was read; run the command again", s.Data.Path)
		case len(c.lines) == 0:
			return nil
		case c.whole:
			c.reorder(s.Data.order)
		}
		for i := range c.lines {
			_, c.lines[i].restart = slices.BinarySearch(s.Data.restarts, sent+i)
		}
		err := c.send(s.Engine, func(start, end int) error {
			xs, err := front.features(c.part(c.xs, start, end))
			if err != nil {
				return err
			}
			return s.Engine.AddRows(withWeights(xs, weights[(sent+start)*each:], end-start, each), c.part(c.targets, start, end))
		})
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// Options spells a [train] table as the optimizers take it.
func Options(t desc.Train) fit.Options {
	return fit.Options{
		Optimizer: fit.Optimizer(t.Optimizer),
		Epochs:    or(t.Epochs, 0), Batch: or(t.Batch, 0),
		LearningRate: or(t.LearningRate, 0), Momentum: or(t.Momentum, 0),
		Goal: or(t.Goal, 0), Lambda: or(t.Lambda, 0), Seed: or(t.Seed, DefaultSeed),
	}
}

// Problem is the training of s.Weights, in place.
func (s *Session) Problem() fit.Problem {
	return fit.Problem{
		Weights: s.Weights, Free: s.free(),
		Train: s.Data.learning(), Held: s.Data.Held, Among: s.Data.among,
		Bounds: s.bounds(), WeightInputs: weightInputs(s.Description), Scales: s.scales(), Floor: floors[s.Description.Loss.Kind],
		Unknown: s.Data.unknownTargets(),
	}
}

// Fit trains, and leaves the best weights in s.Weights.
func (s *Session) Fit(ctx context.Context, o fit.Options) (fit.Result, error) {
	if s.Data.windows != nil {
		return s.fitForecast(ctx, o)
	}
	return fit.Run(ctx, s.Engine, s.Problem(), o)
}

// Each calls visit with the outputs and the targets of each of some rows, but for the steps that lack a target.
func (s *Session) Each(rows []int, visit func(score.Row)) error {
	return s.eachBut(s.Data.lacksTarget, rows, visit)
}

func (s *Session) eachBut(isLeftOut func(row int) bool, rows []int, visit func(score.Row)) error {
	if err := s.Engine.SetWeights(s.Weights); err != nil {
		return err
	}
	judge, width := s.judge(isLeftOut, visit), s.Description.NumOutputs()
	for chunk := range slices.Chunk(rows, chunkRows(s.Description)) {
		outputs, err := s.Engine.Predict(chunk)
		if err != nil {
			return err
		}
		for i, row := range chunk {
			judge(row, outputs[i*width:][:width])
		}
	}
	return nil
}

// judge returns a function that visits what a row's outputs are judged by: of a forecast, each value in turn.
func (s *Session) judge(isLeftOut func(row int) bool, visit func(score.Row)) func(row int, outputs []float64) {
	d := s.Description
	if w := s.Data.windows; w != nil {
		x, band := make([]float64, d.NumInputs()), bandOf(d, s.Tensors())
		return func(row int, outputs []float64) {
			w.Judge(w.origins[row], w.Inputs(x, w.origins[row]), outputs, band, visit)
		}
	}
	targets := make([]float64, d.NumOutputs())
	return func(row int, outputs []float64) {
		if !isLeftOut(row) {
			visit(s.Data.judged(row, outputs, targets))
		}
	}
}

// Score measures s.Weights on some rows.
func (s *Session) Score(rows []int) (*score.Score, error) {
	result := newScore(s.Description, s.Data.Schema)
	return result, s.Each(rows, result.Add)
}
