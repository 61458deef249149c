package main

import (
	"testing"

	"github.com/nngen-go/nngen/examples/digits/small"
)

func TestReadsUnseenDigits(t *testing.T) {
	images, err := parse(testTable)
	if err != nil {
		t.Fatal(err)
	}
	if got := accuracy(images); got < 0.96 {
		t.Errorf("the accuracy on %d images is %.3f, want at least 0.96", len(images), got)
	}
}

func TestAFifthOfTheWeightsIsLeft(t *testing.T) {
	const whole = (64+1)*128 + (128+1)*10
	const scaling = 2 * small.NumInputs // a mean and a scale for each pixel
	if left := small.NumWeights - scaling; left > whole/5 {
		t.Errorf("%d of %d weights are left", left, whole)
	}
}
