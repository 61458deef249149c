//go:build !race

package oom

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
)

var hoard []byte

func TestWatch(t *testing.T) {
	const fate = "NNGEN_TEST_FATE"
	if how := os.Getenv(fate); how != "" {
		Watch()
		fmt.Fprintln(os.Stderr, "a note")
		const limit = 1 << 29
		if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}); err != nil || how == "panic" {
			panic(fmt.Sprint("a bug ", err))
		}
		debug.SetGCPercent(-1)
		for range 3 { // Linux lets the mapping pass that first goes over the limit
			hoard = make([]byte, 2*limit)
		}
		return
	}
	ending := func(how string) string {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWatch$")
		cmd.Env = append(cmd.Environ(), fate+"="+how)
		output, err := cmd.CombinedOutput()
		if err == nil {
			t.Errorf("%s: it succeeded", how)
		}
		return string(output)
	}
	if got, want := ending("greed"), fmt.Sprintln("a note\nnngen:", Err); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := ending("panic"); !strings.Contains(got, "panic: a bug") || !strings.Contains(got, "goroutine ") {
		t.Errorf("a panic is reported as %q", got)
	}
}
