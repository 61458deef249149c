package main

import "testing"

func TestFollowsANewShower(t *testing.T) {
	if miss := follow(2000, func(int, float64, float64, float64) {}); !(miss < 0.4) {
		t.Errorf("it misses by %.2f °C", miss)
	}
}
