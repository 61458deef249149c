package main

import (
	"io"
	"math"
	"testing"
	"time"

	"github.com/nngen-go/nngen/examples/listen/detector"
)

func TestAgreesWithPyTorch(t *testing.T) {
	var state detector.State
	var frame detector.Input
	for step, want := range []float64{0.9868029, 0.0074273, 0.0037334, 0.0032945} { // as train.py prints them
		for i := range frame {
			n := float64(step*len(frame) + i)
			frame[i] = float32(0.03 * math.Sin(n*n/400))
		}
		if got := detector.Step(&state, &frame)[0]; math.Abs(float64(got)-want) > 1e-5 {
			t.Errorf("frame %d: got %v, want %v", step, got, want)
		}
	}
}

func TestHearsTheVoiceAndNotTheGust(t *testing.T) {
	// The stream ends within the second voice, and within a frame.
	var seconds []float64
	err := listen(io.LimitReader(scene(), 9*rate+1), func(from, to time.Duration) {
		seconds = append(seconds, from.Seconds(), to.Seconds())
	})
	want := []float64{1, 2, 4, 4.5}
	if err != nil || len(seconds) != len(want) {
		t.Fatalf("got %v and the error %v, want %v", seconds, err, want)
	}
	for i := range want {
		if math.Abs(seconds[i]-want[i]) > 0.05 {
			t.Errorf("got %v, want %v", seconds, want)
		}
	}
}
