package prune

import (
	"context"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/score"
)

const (
	// A penalty weighs Σw² against the mean loss of a row.
	leastPenalty, mostPenalty = 1e-4, 0.1
	// Adam and SGD train for about this many steps at a time, and at least a few epochs.
	stepsPerPhase, leastEpochs = 1000, 3
)

// trainer trains and scores cut networks in the worker of the whole one.
// Like the training before it, it never learns from the held-out rows, but stops by them.
type trainer struct {
	*session.Session
	penalty float64
}

// choosePenalty raises the penalty for as long as that helps on the held-out rows.
// On a noisy table, training under a slight one would go on to learn the noise.
func (t *trainer) choosePenalty(ctx context.Context, whole *network) error {
	const factor = 5
	t.penalty = leastPenalty
	if len(t.Data.Held) == 0 {
		return nil
	}
	for penalty, least := leastPenalty, math.Inf(1); penalty <= mostPenalty; penalty *= factor {
		net := whole.clone()
		if err := t.penalize(ctx, net, penalty); err != nil {
			return err
		}
		tried, err := t.measure(net)
		if err != nil || !(badness(tried.Score) < least) {
			return err
		}
		t.penalty, least = penalty, badness(tried.Score)
	}
	return nil
}

func badness(s *score.Score) float64 {
	headline := s.Headlines()[0]
	if headline.IsError {
		return headline.Value
	}
	return -headline.Value
}

// penalize trains the links with a penalty, so that those which are not needed fade.
func (t *trainer) penalize(ctx context.Context, net *network, penalty float64) error {
	o := t.options(net)
	o.Lambda = min(o.Lambda, 1/(1+penalty*float64(len(t.Data.Train))))
	return t.train(ctx, net, o, nil, isLinks)
}

// retrain trains all that is left as the description says.
func (t *trainer) retrain(ctx context.Context, net *network) error {
	all := func(*desc.Node, desc.Tensor) bool { return true }
	o := t.options(net)
	if err := t.train(ctx, net, o, t.Data.Held, all); err != nil {
		return err
	}
	o.LearningRate /= 8 // to settle
	o.Epochs = (o.Epochs + 1) / 2
	return t.train(ctx, net, o, t.Data.Held, all)
}

func (t *trainer) options(net *network) fit.Options {
	rows := len(t.Data.Train)
	o := session.Options(t.Description.Train).WithDefaults(rows, net.size())
	o.Goal = 0
	switch o.Optimizer {
	case fit.LM:
		o.Epochs = min(o.Epochs, 20)
	case fit.LBFGS:
		o.Epochs = min(o.Epochs, 200)
	default:
		o.Epochs = min(o.Epochs, max(leastEpochs, stepsPerPhase*o.Batch/rows))
	}
	return o
}

func (t *trainer) train(ctx context.Context, net *network, o fit.Options, held []int, chosen func(*desc.Node, desc.Tensor) bool) error {
	t.SetTensors(net.weights)
	p, indices := t.Problem(), t.Indices()
	p.Free = nil
	for _, n := range net.d.Nodes {
		for _, tensor := range n.Tensors {
			if chosen(n, tensor) {
				for _, element := range net.learning(n, tensor) {
					p.Free = append(p.Free, indices[tensor.Name()][element])
				}
			}
		}
	}
	slices.Sort(p.Free)
	p.Held = held
	if _, err := fit.Run(ctx, t.Engine, p, o); err != nil {
		return err
	}
	net.weights = t.Tensors()
	return context.Cause(ctx)
}

func (t *trainer) measure(net *network) (trial, error) {
	t.SetTensors(net.weights)
	rows := t.Data.Held
	if len(rows) == 0 {
		rows = t.Data.Train
	}
	measured, err := t.Score(rows)
	stage := Stage{Weights: net.size(), Score: measured}
	for _, n := range net.d.Nodes {
		stage.Units += net.width(n.Whole())
	}
	return trial{net, stage}, err
}
