package main

import (
	"testing"

	"github.com/nngen-go/nngen/examples/kalman/pendulum"
)

func TestFilterTracksThePendulum(t *testing.T) {
	trained, untrained := track(pendulum.Trained()), track(pendulum.New(1))
	if !(trained[0] < readingNoise/3 && trained[1] < 0.1) {
		t.Errorf("the errors of angle and speed are %.3f, want under a third of the readings' noise and 0.1", trained)
	}
	if !(trained[0] < untrained[0]/5) {
		t.Errorf("training takes the angle's error only from %.3f to %.3f", untrained[0], trained[0])
	}
}

func TestFilterStepAllocatesNothing(t *testing.T) {
	f := newFilter(pendulum.New(1))
	if n := testing.AllocsPerRun(10, func() { f.predict(1); f.correct(1) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
