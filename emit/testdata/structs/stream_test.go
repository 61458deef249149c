package stream

import (
	"testing"

	"user/check"
)

var (
	xs   = []Input{{X: []float32{1, 2, 3}}, {X: []float32{4}}, {X: []float32{5, 6}}}
	want = [][]float32{{1, 3, 6}, {10}, {15, 21}}
)

func TestAStateLastsOverStepsOfAnyLength(t *testing.T) {
	var stepped, processed State
	var y Output
	ys := make([]Output, len(xs))
	check.OK(t, trained.Process(ys, &processed, xs))
	for i := range xs {
		check.OK(t, Step(&y, &stepped, &xs[i]))
		check.Near(t, y.Y, want[i])
		check.Near(t, ys[i].Y, want[i])
	}
	check.NoAllocation(t, map[string]func() error{
		"Step":    func() error { return Step(&y, &stepped, &xs[0]) },
		"Process": func() error { return trained.Process(ys, &processed, xs) },
	})
}

func TestABadStepLeavesTheState(t *testing.T) {
	var s State
	ys, long := make([]Output, 2), Input{X: make([]float32, 9)}
	const want = "x has 9 values, so samples is 9"
	check.Refused(t, want, func() error { return Step(&ys[0], &s, &long) }, ys, &s)
	check.Refused(t, "row 1: "+want, func() error { return trained.Process(ys, &s, []Input{xs[0], long}) }, ys, &s)
}
