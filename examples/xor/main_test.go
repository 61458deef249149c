package main

import (
	"math"
	"testing"

	"github.com/nngen-go/nngen/examples/xor/xor"
	"github.com/nngen-go/nngen/runtime/train"
)

func TestLearnsExclusiveOr(t *testing.T) {
	for seed := range uint64(5) {
		w, result, err := learn(seed)
		if err != nil || result.Stop != train.GoalReached {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
		for i, x := range patterns {
			var y xor.Output
			if w.Forward(&y, &x); math.Abs(float64(y[0]-answers[i][0])) > 0.1 {
				t.Errorf("seed %d: %v gives %v, want %v", seed, x, y, answers[i])
			}
		}
	}
}
