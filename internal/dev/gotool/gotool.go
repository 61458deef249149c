// Package gotool runs the go command for tests, on modules of generated packages.
package gotool

import (
	"context"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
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

// Importer reads the standard library for a type checker. Go's default importer cannot find it under -trimpath.
func Importer() types.Importer {
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		name, err := Command(context.Background(), "", nil, "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(name)))
	})
}
