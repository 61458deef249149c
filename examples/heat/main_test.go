package main

import (
	"testing"

	"github.com/nngen-go/nngen/examples/heat/rod"
)

func TestTheNetworkFindsTheExactSolution(t *testing.T) {
	w, err := solve()
	if err != nil {
		t.Fatal(err)
	}
	if before, after := largestError(rod.New(1)), largestError(w); !(before > 0.1 && after < 1e-3) {
		t.Errorf("the largest error goes from %.1e to %.1e, want from over 0.1 to under 0.001", before, after)
	}
}
