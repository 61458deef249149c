// Package gotool runs the go command for tests, on modules of generated packages.
package gotool

import (
	"context"
	"os/exec"
	"slices"
)

// Flags are the GOFLAGS of those builds, and .ci/run has the same. Most of the tests' time is compiling, and
// with any other flags the standard library would be compiled once more. Tests that want vet run it themselves.
const Flags = "-trimpath -gcflags=all=-dwarf=false -buildvcs=false -vet=off"

// Command is the go command in dir, with some more variables in its environment.
func Command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(cmd.Environ(), []string{"GOFLAGS=" + Flags, "GOWORK=off"}, env)
	return cmd
}
