// Package prune makes a trained network smaller. It trains with a penalty on the weights, cuts the
// weakest units or links and retrains, again and again, and then writes what is left as a new description.
package prune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/score"
)

// Options says how far to prune. Pruning ends at whichever limit it meets first.
// With neither, it goes to 80% unless that costs more than a slight drop.
type Options struct {
	// Sparsity is the share of the learning weights to remove.
	Sparsity *float64
	// MaxDrop is how much worse the score may get: in points of accuracy and of AUC, or in percent of RMSE.
	MaxDrop *float64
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
	Weights       session.Weights
	Before, After Stage
	Notes         []string // what the user should know besides

	original *network
	data     *session.Data
}

// Sparsity is the share of the learning weights that are gone.
func (r *Result) Sparsity() float64 { return 1 - float64(r.After.Weights)/float64(r.Before.Weights) }

// Run prunes the trained network of d on data, and describes the rest for a file at path.
func Run(ctx context.Context, d *desc.Description, data *session.Data, path string, o Options) (*Result, error) {
	if d.HasQuantizedTensors() {
		return nil, fmt.Errorf("%s: its quantised weights cannot learn; prune the network in floats, and quantise it after that", d.Path)
	}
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
	t := &trainer{Session: s}
	before, err := t.measure(original)
	if err != nil {
		return nil, err
	}
	o.Progress(before.Stage)

	search := newSearch(t, before, o)
	best, err := search.run(ctx)
	switch improved := best.net != original; {
	case err != nil && (ctx.Err() == nil || !improved):
		return nil, fmt.Errorf("%s: %w", d.Path, cmp.Or(context.Cause(ctx), err))
	case !improved:
		return nil, fmt.Errorf("%s: %s", d.Path, search.obstacle(best))
	}
	r := &Result{Before: before.Stage, After: best.Stage, original: original, data: data}
	if err != nil {
		r.Notes = append(r.Notes, "interrupted; this is the last step that was within the limits")
	} else if search.sparsity > 0 && best.Weights > search.want {
		r.Notes = append(r.Notes, fmt.Sprintf("stopped short of %.4g%% of the weights: %s", 100*search.sparsity, search.obstacle(best)))
	}
	if len(data.Held) == 0 {
		r.Notes = append(r.Notes, "the scores are those of the training rows, as validation holds none out")
	}
	r.Description, r.Weights, err = best.net.shrink(path)
	return r, err
}
