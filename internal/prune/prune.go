// Package prune makes a trained network smaller. It trains with a penalty on the weights, cuts the
// weakest units or links and retrains, again and again, and then writes what is left as a new description.
package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"

	"github.com/nngen-go/nngen/internal/atomicfile"
	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/diag"
	"github.com/nngen-go/nngen/internal/score"
	"github.com/nngen-go/nngen/internal/session"
	"github.com/nngen-go/nngen/internal/weightfile"
)

// The limits that hold when the user states neither.
const (
	DefaultSparsity = 0.8
	DefaultMaxDrop  = 1.0
)

// Options says how far to prune. Pruning ends at whichever limit it meets first.
type Options struct {
	// Sparsity is the share of the learning weights to remove; 1 is as many as can be.
	Sparsity float64
	// MaxDrop is how much worse the score may get: in points of accuracy, or percent of RMSE. It may be +Inf.
	MaxDrop float64
	// Progress is called with the network before pruning, and after each step.
	Progress func(Stage)
}

// Stage is the network at some point of pruning.
type Stage struct {
	Weights int          // those that learn
	Units   int          // in all nodes
	Score   *score.Score // on the held-out rows, or on the training rows if none is held out
}

// Result is a pruned network.
type Result struct {
	Description   *desc.Description
	Before, After Stage
	Notes         []string // what the user should know besides

	original *network
	weights  session.Weights
	data     *session.Data
}

// Sparsity is the share of the learning weights that are gone.
func (r *Result) Sparsity() float64 { return 1 - float64(r.After.Weights)/float64(r.Before.Weights) }

// Run prunes the trained network of d on data, and describes the rest for a file at path.
func Run(ctx context.Context, d *desc.Description, data *session.Data, path string, o Options) (*Result, error) {
	weights, err := weightfile.Read(session.WeightsPath(d), d)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(d.Path, d.Line("weights"), "the weights file %s does not exist; run \"nngen train\" first", session.WeightsPath(d))
	} else if err != nil {
		return nil, err
	}
	original := newNetwork(d, weights)
	if len(original.cuts(0)) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to prune: only a dense node that is not frozen can lose links, or the units that it reads", d.Path)
	}
	s, err := session.Start(ctx, d, data, weights)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	t := &trainer{s}
	before, err := t.measure(original)
	if err != nil {
		return nil, err
	}
	o.Progress(before.Stage)

	best, err := search(ctx, t, before, o)
	switch improved := best.net != original; {
	case err != nil && (ctx.Err() == nil || !improved):
		return nil, fmt.Errorf("%s: %w", d.Path, cmp.Or(context.Cause(ctx), err))
	case !improved:
		return nil, fmt.Errorf("%s: every cut costs more than --max-drop %g allows; raise it, or state --sparsity alone", d.Path, o.MaxDrop)
	}
	reason := fmt.Sprintf("going on costs more than --max-drop %g allows; raise it, or state --sparsity alone", o.MaxDrop)
	if len(best.net.cuts(0)) == 0 {
		reason = "nothing more can be cut"
	}
	r := &Result{Before: before.Stage, After: best.Stage, original: original, data: data}
	switch {
	case err != nil:
		r.Notes = append(r.Notes, "interrupted; this is the last step that was within the limits")
	case r.Sparsity() < o.Sparsity && o.Sparsity < 1:
		r.Notes = append(r.Notes, fmt.Sprintf("stopped short of %.4g%% of the weights, as %s", 100*o.Sparsity, reason))
	}
	if len(data.Held) == 0 {
		r.Notes = append(r.Notes, "the scores are those of the training rows, as validation holds none out")
	}
	r.Description, r.weights, err = best.net.shrink(path)
	return r, err
}

// Write saves the description and its weights: both, or neither.
func (r *Result) Write() error {
	d := *r.Description
	d.Labels, d.Columns = r.data.Schema.Labels, r.data.Schema.Columns // as train remembers them
	return atomicfile.WriteAll(weightfile.File(WeightsPath(d.Path), &d, r.weights), atomicfile.Bytes(d.Path, d.Source))
}

// trial is a network with its measurements.
type trial struct {
	net *network
	Stage
}

// search cuts and retrains step by step, and returns the smallest network within the allowed drop,
// even with an error.
func search(ctx context.Context, t *trainer, before trial, o Options) (best trial, err error) {
	// A score on few rows is noisy, and retraining goes on in the next step: one miss is not the end.
	const missesInARow = 3
	want := int(float64(before.Weights) * (1 - o.Sparsity))
	best = before
	for now, misses := before, 0; now.Weights > want && misses < missesInARow; {
		next, err := step(ctx, t, now.net, want, func(s *score.Score) float64 { return drop(before.Score, s) }, min(o.MaxDrop, DefaultMaxDrop))
		if err != nil || next.net == nil {
			return best, err
		}
		o.Progress(next.Stage)
		now, misses = next, misses+1
		if drop(before.Score, now.Score) <= o.MaxDrop {
			best, misses = now, 0
		}
	}
	return best, nil
}

// step returns the first cut whose cost is harmless, or else the cheapest. It returns none if nothing is left to cut.
func step(ctx context.Context, t *trainer, from *network, want int, cost func(*score.Score) float64, harmless float64) (best trial, err error) {
	net := from.clone()
	if err := t.penalize(ctx, net); err != nil {
		return trial{}, err
	}
	for _, cut := range net.cuts(want) {
		if err := t.retrain(ctx, cut); err != nil {
			return trial{}, err
		}
		tried, err := t.measure(cut)
		if err != nil || cost(tried.Score) <= harmless {
			return tried, err
		}
		if best.net == nil || cost(tried.Score) < cost(best.Score) {
			best = tried
		}
	}
	return best, nil
}

// drop is how much worse a score has become: in points of accuracy, or in percent of RMSE.
func drop(before, after *score.Score) float64 {
	if before.Labels != nil {
		return 100 * float64(before.Correct()-after.Correct()) / float64(before.Rows)
	}
	return 100 * (after.RMSE() - before.RMSE()) / max(before.RMSE(), math.SmallestNonzeroFloat64)
}
