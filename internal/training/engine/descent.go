package engine

import (
	"math/rand/v2"
	"slices"
)

// descent is the state of a first-order rule: its place in the epoch, and its running means.
type descent[T Float] struct {
	Setup
	*Optimizer[T]
	source *rand.PCG
	random *rand.Rand
	order  []int // of the examples
	size   int   // the most examples in a step
	place  int
	loss   float64 // of the epoch so far
}

func newDescent[T Float](setup Setup, examples []int, batch int) *descent[T] {
	if setup.Rule == NoRule {
		return nil
	}
	source := rand.NewPCG(setup.Seed, 1)
	return &descent[T]{
		Setup:     setup,
		Optimizer: NewOptimizer[T](setup.Rule, setup.Free, setup.Bounds, setup.Momentum),
		source:    source,
		random:    rand.New(source),
		order:     slices.Clone(examples),
		size:      batch,
	}
}

// nextBatch returns the examples of the next step. The batches of an epoch differ in size by at most one,
// since a small last batch would end each epoch on its noisiest step.
func (d *descent[T]) nextBatch() (batch []int, epochEnd bool) {
	if d.place == 0 {
		d.loss = 0
		d.random.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
	}
	left := len(d.order) - d.place
	batches := (left + d.size - 1) / d.size
	batch = d.order[d.place:][:left/batches]
	d.place = (d.place + len(batch)) % len(d.order)
	return batch, d.place == 0
}

// step updates w from g, the summed gradient of some rows.
func (d *descent[T]) step(w, g []T, rows int, rate float64) {
	d.Step(w, g, d.ErrorShare/float64(rows), 2*d.Penalty/float64(len(d.Train)), rate)
}

// between is the state of a descent between two epochs.
type between[T Float] struct {
	Optimizer *Optimizer[T]
	Source    *rand.PCG
	Order     []int
}

// Memory implements Engine.
func (s *store[W, X, Y, T]) Memory() ([]byte, error) {
	return encode(between[T]{s.descent.Optimizer, s.descent.source, s.descent.order})
}

// Restore implements Engine.
func (s *store[W, X, Y, T]) Restore(memory []byte) error {
	return decode(memory, &between[T]{s.descent.Optimizer, s.descent.source, s.descent.order}) // in place
}
