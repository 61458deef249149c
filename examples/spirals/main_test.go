package main

import "testing"

func TestTellsTheSpiralsApart(t *testing.T) {
	if points := spirals(0); len(points) != 194 || accuracy(points) != 1 {
		t.Errorf("the accuracy on %d training points is %.3f, want 1 on 194", len(points), accuracy(points))
	}
	if got := accuracy(spirals(0.5)); got < 0.9 {
		t.Errorf("the accuracy between the points is %.3f, want at least 0.9", got)
	}
}
