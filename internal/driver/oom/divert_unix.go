//go:build unix

package oom

import (
	"os"

	"golang.org/x/sys/unix"
)

// diverted stands for descriptor 2. It is kept from the collector, which would close it.
var diverted *os.File //nolint:unused // holding it is its use

// divertRuntime points descriptor 2, where the runtime prints, at a file.
func divertRuntime(to *os.File) {
	defer to.Close()
	stderr, err := unix.Dup(unix.Stderr)
	if err == nil && unix.Dup2(int(to.Fd()), unix.Stderr) == nil {
		unix.CloseOnExec(stderr)
		diverted, os.Stderr = os.Stderr, os.NewFile(uintptr(stderr), os.Stderr.Name())
	}
}
