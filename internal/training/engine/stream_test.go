package engine

import (
	"errors"
	"math"
	"slices"
	"testing"
)

// tally gives w[0] times the sum of its inputs so far, as a chance with a binary cross-entropy.
type tally [1]float64

type step = [1]float64

func (w *tally) Trainable() []float64 { return w[:] }

func (w *tally) Process(ys []step, sum *float64, xs []step) {
	for i, x := range xs {
		*sum += x[0]
		ys[i][0] = w[0] * *sum
	}
}

func (w *tally) GradientWindow(g *tally, sum *float64, xs, targets *[2]step) (loss float64) {
	var ys [2]step
	w.Process(ys[:], sum, xs[:])
	g[0] = 0
	for i := range ys {
		y, target := ys[i][0], targets[i][0]
		loss -= target*math.Log(y) + (1-target)*math.Log(1-y)
		g[0] += (y - target) / (1 - y) / w[0]
	}
	return loss
}

func TestAStreamCarriesItsStateAndScoresOnlyKnownTargets(t *testing.T) {
	s, unknown := BindStream(new(tally)), math.NaN()
	defer s.Close()
	err := errors.Join(
		s.AddRows([]float64{1, 1, 1, 1, 1, 1}, []float64{unknown, unknown, unknown, unknown, unknown, 1}),
		s.SetWeights([]float64{0.125}),
		s.Begin(Setup{Free: []int{0}, Train: []int{0, 1, 2, 3}, Held: []int{4, 5}, Rule: DeltaRule, Batch: 2, ErrorShare: 1, Floor: BinaryEntropy}),
	)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := must(s.Loss(Held)), -math.Log(6.0/8); math.Abs(got-want) > 1e-12 {
		t.Errorf("the held rows' loss is %v, want %v", got, want)
	}
	if got := must(s.Descend(1)); math.Abs(got.Loss) > 1e-12 || s.model[0] != 0.125 {
		t.Errorf("rows without targets gave %+v, and the weight %v", got, s.model[0])
	}
	if got := must(s.Predict([]int{5, 1})); !slices.Equal(got, []float64{0.75, 0.25}) {
		t.Errorf("Predict gives %v", got)
	}
	first, second := must(s.Forward([]float64{2})), must(s.Forward([]float64{2}))
	if again := must(must(s, s.Rewind()).Forward([]float64{2})); first[0] != 0.25 || second[0] != 0.5 || again[0] != 0.25 {
		t.Errorf("Forward gives %v, %v and, rewound, %v", first, second, again)
	}
}

func TestEachRunOfAStreamStartsFromZero(t *testing.T) {
	s := BindStream(new(tally))
	defer s.Close()
	err := errors.Join(
		s.AddRows([]float64{1, 1}, []float64{1, 1}), s.Rewind(),
		s.AddRows([]float64{3}, []float64{1}), s.Rewind(),
		s.AddRows([]float64{1, 1, 2}, []float64{1, 1, 1}),
		s.SetWeights([]float64{0.125}),
		s.Begin(Setup{Free: []int{0}, Train: []int{0, 1, 2, 3, 4}, Held: []int{5}, Rule: DeltaRule, Batch: 2, ErrorShare: 1, Floor: BinaryEntropy}),
	)
	if err != nil {
		t.Fatal(err)
	}
	if got := must(s.Predict([]int{0, 1, 2, 3, 4, 5, 1})); !slices.Equal(got, []float64{0.125, 0.25, 0.375, 0.125, 0.25, 0.5, 0.25}) {
		t.Errorf("Predict gives %v", got)
	}
	// The second run and the held row are shorter than a window.
	for part, chance := range map[Part]float64{Train: 0.125 * 0.25 * 0.375 * 0.125 * 0.25, Held: 0.5} {
		if got, want := must(s.Loss(part)), -math.Log(chance); math.Abs(got-want) > 1e-12 {
			t.Errorf("the loss of part %d is %v, want %v", part, got, want)
		}
	}
}
