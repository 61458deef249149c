package desc_test

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path/filepath"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/gotool"
)

// standardLibrary remembers what it has imported, which keeps fuzzing fast.
var standardLibrary = gotool.Importer()

// requireCompiles type-checks a generated package as Go 1.22, for each set of files that a build may select.
func requireCompiles(t *testing.T, files map[string][]byte) {
	t.Helper()
	positions, parsed := token.NewFileSet(), map[string]*ast.File{}
	for name, text := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		parsed[name] = file
	}
	for _, arch := range []string{"amd64", "arm64", "386"} {
		target := build.Context{GOOS: "linux", GOARCH: arch, Compiler: "gc"}
		target.OpenFile = func(name string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files[name])), nil }
		var selected []*ast.File
		for name, file := range parsed {
			if match, _ := target.MatchFile("", name); match {
				selected = append(selected, file)
			}
		}
		config := types.Config{GoVersion: "go1.22", Importer: standardLibrary, Sizes: types.SizesFor("gc", arch)}
		pkg, err := config.Check("model", positions, selected, nil)
		if err != nil {
			t.Fatalf("for %s: %v", arch, err)
		}
		if pkg.Scope().Lookup("Weights") == nil {
			t.Fatalf("for %s, the package is empty", arch)
		}
	}
}
