package engine

import (
	"slices"
	"testing"
)

func TestShuffledRestartsRunsAndKeepsTheRows(t *testing.T) {
	p := PredictStream[float32](func(_ *one, ys []one, sum *float32, xs [][2]float32) {
		for i, x := range xs {
			*sum += x[0] + x[1]
			ys[i][0] = *sum
		}
	})
	if err := p.AddRows([]float64{1, 10, 2, 20, 3, 30}, make([]float64, 3)); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		got := must(p.Shuffled(Shuffle{Start: 1, End: 2, Donors: []int{2, 0, 1}, Restarts: []int{2}}))
		if want := []float64{31, 31 + 12, 23}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
