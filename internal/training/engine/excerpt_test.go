package engine

import (
	"math"
	"slices"
	"testing"
)

// Both networks give a table's entry for their last input, under the loss ½ (y − target)².
type (
	longTable  [100]float64
	shortTable [4]float64
	id         = [1]float64
	idAndSlot  = [2]float64
)

func (w *longTable) Trainable() []float64                          { return w[:] }
func (w *longTable) Loss(_, _ *id) float64                         { panic("no step needs it") }
func (w *longTable) GradientBatch(_ *longTable, _, _ []id) float64 { panic("no step needs it") }
func (w *shortTable) Trainable() []float64                         { return w[:] }
func (w *shortTable) Loss(_ *idAndSlot, _ *id) float64             { panic("no step needs it") }

func (w *shortTable) GradientBatch(g *shortTable, xs []idAndSlot, targets []id) (loss float64) {
	*g = shortTable{}
	for i, x := range xs {
		miss := w[int(x[1])] - targets[i][0]
		g[int(x[1])] += miss
		loss += miss * miss / 2
	}
	return loss
}

// lookUp trains a table of zeros.
func lookUp(ids, targets []float64, setup Setup, epochs int, rate float64) *longTable {
	w := new(longTable)
	tensors := func(rows int) []Tensor { return []Tensor{{Name: "t", Shape: []int{rows, 1}, Strides: []int{1, 1}}} }
	whole, excerpt := Bind(w), Bind(new(shortTable))
	defer whole.Close()
	defer excerpt.Close()
	e := Excerpt[float64](whole, excerpt, tensors(100), tensors(4), 4, []Lookup{{"t", []int{0}}})
	setup.Free, setup.Train = tensors(100)[0].Indices(), tensors(len(ids))[0].Indices()
	must(0, e.AddRows(ids, targets))
	must(0, e.Begin(setup))
	for epochs > 0 {
		if must(e.Descend(rate)).EpochEnd {
			epochs--
		}
	}
	return w
}

// The values are those of PyTorch's SparseAdam. Its Adam would move the first row again, to 0.167.
func TestAStepMovesOnlyItsOwnRows(t *testing.T) {
	w := lookUp([]float64{7, 93}, []float64{5, 5}, Setup{Rule: Adam, Batch: 1, ErrorShare: 1}, 1, 0.1)
	got := slices.DeleteFunc(slices.Sorted(slices.Values(w[:])), func(v float64) bool { return v == 0 })
	if len(got) != 2 || math.Abs(got[0]-0.0744137) > 1e-6 || math.Abs(got[1]-0.1) > 1e-6 || w[7] == 0 || w[93] == 0 {
		t.Errorf("got %v", w)
	}
}

// Ridge regression gives a row the sum of its targets over their number plus 2·Penalty/ErrorShare.
func TestARareRowPaysItsWholePenalty(t *testing.T) {
	ids, targets := []float64{3, 50, 50, 99, 99, 99, 99, 99}, []float64{6, 5, 7, 6, 6, 6, 6, 6}
	w := lookUp(ids, targets, Setup{Rule: DeltaRule, Batch: 3, ErrorShare: 0.5, Penalty: 0.5}, 3000, 0.01)
	for id, want := range map[int]float64{3: 6.0 / 3, 50: 12.0 / 4, 99: 30.0 / 7, 4: 0} {
		if math.Abs(w[id]-want) > 0.01 {
			t.Errorf("row %d is %v, want %v", id, w[id], want)
		}
	}
}
