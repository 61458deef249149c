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
	m := newModule(t)
	root, err := filepath.Abs("..")
	m.must(err)
	for _, name := range []string{"ir/example_test.go", "schedule/example_test.go", "emit/example_test.go"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		m.must(err)
		m.write(name, data)
	}
	// In a workspace and with this test's own flags, what was compiled for it serves again.
	env := []string{"GOFLAGS=" + os.Getenv("GOFLAGS"), "GOWORK=", "GOPROXY=off"}
	m.write("go.mod", []byte("module user\n\ngo 1.26\n"))
	m.run(env, "work", "init", ".", root)
	output := m.run(env, "test", "-vet=off", "-v", "./...")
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
