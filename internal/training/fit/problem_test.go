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

func TestTooManyWeightsForLM(t *testing.T) {
	e, p := points[decay](t, []float64{2, 3, 1}, []float64{1, 1, 0}, 0, 1, 0)
	_, err := newLevenbergMarquardt(&run{Problem: p, engine: e, params: make([]float64, maxParams+1)})
	if err == nil || !strings.Contains(err.Error(), "limit is 5000") {
		t.Error(err)
	}
}
