package main

import (
	"math"
	"testing"

	"github.com/nngen-go/nngen/examples/control/horizon"
)

func TestThePendulumIsSwungUpAndHeld(t *testing.T) {
	w, err := learn()
	if err != nil {
		t.Fatal(err)
	}
	plan := horizon.Input{math.Pi}
	if worst := newSolver(w).solve(&plan); !(worst < 1e-6) {
		t.Errorf("the first plan has a defect of %g, want under 1e-6", worst)
	}
	for i, s := range control(w, stage{angle: math.Pi}, 50)[35:] {
		if !(math.Abs(s.angle) < 0.05 && math.Abs(s.speed) < 0.05) {
			t.Errorf("at step %d the pendulum is at %+v, want it upright and still", 35+i, s)
		}
	}
}
