package main

import "testing"

func TestTellsNewFiguresApart(t *testing.T) {
	if got := accuracy(1000); got < 0.97 {
		t.Errorf("the accuracy is %.3f, want at least 0.97", got)
	}
}
