package emit_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/dev/gotool"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// module is a user's, named user, with generated packages in it.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T) module {
	m := module{t, t.TempDir()}
	m.write("go.mod", []byte("module user\n\ngo 1.22\n"))
	return m
}

func (m module) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m module) write(name string, data []byte) {
	path := filepath.Join(m.dir, name)
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, data, 0o644))
}

func (m module) parse(source string) *desc.Description {
	m.t.Helper()
	d, err := desc.Parse("net.toml", []byte(source))
	m.must(err)
	return d
}

// generate writes the package pkg, and returns its files.
func (m module) generate(pkg string, d *desc.Description, trained map[string][]float64) map[string][]byte {
	m.t.Helper()
	plan, err := schedule.Build(d, trained)
	m.must(err)
	files, err := emit.Package(plan, emit.Options{Package: pkg})
	m.must(err)
	for name, data := range files {
		m.write(filepath.Join(pkg, name), data)
	}
	return files
}

// generateTrained gives the network random weights.
func (m module) generateTrained(pkg, source string) map[string][]byte {
	m.t.Helper()
	d := m.parse(source)
	return m.generate(pkg, d, randnet.Weights(d, 1))
}

// try runs the go command, with some more variables in its environment.
func (m module) try(env []string, args ...string) (output string, err error) {
	text, err := gotool.Command(m.t.Context(), m.dir, env, args...).CombinedOutput()
	return string(text), err
}

func (m module) run(env []string, args ...string) string {
	m.t.Helper()
	output, err := m.try(env, args...)
	if err != nil {
		m.t.Fatalf("%v go %v: %v\n%s", env, args, err, output)
	}
	return output
}
