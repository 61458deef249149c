package emit_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/schedule"
)

func TestTheExamplesRunOutsideTheModule(t *testing.T) {
	const nngen = "github.com/nngen-go/nngen"
	m := newModule(t)
	root, err := filepath.Abs("..")
	m.must(err)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(root, name))
		m.must(err)
		return data
	}
	goMod := bytes.Replace(read("go.mod"), []byte("module "+nngen), []byte("module user"), 1)
	m.write("go.mod", fmt.Appendf(goMod, "\nrequire %s v0.0.0\nreplace %[1]s => %q\n", nngen, root))
	for _, name := range []string{"go.sum", "ir/example_test.go", "schedule/example_test.go", "emit/example_test.go"} {
		m.write(name, read(name))
	}
	// Without -trimpath, what was built for this test serves again.
	output := m.run([]string{"GOFLAGS=", "GOPROXY=off"}, "test", "-vet=off", "-v", "./...")
	if ran := bytes.Count([]byte(output), []byte("--- PASS: Example")); ran != 3 {
		t.Errorf("%d examples ran:\n%s", ran, output)
	}
}

func TestAPackageNeedsAName(t *testing.T) {
	plan, err := schedule.Parse("net.toml", []byte(oneMatrix), nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = emit.Package(plan, emit.Options{})
	expectText(t, fmt.Sprint(err), `"" cannot name a Go package`)
}
