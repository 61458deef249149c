package main

import "testing"

func TestHeldOutAccuracy(t *testing.T) {
	training, held, err := readFlowers()
	if err != nil {
		t.Fatal(err)
	}
	if len(training.xs) != 100 || len(held.xs) != 50 {
		t.Fatalf("%d rows to train on and %d held out, want 100 and 50", len(training.xs), len(held.xs))
	}
	for seed := range uint64(5) {
		if got := accuracy(learn(training, seed), held); got < 0.93 {
			t.Errorf("seed %d: accuracy %.2f, want at least 0.93", seed, got)
		}
	}
}
