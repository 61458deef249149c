package worker

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/nngen-go/nngen/internal/driver/oom"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

func TestAWorkerWithoutMemorySaysSo(t *testing.T) {
	d, err := desc.Parse("net.toml", []byte("input = [{ name = 'x', size = 1 }]\nnode.y = { from = 'x', units = 1 }"))
	if err != nil {
		t.Fatal(err)
	}
	const limit = 1 << 29
	for name, starve := range map[string]func(pid int) error{
		"at a limit": func(pid int) error {
			return unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: limit, Max: limit}, nil)
		},
		"killed": func(pid int) error { return unix.Kill(pid, unix.SIGKILL) },
	} {
		w, err := Start(t.Context(), d)
		if err == nil {
			err = starve(w.program.process.Process.Pid)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := w.Reserve(limit / 2); !errors.Is(err, oom.Err) {
			t.Errorf("%s: got %v", name, err)
		}
		w.Close()
	}
}
