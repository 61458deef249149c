package main

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var oldest = flag.Bool("oldest", false, "download the oldest Go that the docs name, and try the commands with it")

const oldestGo = "go1.22.0"

// goTool runs the go command on the PATH.
func (d desk) goTool(line string, env ...string) string {
	d.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(d.Context(), "go", strings.Fields(line)...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		d.Fatalf("go %s: %v\n%s", line, err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

func TestTheOldestGo(t *testing.T) {
	if !*oldest {
		t.Skip("it downloads a toolchain; pass -oldest")
	}
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	root, cache := d.goTool("env GOROOT", "GOTOOLCHAIN="+oldestGo), t.TempDir()
	for name, value := range map[string]string{
		"PATH": filepath.Join(root, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH"), "GOROOT": root,
		"GOTOOLCHAIN": "local", "GOCACHE": d.goTool("env GOCACHE"), "CGO_ENABLED": "0",
		"XDG_CACHE_HOME": cache, "HOME": cache, "LocalAppData": cache, // so that no program of a later Go is found
	} {
		t.Setenv(name, value)
	}
	d.holds(d.goTool("version"), oldestGo)

	d.write("t.csv", madeTable("a,b,constant,y", 200, plane))
	d.write("stream.toml", `weights = "stream.safetensors"
		window = 8
		input = [{ name = "x", size = 3, standardize = true }]
		node.memory = { kind = "gru", from = "x", units = 2, stream = true }
		node.y = { from = "memory", units = 1, standardize = true }
		train = { data = "t.csv", target = "y", epochs = 2 }`)
	d.run("init t.csv --target y --hidden 0")
	d.run("train t.toml --optimizer lm")
	d.run("train stream.toml")
	for _, line := range []string{
		"predict NET.toml t.csv", "eval NET.toml t.csv --importance", "gen NET.toml",
		"bench NET.toml --profile 10ms", "explain NET.toml --measure",
		"prune NET.toml -o small-NET.toml --sparsity 0.01", "grow NET.toml -o big-NET.toml --max-units 1",
	} {
		d.run(strings.ReplaceAll(line, "NET", "t"))
		d.run(strings.ReplaceAll(line, "NET", "stream"))
	}

	// The examples' packages have every kind of node, function and assembly.
	d.write("go.mod", "module user\n\ngo 1.22\n")
	generated, err := fs.Glob(os.DirFS(examples), "*/*/nn_model.go")
	for _, model := range generated {
		dir := filepath.Dir(model)
		err = errors.Join(err, os.CopyFS(dir, os.DirFS(filepath.Join(examples, dir))))
	}
	if err != nil || len(generated) == 0 {
		t.Fatalf("copied %d packages: %v", len(generated), err)
	}
	d.goTool("build ./...", "GOARCH=amd64")
	// The Go for arm64 is much the same, and building it would take the standard library for that too.
	neon, _ := filepath.Glob("*/*/*_arm64.s")
	for _, name := range neon {
		d.goTool("tool asm -p model -o neon.o -I "+filepath.Join(root, "pkg", "include")+" "+name, "GOARCH=arm64")
	}
	if len(neon) == 0 {
		t.Error("no example has NEON")
	}
}
