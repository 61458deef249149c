package main

import "testing"

func TestBothNetworksKeepTheEdgeSharp(t *testing.T) {
	wavelets, bumps, err := learn(1)
	if err != nil {
		t.Fatal(err)
	}
	for name, n := range map[string]network{"wavelet": wavelets, "rbf": bumps} {
		if got := rmsError(n); !(got < 0.02) {
			t.Errorf("%s: the error is %.4f, want under 0.02", name, got)
		}
		if rise := at(n, edgeAt+0.03) - at(n, edgeAt-0.03); !(rise > 0.9) {
			t.Errorf("%s: it rises by %.2f across the edge, want over 0.9", name, rise)
		}
	}
}
