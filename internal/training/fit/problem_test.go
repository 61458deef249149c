package fit

import (
	"slices"
	"strings"
	"testing"
)

func TestFree(t *testing.T) {
	tensors := []Tensor{
		{Shape: []int{2, 2}, Strides: []int{1, 4}, Sparse: true}, // padded to 4 units
		{Shape: []int{2}, Strides: []int{1}, Offset: 8},
		{Shape: []int{1}, Strides: []int{1}, Offset: 10, Frozen: true},
	}
	w := []float64{1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1}
	if got, want := Free(tensors, w), []int{0, 4, 5, 8, 9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSplit(t *testing.T) {
	classes := slices.Concat(slices.Repeat([]int{2, 0, 0}, 40), []int{1})
	for seed := range uint64(20) {
		train, held := Split(len(classes), 0.25, seed, classes)
		var count [3]int
		for _, row := range held {
			count[classes[row]]++
		}
		if count != [3]int{20, 0, 10} {
			t.Errorf("seed %d holds out %v of each class", seed, count)
		}
		if all := slices.Sorted(slices.Values(slices.Concat(train, held))); len(all) != 121 || len(slices.Compact(all)) != 121 {
			t.Errorf("seed %d loses or repeats rows", seed)
		}
	}
	if train, _ := Split(1, 0.99, 1, nil); len(train) != 1 {
		t.Error("the only row is held out")
	}
}

func TestTooManyWeightsForLM(t *testing.T) {
	e, p := points[decay](t, []float64{2, 3, 1}, []float64{1, 1, 0}, 0, 1, 0)
	_, err := newLevenbergMarquardt(&run{Problem: p, engine: e, params: make([]float64, maxParams+1)})
	if err == nil || !strings.Contains(err.Error(), "limit is 5000") {
		t.Error(err)
	}
}
