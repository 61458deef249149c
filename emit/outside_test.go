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
	env := []string{"GOFLAGS=" + os.Getenv("GOFLAGS"), "GOWORK="}
	m.write("go.mod", []byte("module user\n\ngo 1.26\n"))
	m.run(env, "work", "init", ".", root)
	output := m.run(env, "test", "-vet=off", "-v", "./...")
	if ran := bytes.Count([]byte(output), []byte("--- PASS: Example")); ran != 3 {
		t.Errorf("%d examples ran:\n%s", ran, output)
	}
}

// An offset fits 32 bits, but the product of the sides that leads to it may not.
func TestLargeProductsOfSizesTake64Bits(t *testing.T) {
	for most, want := range map[int]bool{256: false, 1024: true} {
		plan, err := schedule.Parse("net.toml", fmt.Appendf(nil, `generate = ["forward"]
			sizes = { h = { max = %d, multiple = 32 }, w = { max = %[1]d, multiple = 32 } }
			input = [{ name = "x", shape = [1, "h", "w"] }]
			node.a = { kind = "conv", from = "x", channels = 88, kernel = 3, padding = 1 }
			node.b = { kind = "conv", from = "a", channels = 88, kernel = 3, padding = 1 }
			node.y = { kind = "conv", from = "b", channels = 1, kernel = 3, padding = 1 }`, most), nil)
		if err != nil {
			t.Fatal(err)
		}
		files, err := emit.Package(plan, emit.Options{Package: "sides"})
		if got := bytes.Contains(files["nn_sizes.go"], []byte("int64(sizes.H)*int64(sizes.W)")); err != nil || got != want {
			t.Errorf("with sides of up to %d, 64 bits are taken: %t (%v)", most, got, err)
		}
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
