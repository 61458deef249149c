package generate

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const network = `
[[input]]
name = "x"
size = 2
[node.y]
from = "x"
units = 1
`

const withWeights = `weights = "w.safetensors"` + network

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a new current folder with net.toml, its weights, and the given files.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	put(t, "net.toml", network)
	d, err := desc.Load("net.toml")
	must(t, err)
	// The bias is stored as the bytes CR LF, which must not be taken for a line's end.
	must(t, weightfile.Write("w.safetensors", d, map[string][]float64{"y.weight": {1, 2}, "y.bias": {0x0a0d * 0x1p-149}}))
	for path, text := range files {
		put(t, path, text)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	must(t, atomicfile.Write(path, []byte(text)))
}

func prepare(t *testing.T, r Request) *Package {
	t.Helper()
	pkg, err := Prepare(r)
	must(t, err)
	return pkg
}

func write(t *testing.T, r Request) (changed bool) {
	t.Helper()
	changed, err := prepare(t, r).Write()
	must(t, err)
	return changed
}

func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestPackageName(t *testing.T) {
	for _, test := range []struct {
		want    string
		request Request
		files   map[string]string
	}{
		{"net", Request{}, nil},
		{"mynet", Request{Dir: "deep/my-net/"}, nil},
		{"net2layer", Request{Dir: "2layer"}, nil},
		{"nettype", Request{Dir: "type"}, nil},
		{"netmain", Request{Dir: "main"}, nil},
		{"policy", Request{}, map[string]string{"net.toml": `package = "policy"` + network}},
		{"flag", Request{Package: "flag"}, map[string]string{"net.toml": `package = "policy"` + network}},
		{"main", Request{Dir: "."}, map[string]string{"main.go": "package main\nfunc main() { unfinished("}},
		{"mine", Request{}, map[string]string{
			"net/a.go":      "//go:build ignore\n\npackage main\nfunc New() {}",
			"net/a_test.go": "package mine_test\nfunc New() {}",
			"net/b.go":      "package mine\nfunc (w *Weights) Norm() {}\nfunc init() {}\nvar _ = 1",
			"net/_old.go":   "package old",
		}},
	} {
		enter(t, test.files)
		test.request.Path = "net.toml"
		if got := prepare(t, test.request).Name; got != test.want {
			t.Errorf("%+v beside %q: got package %s, want %s", test.request, test.files, got, test.want)
		}
	}
}

func TestDefaultFolderCanBeImported(t *testing.T) {
	for path, want := range map[string]string{
		"a b/my-net.v2.toml": "a b/my-net.v2",
		"Café data (1).toml": "Cafedata1",
		"模型.toml":            "net",
	} {
		enter(t, map[string]string{path: network})
		if got := filepath.ToSlash(prepare(t, Request{Path: path}).Dir); got != want {
			t.Errorf("%s goes to %s, want %s", path, got, want)
		}
	}
}

func TestFolderKeepsItsPackageName(t *testing.T) {
	enter(t, nil)
	write(t, Request{Path: "net.toml", Package: "chosen"})
	must(t, prepare(t, Request{Path: "net.toml"}).Check())
}

func TestRefusalsLeaveEverythingAsItWas(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"net/a.go:2: New is also declared":               {"net/a.go": "package net\nfunc New() {}"},
		"net/a_test.go:2: Input is also declared":        {"net/a_test.go": "package net\ntype Input int"},
		"net/a_plan9.go:2: Tensors is also declared":     {"net/a_plan9.go": "package net\nvar a, Tensors int"},
		"net/a.go:2: Weights.Trainable is also declared": {"net/a.go": "package net\nfunc (Weights) Trainable() {}"},
		"net/a.go:2: Tensor.Name is also declared":       {"net/a.go": "package net\nfunc (t *Tensor) Name() {}"},
		"net/a.go:2: rand would hide":                    {"net/a.go": "package net\nconst rand = 4"},
		"net/a.go:2: len would hide":                     {"net/a.go": "package net\nfunc len() {}"},
		"net/a.go:2: the import New is also declared":    {"net/a.go": "package net\nimport New \"os\""},
		"net/nn_model.go: nngen did not write this":      {"net/nn_model.go": "package net"},
		"net/a.go:1: this folder holds package a, not b": {"net/a.go": "package a", "net.toml": `package = "b"` + network},
		"net: a file is in the place":                    {"net": ""},
		"net.toml:1: the weights file gone does not":     {"net.toml": `weights = "gone"` + network},
		"w.safetensors: the file is cut short":           {"net.toml": withWeights, "w.safetensors": "\x50"},
		"net.toml:8: ":                                   {"net.toml": network + `activation = "tahn"`},
	} {
		enter(t, files)
		before := snapshot(t)
		_, err := Prepare(Request{Path: "net.toml"})
		expectError(t, err, want)
		if !maps.Equal(before, snapshot(t)) {
			t.Errorf("%s: files changed", want)
		}
	}
}

func TestPrecisionFlagRefusesWhatWouldOverflow(t *testing.T) {
	enter(t, map[string]string{"net.toml": `precision = "float64"` + network + "[loss]\nkind = 'huber'\ndelta = 1e300"})
	_, err := Prepare(Request{Path: "net.toml", Precision: desc.Float32})
	expectError(t, err, "net.toml:10: 1e+300 is too large for a float32")
}

func TestGenerateFlagReplacesTheDescriptionsList(t *testing.T) {
	enter(t, map[string]string{"trained.toml": withWeights})
	team := []string{"forward", "team"}
	api := string(prepare(t, Request{Path: "trained.toml", Generate: team}).Files["nn_model.go"])
	if !strings.Contains(api, "func NewTeam(") || !strings.Contains(api, "--generate forward,team") || strings.Contains(api, "Gradient(") {
		t.Errorf("the API is\n%s", api)
	}
	_, err := Prepare(Request{Path: "net.toml", Generate: team})
	expectError(t, err, "a team predicts with trained weights")
	_, err = Prepare(Request{Path: "net.toml", Generate: []string{"taem"}})
	expectError(t, err, `--generate cannot be "taem"`)
}

func TestBadFlagsAreReportedTogether(t *testing.T) {
	enter(t, nil)
	_, err := Prepare(Request{Path: "net.toml", Package: "my-net", Precision: "float46", Mode: "revers"})
	for _, want := range []string{"try mynet", "float64", "reverse"} {
		expectError(t, err, want)
	}
}

func TestAnotherModelsFolderIsRefused(t *testing.T) {
	enter(t, map[string]string{"other.toml": network})
	write(t, Request{Path: "net.toml"})
	_, err := Prepare(Request{Path: "other.toml", Dir: "net"})
	expectError(t, err, "net: this folder holds the network of net.toml")
}

func TestOnlyOwnFilesAreReplacedAndRemoved(t *testing.T) {
	mine := map[string]string{"net/nn_notes.txt": "mine", "net/nn_extra.go": "package net", "net/doc.go": "package net"}
	enter(t, mine)
	r := Request{Path: "net.toml"}
	write(t, r)
	plain := snapshot(t)

	put(t, "net.toml", withWeights)
	expectError(t, prepare(t, r).Check(), "net/nn_trained.f32: missing")
	write(t, r)
	if write(t, r) {
		t.Error("a current package was written again")
	}

	put(t, "net.toml", network)
	expectError(t, prepare(t, r).Check(), "net/nn_trained.f32: no longer generated")
	write(t, r)
	if got := snapshot(t); !maps.Equal(got, plain) {
		t.Errorf("the folder holds %q, want %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(plain)))
	}
	for path, text := range mine {
		if plain[path] != text {
			t.Errorf("%s became %q", path, plain[path])
		}
	}
}

func TestCheck(t *testing.T) {
	r := Request{Path: "net.toml"}
	for _, test := range []struct{ name, path, from, to, want string }{
		{"edited source", "net/nn_model.go", "NumInputs", "Inputs", "net/nn_model.go: stale"},
		{"edited description", "net.toml", "units = 1", "units = 1\nactivation = \"relu\"", "net/nn_model.go: stale"},
		{"trained again", "w.safetensors", "\x80\x3f", "\x80\x40", "net/nn_trained.f32: stale"},
	} {
		enter(t, map[string]string{"net.toml": withWeights})
		write(t, r)
		must(t, prepare(t, r).Check())
		put(t, test.path, strings.Replace(snapshot(t)[test.path], test.from, test.to, 1))
		expectError(t, prepare(t, r).Check(), test.want)
	}
}

func TestADataFileThatDiffersIsReplaced(t *testing.T) {
	enter(t, map[string]string{"net.toml": withWeights})
	r := Request{Path: "net.toml"}
	write(t, r)
	const path = "net/nn_trained.f32"
	want := snapshot(t)[path]
	ofFirstRelease := origin.DataMagic + want[64:]
	for _, other := range []string{want[:len(want)-1], want + "\x00", want[:len(want)-1] + "\x01", ofFirstRelease} {
		put(t, path, other)
		expectError(t, prepare(t, r).Check(), path+": stale")
		if !write(t, r) || snapshot(t)[path] != want {
			t.Errorf("%q was not replaced", other)
		}
	}
}

func TestCheckoutWithCRLFIsCurrent(t *testing.T) {
	enter(t, map[string]string{"net.toml": withWeights})
	r := Request{Path: "net.toml"}
	write(t, r)
	for path, text := range snapshot(t) {
		if !strings.Contains(text, "\x00") { // as git tells text from binary
			put(t, path, strings.ReplaceAll(text, "\n", "\r\n"))
		}
	}
	must(t, prepare(t, r).Check())
}

func TestBytesDependOnNeitherPlaceNorRun(t *testing.T) {
	text := "generate = [\"forward\", \"gradient\", \"jacobian_x\", \"jacobian_w\", \"jvp\", \"vjp\", \"codec\"]" + network
	for i := range 4 {
		text += fmt.Sprintf("[node.b%d]\nfrom = [\"y\", \"x\"]\nunits = %d\nactivation = \"tanh\"\n", i, 2+i)
	}
	text += "[node.z]\nfrom = [\"b3\", \"b1\", \"b0\", \"b2\"]\nunits = 2\n"
	enter(t, map[string]string{"net.toml": text, "elsewhere/net.toml": text})
	elsewhere, err := filepath.Abs("elsewhere/net.toml")
	must(t, err)
	first := prepare(t, Request{Path: "net.toml"}).Files
	for range 20 {
		if !maps.EqualFunc(first, prepare(t, Request{Path: elsewhere}).Files, bytes.Equal) {
			t.Fatal("two runs differ")
		}
	}
}

func TestSourceDoesNotGrowWithTheWeights(t *testing.T) {
	sourceSize := func(width int) (size int) {
		d, err := desc.Parse("net.toml", fmt.Appendf(nil, `[[input]]
			name = "x"
			size = 784
			[node]
			a = { from = "x", units = %d, activation = "relu" }
			b = { from = "a", units = %[1]d, activation = "relu" }
			y = { from = "b", units = 10 }`, width))
		must(t, err)
		trained := map[string][]float64{}
		for _, tensor := range d.Tensors() {
			trained[tensor.Name()] = slices.Repeat([]float64{0.1}, tensor.Len())
		}
		files, err := Files(d, trained, "net")
		must(t, err)
		for _, text := range files {
			if !origin.IsData(text) {
				size += len(text)
			}
		}
		return size
	}
	// Matrices that leave the caches are read in parts, by a few more kernels. That step is taken once.
	small, large, larger := sourceSize(512), sourceSize(2048), sourceSize(6144)
	if larger > small*2 || larger > large*5/4 {
		t.Errorf("0.7, 6 and 43 million weights take %d, %d and %d bytes of source", small, large, larger)
	}
}

func TestTheDefaultFolderCanBeImported(t *testing.T) {
	for description, want := range map[string]string{
		"café 2.toml": "cafe2", "日本.toml": "net", "aux.toml": "netaux", "COM1.v2.toml": "netCOM1.v2",
		"auxiliary.toml": "auxiliary", "copy~1.toml": "netcopy1", "vendor.toml": "netvendor",
	} {
		if got := defaultFolder(description); got != want {
			t.Errorf("%s: got %s, want %s", description, got, want)
		}
	}
}

func TestGensThatOverlapLeaveOnePackage(t *testing.T) {
	enter(t, map[string]string{"net.toml": withWeights, "other.toml": network})
	single, double := Request{Path: "net.toml"}, Request{Path: "net.toml", Precision: desc.Float64}
	first, second, other := prepare(t, single), prepare(t, double), prepare(t, Request{Path: "other.toml", Dir: "net"})
	for _, pkg := range []*Package{first, second} {
		_, err := pkg.Write()
		must(t, err)
	}
	_, err := other.Write()
	expectError(t, err, "holds the network of net.toml")
	must(t, prepare(t, double).Check())
}
