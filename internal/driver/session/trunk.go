package session

import (
	"context"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const (
	// A trunk takes a build of its own, which fewer multiplications than this for a row would not repay.
	leastTrunkWork = 2048
	// What it gives for all rows may take so many bytes, or as many as the rows themselves.
	mostFeatureBytes = 2 << 30
)

// trunk is the frozen start of a network. It runs once for each row, and the session's engine has only the head behind it.
type trunk struct {
	*worker.Worker
	d, head *desc.Description
}

// startTrunk gives d itself as the head if it has no trunk that is worth running apart.
func startTrunk(ctx context.Context, d *desc.Description, rows int) (t *trunk, head *desc.Description, err error) {
	frozen, head := d.SplitFrozen()
	if frozen == nil || work(frozen) < leastTrunkWork ||
		head.NumInputs() > max(d.NumInputs(), mostFeatureBytes/d.Precision.Bytes()/max(rows, 1)) {
		return nil, d, nil
	}
	w, err := worker.StartPredictor(ctx, frozen)
	if err != nil {
		return nil, nil, err
	}
	return &trunk{w, frozen, head}, head, nil
}

// work is about the multiplications by weights for a row: a layer uses all of its own at each of its places.
func work(d *desc.Description) (count int) {
	for _, n := range d.Nodes {
		places := 1
		if n.Units > 0 {
			places = n.Size / n.Units
		}
		for _, t := range slices.Concat(n.Tensors, n.Shared) {
			count += t.Len() * places
		}
	}
	return count
}

// load gives the trunk its part of the weights, and returns that.
func (t *trunk) load(weights Weights) (Weights, error) {
	if t == nil {
		return nil, nil
	}
	own := Weights{}
	for _, tensor := range t.d.Tensors() {
		own[tensor.Name()] = weights[tensor.Name()]
	}
	return own, t.SetWeights(t.Pack(own))
}

// hasTrunkOf reports whether the rows in the engine are what some weights would make of them too.
func (s *Session) hasTrunkOf(weights Weights) bool {
	for name, values := range s.apart {
		if !slices.EqualFunc(values, weights[name], func(a, b float64) bool { return float32(a) == float32(b) }) {
			return false
		}
	}
	return true
}

// features turns the inputs of some rows into those of the head. Without a trunk those are the same.
func (t *trunk) features(xs []float64) ([]float64, error) {
	if t == nil {
		return xs, nil
	}
	starts, own := inputStarts(t.d), t.head.Inputs[:len(t.head.Inputs)-len(t.d.Outputs)]
	inputs, outputs := t.d.NumInputs(), t.d.NumOutputs()
	ys, err := t.Forward(xs)
	if err != nil {
		return nil, err
	}
	joined := make([]float64, 0, len(xs)/inputs*t.head.NumInputs())
	for x := range slices.Chunk(xs, inputs) {
		for _, n := range own {
			joined = append(joined, x[starts[n]:][:n.Size]...)
		}
		joined, ys = append(joined, ys[:outputs]...), ys[outputs:]
	}
	return joined, nil
}
