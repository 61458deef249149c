package image

import (
	"math"
	"runtime"
	"testing"
)

func TestATeamGivesTheBitsOfOneThread(t *testing.T) {
	runtime.GOMAXPROCS(3)
	var x Input
	for i := range x {
		x[i] = float32(i*7%11) / 11
	}
	var general, shared Output
	alone := Predict(&x)
	Trained().Forward(&general, &x)
	for i := range alone {
		if !(math.Abs(float64(alone[i]-general[i])) < 1e-4) {
			t.Fatalf("output %d is %v, and %v from Forward", i, alone[i], general[i])
		}
	}
	for _, threads := range []int{1, 2, 0} {
		team := NewTeam(threads)
		for range 2 { // the second time, it is closed
			clear(shared[:])
			team.PredictInto(&shared, &x)
			team.Close()
			if shared != alone {
				t.Errorf("a team of %d gives other bits", threads)
			}
		}
	}
}
