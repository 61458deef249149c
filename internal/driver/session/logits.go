package session

import (
	"context"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/fit"
	"github.com/nngen-go/nngen/internal/training/table"
)

// chooseLoss finds the labels of a classifier that has none yet, and gives one that ends in logits a cross-entropy.
// Weights that a command has trained go on by the loss that they had.
func (data *Data) chooseLoss(ctx context.Context, d *desc.Description) (err error) {
	s, o := &data.Schema, data.origin
	settled := o.whole && o.trained.ByCommand()
	if o.whole {
		o.trained.FollowLoss(d)
	}
	open := !settled && d.MayGiveLogits() && fit.Optimizer(d.Train.Optimizer) != fit.LM && len(d.Train.Sigma) == 0
	if len(s.Labels) == 0 && len(s.Targets) == 1 {
		if open && s.NumOutputs == 1 {
			s.Labels = twoLabels(ctx, data.Path, *s, o.whole)
		} else {
			s.Labels, err = findLabels(ctx, d, data.Path, *s)
		}
	}
	if open && len(s.Labels) > 0 {
		d.TakeAsLogits()
	}
	return err
}

// twoLabels gives the labels of a target that holds two words or, for imported weights, just 0 and 1.
// Any other is for a number to fit, and reading its rows tells what is wrong with it.
func twoLabels(ctx context.Context, path string, s table.Schema, imported bool) []string {
	if labels, err := s.LabelsIn(ctx, path, false); err == nil && len(labels) == 2 {
		return labels
	}
	if !imported {
		return nil
	}
	if labels, err := s.LabelsIn(ctx, path, true); err == nil && slices.Equal(labels, numberedLabels(1)) {
		return labels
	}
	return nil
}
