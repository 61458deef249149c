package golden

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/nngen-go/nngen/internal/dev/gotool"
)

var update = flag.Bool("update", false, "rewrite the expected errors and sources")

type archive struct {
	*txtar.Archive
	name, path string
}

func readArchives(t *testing.T, folder string) (archives []archive) {
	t.Helper()
	dir, err := filepath.Abs(filepath.Join("testdata", folder))
	must(t, err)
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".txtar"); ok {
			a := archive{name: name, path: filepath.Join(dir, entry.Name())}
			a.Archive, err = txtar.ParseFile(a.path)
			must(t, err)
			archives = append(archives, a)
		}
	}
	return archives
}

func (a archive) index(name string) int {
	return slices.IndexFunc(a.Files, func(f txtar.File) bool { return f.Name == name })
}

// file is the contents of a file, or nil if there is none.
func (a archive) file(name string) []byte {
	if i := a.index(name); i >= 0 {
		return a.Files[i].Data
	}
	return nil
}

// expect holds a file of the archive to got or, with -update, sets it so.
func (a archive) expect(t *testing.T, name string, got []byte) {
	t.Helper()
	if *update {
		a.Files[a.index(name)].Data = got
		must(t, os.WriteFile(a.path, txtar.Format(a.Archive), 0o666))
	} else if diff := cmp.Diff(string(a.file(name)), string(got)); diff != "" {
		t.Errorf("%s of %s (-want +got); if that is intended, run with -update:\n%s", name, a.name, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runGo runs the go command in dir with some more environment, and returns its output.
func runGo(t *testing.T, dir string, env []string, args ...string) string {
	t.Helper()
	return run(t, gotool.Command(t.Context(), dir, env, args...))
}

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// ownFlags are those that this test was built with, so that nngen need not be compiled again.
func ownFlags(more ...string) string {
	return "GOFLAGS=" + strings.Join(append([]string{os.Getenv("GOFLAGS")}, more...), " ")
}
