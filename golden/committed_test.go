package golden

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var directive = regexp.MustCompile(`(?m)^//go:generate (go .*nngen gen .*)$`)

// TestCommittedPackagesAreCurrent runs each "go:generate ... nngen gen" of the repository with --check.
func TestCommittedPackagesAreCurrent(t *testing.T) {
	found := 0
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
				run(t, filepath.Dir(path), nil, append(strings.Fields(string(match[1])), "--check")...)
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
