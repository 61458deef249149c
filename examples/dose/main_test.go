package main

import "testing"

func TestPredictsRepeatedDoses(t *testing.T) {
	if worst := treat(func(_, _, _ float64) {}); !(worst < 0.5) {
		t.Errorf("it is off by %.2f mg/l", worst)
	}
}
