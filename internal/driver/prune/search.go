package prune

import (
	"context"
	"fmt"
	"math"

	"github.com/nngen-go/nngen/internal/training/score"
)

const (
	defaultSparsity = 0.8
	// A score on few rows is noisy, and the next step retrains again: one miss does not end the search.
	missesInARow = 5
)

// trial is a network with its measurements.
type trial struct {
	net *network
	Stage
}

// search cuts and retrains step by step.
type search struct {
	*trainer
	before   trial
	sparsity float64 // 0 if none is aimed at
	want     int     // the most weights that may be left
	// In points of accuracy and of AUC, or percent of RMSE:
	slightDrop, maxDrop float64
	progress            func(Stage)
}

func newSearch(t *trainer, before trial, o Options) *search {
	s := &search{trainer: t, before: before, slightDrop: 1 + standardError(before.Score), progress: o.Progress}
	s.sparsity, s.maxDrop = defaultSparsity, s.slightDrop
	if o.Sparsity != nil || o.MaxDrop != nil {
		s.sparsity, s.maxDrop = 0, math.Inf(1)
	}
	if o.Sparsity != nil {
		s.sparsity = *o.Sparsity
	}
	if o.MaxDrop != nil {
		s.maxDrop = *o.MaxDrop
	}
	if s.sparsity > 0 {
		s.want = before.Weights - int(math.Ceil(s.sparsity*float64(before.Weights)))
	}
	return s
}

// standardError is how far chance moves a score, in the units of a drop. On a hundred rows that is
// more than a point, so retraining alone may seem to cost one.
func standardError(s *score.Score) float64 {
	rows := float64(s.Rows)
	if s.Labels == nil {
		return 100 / math.Sqrt(2*rows)
	}
	right := float64(s.Correct()+1) / (rows + 2) // a perfect score is not a certain one
	return 100 * math.Sqrt(right*(1-right)/rows)
}

// rankingError is about the standard error of the AUC, in points. The rarest label sets it.
func rankingError(s *score.Score) float64 {
	rarest := s.Rows
	for label := range s.Labels {
		if rows := s.Support(label); rows > 0 {
			rarest = min(rarest, rows)
		}
	}
	return 100 * math.Sqrt(s.AUC()*(1-s.AUC())/float64(3*rarest))
}

// run returns the smallest network within the allowed drop, even with an error.
func (s *search) run(ctx context.Context) (trial, error) {
	best := s.before
	if err := s.choosePenalty(ctx, best.net); err != nil {
		return best, err
	}
	for now, misses := best, 0; now.Weights > s.want && misses < missesInARow; {
		next, err := s.step(ctx, now.net.clone())
		if err != nil || next.net == nil {
			return best, err
		}
		s.progress(next.Stage)
		now, misses = next, misses+1
		if s.drop(now) <= s.maxDrop {
			best, misses = now, 0
		}
	}
	return best, nil
}

// step returns the first cut that costs little, or else the cheapest. It returns none if nothing is left to cut.
func (s *search) step(ctx context.Context, net *network) (best trial, err error) {
	if err := s.penalize(ctx, net, s.penalty); err != nil {
		return trial{}, err
	}
	for _, cut := range net.cuts(s.want) {
		if err := s.retrain(ctx, cut); err != nil {
			return trial{}, err
		}
		tried, err := s.measure(cut)
		if err != nil || s.drop(tried) <= min(s.slightDrop, s.maxDrop) {
			return tried, err
		}
		if best.net == nil || s.drop(tried) < s.drop(best) {
			best = tried
		}
	}
	return best, nil
}

// drop is how much worse the score has become. Accuracy alone would miss the loss of a rare label,
// which a network may never answer and yet rank well.
func (s *search) drop(t trial) float64 {
	before, after := s.before.Score, t.Score
	if before.Labels != nil {
		drop := 100 * (before.Accuracy() - after.Accuracy())
		if ranking := 100*(before.AUC()-after.AUC()) - rankingError(before); ranking > drop { // not if either is NaN
			return ranking
		}
		return drop
	}
	return 100 * (after.RMSE() - before.RMSE()) / max(before.RMSE(), math.SmallestNonzeroFloat64)
}

// obstacle says why the search got no further than its best.
func (s *search) obstacle(best trial) string {
	if len(best.net.cuts(0)) == 0 {
		return "nothing more can be cut"
	}
	return fmt.Sprintf("every further cut costs more than --max-drop %.3g allows, on %d rows; raise it, or state --sparsity alone",
		s.maxDrop, best.Score.Rows)
}
