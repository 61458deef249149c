package golden

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var directive = regexp.MustCompile(`(?m)^//go:generate go tool nngen (gen .*)$`)

// TestCommittedPackagesAreCurrent runs each "go:generate go tool nngen gen" of the repository with --check.
func TestCommittedPackagesAreCurrent(t *testing.T) {
	found, nngen := 0, filepath.Join(t.TempDir(), "nngen.exe")
	runGo(t, "..", []string{ownFlags()}, "build", "-ldflags=-s -w", "-o", nngen, "./cmd/nngen")
	must(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" || entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil && path != ".." { // "go generate ./..." does not enter it
			return fs.SkipDir
		}
		if filepath.Ext(path) != ".go" {
			return nil
		}
		source, err := os.ReadFile(path)
		for _, match := range directive.FindAllSubmatch(source, -1) {
			found++
			t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
				check := exec.CommandContext(t.Context(), nngen, append(strings.Fields(string(match[1])), "--check")...)
				check.Dir = filepath.Dir(path)
				run(t, check)
			})
		}
		return err
	}))
	if found == 0 {
		t.Error("no go:generate line was found")
	}
	if t.Failed() {
		t.Log(`run "go generate ./..." in the repository's root`)
	}
}
