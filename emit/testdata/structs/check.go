// Package check has what the tests of all the networks need.
package check

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// OK fails on an error.
func OK(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused expects an error with some text from call, and that it changes none of the destinations.
func Refused(t *testing.T, want string, call func() error, destinations ...any) {
	t.Helper()
	before := fmt.Sprint(destinations...)
	if err := call(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
	if fmt.Sprint(destinations...) != before {
		t.Errorf("something was written before the error %q", want)
	}
}

// Near compares numbers.
func Near(t *testing.T, got, want []float32) {
	t.Helper()
	near := len(got) == len(want)
	for i := 0; near && i < len(got); i++ {
		near = math.Abs(float64(got[i]-want[i])) <= 1e-5*(1+math.Abs(float64(want[i])))
	}
	if !near {
		t.Errorf("got %v, want %v", got, want)
	}
}

// NoAllocation holds each call to that, once it is warm.
func NoAllocation(t *testing.T, calls map[string]func() error) {
	t.Helper()
	for name, call := range calls {
		OK(t, call())
		if n := testing.AllocsPerRun(5, func() { _ = call() }); n != 0 {
			t.Errorf("%s allocates %v times", name, n)
		}
	}
}
