package prune

import (
	"context"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
)

const (
	// penaltyPerRow weighs Σw² against the mean loss of a row.
	penaltyPerRow = 1e-4
	// Adam and SGD train for about this many steps at a time, and at least a few epochs.
	stepsPerPhase, leastEpochs = 1000, 3
)

// trainer trains and scores cut networks in the worker of the whole one.
// It never trains on the held-out rows nor stops by them, so that they stay a fair judge.
type trainer struct{ *session.Session }

// penalize trains the links with the penalty, so that those which are not needed fade.
func (t *trainer) penalize(ctx context.Context, net *network) error {
	o := t.options(net)
	o.Lambda = min(o.Lambda, 1/(1+penaltyPerRow*float64(len(t.Data.Train))))
	return t.train(ctx, net, o, isLinks)
}

// retrain trains all that is left as the description says.
func (t *trainer) retrain(ctx context.Context, net *network) error {
	all := func(*desc.Node, desc.Tensor) bool { return true }
	o := t.options(net)
	if err := t.train(ctx, net, o, all); err != nil {
		return err
	}
	o.LearningRate /= 8 // to settle
	o.Epochs = (o.Epochs + 1) / 2
	return t.train(ctx, net, o, all)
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

func (t *trainer) train(ctx context.Context, net *network, o fit.Options, chosen func(*desc.Node, desc.Tensor) bool) error {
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
	p.Held = nil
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
	score, err := t.Score(rows)
	stage := Stage{Weights: net.size(), Score: score}
	for _, n := range net.d.Nodes {
		stage.Units += net.width(n.Whole())
	}
	return trial{net, stage}, err
}
