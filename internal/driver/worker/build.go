package worker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/nngen-go/nngen/internal/driver/oom"
)

// Module is the path of the module that Build compiles: its folder "model" is imported as Module + "/model".
const Module = "nngenworker"

const goMod = "module " + Module + "\n\ngo 1.22\n"

// buildEnv overrides whatever would make the go command build for another machine, see the user's
// modules or reach the network. None is empty, since an empty one would yield to "go env -w".
var buildEnv = []string{
	"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0",
	"GOFLAGS=-buildvcs=false", "GO111MODULE=on", "GOWORK=off", "GOPROXY=off", "GOTOOLCHAIN=local",
}

// Build compiles a program that needs only the standard library, and returns its place in the cache.
// files are by slash-separated path, with package main at the top and no go.mod.
func Build(ctx context.Context, files map[string][]byte) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", fmt.Errorf("nngen needs a cache folder for the networks that it compiles: %w", err)
	}
	key := keyOf(files)
	if program, ok := lookUp(cache, key); ok {
		return program, nil
	}
	trim(cache, time.Now().Add(-unusedLife))
	dir, err := os.MkdirTemp(cache, "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	built, err := compile(ctx, dir, files)
	if err != nil {
		return "", err
	}
	return keep(cache, key, built)
}

func writeModule(dir string, files map[string][]byte) error {
	files = maps.Clone(files)
	files["go.mod"] = []byte(goMod)
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// keptFlags are those of the user's GOFLAGS that change no code. The standard library is in Go's cache as compiled with them.
func keptFlags() []string {
	return slices.DeleteFunc(strings.Fields(os.Getenv("GOFLAGS")), func(flag string) bool {
		return flag != "-trimpath" && flag != "-gcflags=all=-dwarf=false"
	})
}

func compile(ctx context.Context, dir string, files map[string][]byte) (string, error) {
	if err := writeModule(dir, files); err != nil {
		return "", err
	}
	program := filepath.Join(dir, "program.exe")
	flags := []string{"-gcflags=./...=-dwarf=false", "-ldflags=-s -w -buildid=" + filepath.Base(dir), "-o", program, "."}
	build := newProcess(ctx, "go", slices.Concat([]string{"build"}, keptFlags(), flags)...)
	build.Dir = dir
	build.Env = append(append(build.Environ(), buildEnv...), "GOTMPDIR="+dir) // so that an interrupt leaves nothing
	build.WaitDelay = time.Second / 4                                         // for the compilers that outlive a killed go command
	switch err := build.explain(build.Run()); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New(`nngen compiles the network to run it, but there is no "go" command on the PATH; ` +
			"install Go 1.22 or later from https://go.dev/dl")
	case errors.Is(err, oom.Err):
		return "", fmt.Errorf("compiling the network: %w", err)
	case err != nil:
		return "", fmt.Errorf("compiling the network, which needs Go 1.22 or later: %w", err)
	}
	return program, nil
}
