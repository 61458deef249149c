package main

import (
	"math"
	"testing"
)

func TestTheEnergyIsLearntAndConserved(t *testing.T) {
	w, err := learn()
	if err != nil {
		t.Fatal(err)
	}
	for angle := -2.0; angle <= 2; angle += 0.5 {
		for momentum := -1.5; momentum <= 1.5; momentum += 0.5 {
			s := state{angle, momentum}
			if got, want := learntEnergy(w, s), trueEnergy(s); !(math.Abs(got-want) < 0.03) {
				t.Errorf("the energy at %v is %.3f, want %.3f", s, got, want)
			}
		}
	}
	if got := drift(w, state{1.5, 0}); !(got < 0.03) {
		t.Errorf("the true energy strays by %.1f%%, want under 3%%", 100*got)
	}
}
