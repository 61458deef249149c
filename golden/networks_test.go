package golden

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

var all = flag.Bool("all", false, "also build for WebAssembly and with purego, vet for arm64, and try every network in both precisions")

func TestNetworks(t *testing.T) {
	m := newModule(t)
	must(t, os.CopyFS(m.dir, os.DirFS("testdata/module")))
	for i, a := range readArchives(t, "networks") {
		t.Run("generate/"+a.name, func(t *testing.T) { m.add(t, a, i) })
	}

	type job struct {
		name, needs string
		env         []string
		command     string
	}
	jobs := []job{
		{name: "vet", command: "vet ./..."},
		{name: "native", command: "test ./values ./api"},
		{name: "portable", env: []string{"GODEBUG=cpu.avx2=off"}, command: "test ./values ./api"},
		{name: "race", needs: "gcc", env: []string{"CGO_ENABLED=1"}, command: "test -tags=purego -race -run=Share ./api"},
		{name: "386", env: []string{"GOOS=linux", "GOARCH=386"}, command: "build ./sharing ./table ./version1"},
		{name: "arm64", env: []string{"GOOS=linux", "GOARCH=arm64"}, command: "build ./sharing ./table ./version1"},
	}
	if *all || runtime.GOARCH != "amd64" { // on amd64, GODEBUG reaches the same code, with nothing to compile
		jobs = append(jobs, job{name: "purego", command: "test -tags=purego,half ./values ./api"})
	}
	if *all { // each goes through the standard library again, for files much like those above
		jobs = append(jobs,
			job{"wasm", "", []string{"GOOS=js", "GOARCH=wasm"}, "build ./sharing ./table ./version1"},
			job{"vet-arm64", "", []string{"GOOS=linux", "GOARCH=arm64"}, "vet ./sharing ./table ./version1"})
	}
	if runtime.GOOS == "linux" {
		jobs = append(jobs,
			job{"haswell", "qemu-x86_64", []string{"GOARCH=amd64", "QEMU_CPU=Haswell"}, "test -exec=qemu-x86_64 ./values"},
			job{"neon", "qemu-aarch64", []string{"GOARCH=arm64"}, "test -tags=half -exec=qemu-aarch64 ./values"})
	}
	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			if testing.Short() && j.name != "native" {
				t.Skip("only the native back end is tested with -short")
			}
			if _, err := exec.LookPath(cmp.Or(j.needs, "go")); err != nil {
				t.Skip(err)
			}
			runGo(t, m.dir, j.env, strings.Fields(j.command)...)
		})
	}
}

// A module holds the generated packages, and the tests that run them.
type module struct{ dir string }

func newModule(t *testing.T) module {
	m := module{dir: t.TempDir()}
	m.write(t, "go.mod", []byte("module golden\n\ngo 1.22\n"))
	return m
}

// registration adds a package to those that the package values runs through.
const registration = `%spackage values

import p "golden/%s"

func init() { packages = append(packages, generated{%[2]q, p.New, p.Tensors, %s}) }
`

func (m module) write(t *testing.T, path string, data []byte) {
	t.Helper()
	must(t, atomicfile.Write(filepath.Join(m.dir, path), data))
}

// add generates the packages of a, the i-th archive.
func (m module) add(t *testing.T, a archive, i int) {
	path := filepath.Join(m.dir, "descriptions", a.name, "net.toml")
	must(t, atomicfile.Write(path, a.file("net.toml")))
	d, err := desc.Load(path)
	must(t, err)
	weights := parseWeights(t, a.file("values"))
	if stored, err := os.ReadFile(filepath.Join(filepath.Dir(a.path), d.Weights)); err == nil {
		must(t, atomicfile.Write(d.Resolve(d.Weights), stored))
	} else if d.Weights != "" {
		exact := *d
		exact.Precision = desc.Float64
		must(t, weightfile.Write(d.Resolve(d.Weights), &exact, weights))
	}

	if tests := a.file("api_test.go"); tests != nil {
		m.write(t, "api/"+a.name+"_test.go", tests)
		files := m.generate(t, generate.Request{Path: path, Package: a.name})
		for _, f := range a.Files {
			if name, ok := strings.CutPrefix(f.Name, "net/"); ok {
				a.expect(t, f.Name, files[name])
			}
		}
	}
	if a.file("values") == nil {
		return
	}
	// Two packages cover both precisions and both modes. Neighbouring archives pair them differently.
	modes := []desc.Mode{desc.Forward, desc.Reverse}
	for k, precision := range []desc.Precision{desc.Float32, desc.Float64} {
		mode, isSecond := modes[(i+k)%2], k == i/2%2
		if isSecond && !*all && (strings.HasPrefix(a.name, "dense_") || strings.HasPrefix(a.name, "model_")) {
			continue // these are many, and test no edge of a precision
		}
		name := fmt.Sprintf("%s_%s_%s", a.name, precision, mode)
		m.generate(t, generate.Request{Path: path, Package: name, Precision: precision, Mode: mode})
		d.Precision, d.Train = precision, desc.Train{} // the codec records nothing of training
		must(t, weightfile.Write(filepath.Join(m.dir, name, "weights.safetensors"), d, weights))
		m.write(t, name+"/values", a.file("values"))
		constraint, trained := "", "nil, nil"
		if isSecond {
			constraint = "//go:build !half\n\n" // which spares the runs that must compile everything anew
		}
		if d.Weights != "" {
			trained = "p.Trained, p.Predict"
		}
		m.write(t, "values/"+name+"_test.go", fmt.Appendf(nil, registration, constraint, name, trained))
	}
}

func (m module) generate(t *testing.T, r generate.Request) map[string][]byte {
	t.Helper()
	r.Dir = filepath.Join(m.dir, r.Package)
	pkg, err := generate.Prepare(r)
	must(t, err)
	_, err = pkg.Write()
	must(t, err)
	for name, text := range pkg.Files {
		if filepath.Ext(name) == ".go" {
			if formatted, err := format.Source(text); err != nil || !bytes.Equal(formatted, text) {
				t.Errorf("%s/%s is not as gofmt would leave it (error: %v)", r.Package, name, err)
			}
		}
	}
	return pkg.Files
}

func parseWeights(t *testing.T, values []byte) map[string][]float64 {
	t.Helper()
	weights := map[string][]float64{}
	for line := range strings.Lines(string(values)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "weights" {
			for _, word := range words[2:] {
				v, err := strconv.ParseFloat(word, 64)
				must(t, err)
				weights[words[1]] = append(weights[words[1]], v)
			}
		}
	}
	return weights
}
