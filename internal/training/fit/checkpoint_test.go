package fit

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
)

// A run saves after other work than that after which the next process loads.
func TestAFingerprintIsTheSameInAnotherProcess(t *testing.T) {
	const isOther = "NNGEN_TEST_OTHER_PROCESS"
	r := &run{Problem: Problem{Weights: []float64{1, 2}, Free: []int{1}, Train: []int{0}}, Options: Options{Progress: func(Progress) {}}}
	if os.Getenv(isOther) != "" {
		if err := gob.NewEncoder(io.Discard).Encode(Progress{Epoch: 1}); err != nil {
			t.Fatal(err)
		}
		fmt.Printf("%x\n", r.fingerprint())
		return
	}
	other := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	other.Env = append(os.Environ(), isOther+"=1")
	if got, err := other.Output(); err != nil || !bytes.Contains(got, fmt.Appendf(nil, "%x\n", r.fingerprint())) {
		t.Errorf("the other process has %s, %v; want %x", got, err, r.fingerprint())
	}
}
