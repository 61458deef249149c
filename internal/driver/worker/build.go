package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// Module is the path of the module that Build compiles: its folder "model" is imported as Module + "/model".
const Module = "nngenworker"

const (
	goMod = "module " + Module + "\n\ngo 1.22\n"
	// unusedLife is how long the cache keeps a program that is not run.
	unusedLife = 14 * 24 * time.Hour
)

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
	program := filepath.Join(cache, programName(files))
	now := time.Now()
	if _, err := os.Stat(program); err == nil {
		_ = os.Chtimes(program, now, now) // at worst it is built again some day
		return program, nil
	}
	trim(cache, now.Add(-unusedLife))
	dir, err := os.MkdirTemp(cache, "build-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	built, err := compile(ctx, dir, files)
	if err != nil {
		return "", err
	}
	if err := os.Rename(built, program); err != nil {
		if _, absent := os.Stat(program); absent != nil { // Windows refuses if another nngen was faster, and runs it
			return "", err
		}
	}
	return program, nil
}

// cacheDir is in the user's cache or else in Go's, which is what a container without a home sets.
func cacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err == nil {
		dir := filepath.Join(base, "nngen")
		if err = os.MkdirAll(dir, 0o700); err == nil {
			return dir, nil
		}
	}
	if base := os.Getenv("GOCACHE"); filepath.IsAbs(base) {
		dir := filepath.Join(base, "nngen")
		return dir, os.MkdirAll(dir, 0o700)
	}
	return "", err
}

func programName(files map[string][]byte) string {
	hash := sha256.New()
	fmt.Fprintln(hash, goMod, buildEnv)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(files[name]), files[name])
	}
	name := fmt.Sprintf("network-%x", hash.Sum(nil)[:16])
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return name
}

// trim removes what was last used before the given time. A failure only leaves the cache larger.
func trim(cache string, before time.Time) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}

func compile(ctx context.Context, dir string, files map[string][]byte) (string, error) {
	files = maps.Clone(files)
	files["go.mod"] = []byte(goMod)
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return "", err
		}
	}
	program := filepath.Join(dir, "program.exe")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", program, ".")
	build.Dir = dir
	build.Env = append(append(build.Environ(), buildEnv...), "GOTMPDIR="+dir) // so that an interrupt leaves nothing
	build.WaitDelay = time.Second / 4                                         // for the compilers that outlive a killed go command
	output, err := build.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New(`nngen compiles the network to run it, but there is no "go" command on the PATH; ` +
			"install Go 1.22 or later from https://go.dev/dl")
	case err != nil:
		return "", fmt.Errorf("compiling the network, which needs Go 1.22 or later: %w\n%s", err, output)
	}
	return program, nil
}
