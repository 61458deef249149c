// Package grow makes a network larger, in the manner of Fahlman and Lebiere's cascade-correlation:
// it adds hidden units one at a time, each of which reads the earlier ones, for as long as they help.
package grow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/score"
)

const (
	// Growth ends when so many units in a row have not lowered the loss by leastGain of itself.
	// Training rows are worth more patience than held-out ones: some take many units before any helps.
	heldPatience, trainingPatience, leastGain = 6, 12, 0.01
	// fittedR2 is what counts as fitting numbers, unless the description has a goal.
	fittedR2 = 0.999
	// usualLambda keeps the network smooth between the rows, unless the description has its own.
	usualLambda = 0.95
)

// Options says how to grow.
type Options struct {
	MaxUnits   int // to add
	Activation desc.Activation
	// Progress is called with the network as it starts, and after each new unit.
	Progress func(Stage)
}

// Stage is the network at some point of its growth.
// Its figures are those of the held-out rows, or of the training rows if none is held out.
type Stage struct {
	Units   int // the new ones
	Weights int // all that learn
	Loss    float64
	Score   *score.Score
}

// Result is a grown network.
type Result struct {
	Description   *desc.Description
	Weights       session.Weights
	Before, After Stage
	Stop          string // why it grew no more
}

// trial is a trained network with its figures.
type trial struct {
	net *network
	Stage
	goalReached bool
}

// Run grows the network of d on data, and describes it for a file at path. When ctx ends, it returns the best so far.
func Run(ctx context.Context, d *desc.Description, data *session.Data, path string, o Options) (*Result, error) {
	if d.HasQuantizedTensors() {
		return nil, fmt.Errorf("%s: its quantised weights cannot learn; grow the network in floats, and quantise it after that", d.Path)
	}
	base := *d // whose lambda may change
	t := &trainer{cascade: cascade{&base, path, o.Activation, headsOf(d)}, data: data, maxUnits: o.MaxUnits}
	if len(t.heads) == 0 {
		return nil, fmt.Errorf("%s: there is nowhere to grow: new units need a dense node to feed, and one that is not frozen, rowwise or shared", d.Path)
	}
	// Numbers that are to be fitted closely could not bear a penalty.
	t.ownPenalty = d.Train.Lambda == nil && (len(data.Held) > 0 || data.Schema.Labels != nil)
	if t.ownPenalty {
		base.Train.Lambda = new(usualLambda)
	}
	t.random = rand.New(rand.NewPCG(session.Options(d.Train).Seed, 5))
	defer t.close()
	first, err := t.begin(ctx)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	o.Progress(first.Stage)
	best, stop, err := t.search(ctx, first, o.Progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.Path, err)
	}
	return &Result{best.net.d, best.net.weights, first.Stage, best.Stage, stop}, nil
}

// search adds units to best, and returns the last network that was clearly better than all before it.
func (t *trainer) search(ctx context.Context, best trial, progress func(Stage)) (_ trial, stop string, err error) {
	patience := heldPatience
	if len(t.data.Held) == 0 {
		patience = trainingPatience
	}
	for last := best; ; {
		switch {
		case t.fitted(last):
			return last, "the training rows are fitted", nil
		case last.Units == best.Units+patience:
			stop = fmt.Sprintf("%d more did not lower the loss", patience)
			if lambda := t.base.Train.Lambda; len(t.data.Held) == 0 && !t.ownPenalty && lambda != nil && *lambda < 1 {
				stop += fmt.Sprintf(", but a --lambda above %v may", *lambda)
			}
			return best, stop, nil
		case last.Units == t.maxUnits:
			return best, fmt.Sprintf("--max-units allowed no more than %d", t.maxUnits), nil
		}
		if last, err = t.step(ctx, last.net); ctx.Err() != nil {
			return best, "interrupted", nil
		} else if err != nil {
			return trial{}, "", err
		}
		progress(last.Stage)
		if best.Loss-last.Loss > leastGain*math.Abs(best.Loss) {
			best = last
		} else if t.ownPenalty && len(t.data.Held) == 0 { // the penalty may be what stands in the way
			t.base.Train.Lambda = new(math.Round(1e6*(1+*t.base.Train.Lambda)/2) / 1e6)
		}
	}
}

// StartPath is the weights file that growth goes on from. d's own need not exist.
func StartPath(d *desc.Description) string {
	if d.Train.Start != "" {
		return d.Resolve(d.Train.Start)
	}
	return session.WeightsPath(d)
}

// begin trains the network as it is.
func (t *trainer) begin(ctx context.Context) (trial, error) {
	weights, err := weightfile.Read(StartPath(t.base), t.base)
	if err != nil && (t.base.Train.Start != "" || !errors.Is(err, fs.ErrNotExist)) {
		return trial{}, err
	}
	d, err := t.describe(0)
	if err != nil {
		return trial{}, err
	}
	net := &network{d: d, weights: weights}
	if err := t.enlarge(ctx, net); err != nil {
		return trial{}, err
	}
	return t.settle(ctx, net)
}

func (t *trainer) step(ctx context.Context, net *network) (trial, error) {
	net, err := t.recruit(ctx, net)
	if err != nil {
		return trial{}, err
	}
	return t.settle(ctx, net)
}

// fitted reports whether the training rows need no more units.
func (t *trainer) fitted(now trial) bool {
	switch {
	case t.base.Train.Goal != nil:
		return now.goalReached
	case len(t.data.Held) > 0:
		return false
	case now.Score.Labels != nil:
		return now.Score.Accuracy() == 1
	}
	return !(now.Score.R2() < fittedR2) // a constant has no R²
}
