package emit_test

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/dev/gotool"
	"github.com/nngen-go/nngen/internal/dev/interpret"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// suite generates packages into one program, and runs calls to them on every back end.
type suite struct {
	t       *testing.T
	dir     string
	models  []*desc.Description
	files   []map[string][]byte // of each model
	structs structs             // for the calls from now on
	calls   []call
	checks  []func(arrays [][]float64) error

	interpretAll bool // as the flag -interpret
}

// call and outcome mirror the types of the driver.
type call struct {
	Model   int
	Method  string
	Args    [][]float64
	Structs structs
}

type structs struct {
	Sizes   []int
	Lengths map[string][]int
}

type outcome struct {
	BackEnd string
	Arrays  [][]float64
}

func newSuite(t *testing.T) *suite {
	s := &suite{t: t, dir: t.TempDir()}
	s.must(os.CopyFS(s.dir, os.DirFS("testdata/driver")))
	s.write("go.mod", "module driver\n\ngo 1.23\n")
	return s
}

func (s *suite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *suite) write(name, text string) {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(text), 0o644))
}

func (s *suite) parse(name, source string) *desc.Description {
	d, err := desc.Parse(name+".toml", []byte(source))
	s.must(err)
	return d
}

// add generates d. Later calls go to it.
func (s *suite) add(d *desc.Description, trained map[string][]float64) *schedule.Plan {
	plan, err := schedule.Build(d, trained)
	if err != nil {
		s.t.Fatalf("%v\n%.2000s", err, d.Source)
	}
	pkg := fmt.Sprint("model", len(s.models))
	files, err := emit.Package(plan, emit.Options{Package: pkg})
	s.must(err)
	for name, text := range files {
		s.write(filepath.Join(pkg, name), string(text))
	}
	if trained != nil && !d.HasState() { // the driver calls only methods
		rest := map[bool]string{false: "{ PredictInto(y, x) }", true: "error { return PredictInto(y, x) }"}[d.TakesSlices()]
		s.write(pkg+"/predict.go", "package "+pkg+"\nfunc (*Weights) Predict(y *Output, x *Input) "+rest)
	}
	s.models, s.files = append(s.models, d), append(s.files, files)
	return plan
}

func (s *suite) call(method string, args [][]float64, check func(arrays [][]float64) error) {
	s.calls, s.checks = append(s.calls, call{len(s.models) - 1, method, args, s.structs}), append(s.checks, check)
}

// run makes the calls on this machine, and then on those that can be emulated.
func (s *suite) run() {
	imports, models := "", ""
	s.must(os.CopyFS(s.dir, interpret.Sources()))
	for i, files := range s.files {
		s.addPaths(fmt.Sprint("model", i), files)
		imports += fmt.Sprintf("import \"driver/model%d\"\n", i)
		models += fmt.Sprintf("{reflect.TypeFor[*model%d.Weights](), model%[1]d.BackEnds},\n", i)
	}
	s.write("models.go", "package main\nimport \"reflect\"\n"+imports+"var models = []model{\n"+models+"}\n")
	s.t.Run("native", func(t *testing.T) { s.runOn(t, runtime.GOARCH, "") })
	s.t.Run("neon", func(t *testing.T) {
		if _, err := exec.LookPath("qemu-aarch64"); err != nil || testing.Short() || runtime.GOARCH == "arm64" {
			t.Skip("NEON is emulated only with qemu-aarch64, and without -short")
		}
		s.dropPortableKernels()
		s.runOn(t, "arm64", "qemu-aarch64")
	})
}

var portableKernel = regexp.MustCompile(`(?m)^func nnk_.*\{$`)

// dropPortableKernels spares the compiler what NEON does not call, which is most of its work.
func (s *suite) dropPortableKernels() {
	const name = "nn_portable.go"
	for i, files := range s.files {
		if s.models[i].HasBackend(desc.NEON) && files[name] != nil {
			s.write(fmt.Sprintf("model%d/%s", i, name), portableKernel.ReplaceAllString(string(files[name]), "$0 panic(`dropped`)"))
		}
	}
}

func (s *suite) runOn(t *testing.T, arch, emulator string) {
	var input, output, errs bytes.Buffer
	if err := gob.NewEncoder(&input).Encode(s.calls); err != nil {
		t.Fatal(err)
	}
	cmd := gotool.Command(t.Context(), s.dir, []string{"GOARCH=" + arch}, "run", "-exec="+emulator, ".")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = &input, &output, &errs
	crash := cmd.Run()
	results, ran, shown := gob.NewDecoder(&output), map[string]bool{}, map[int]bool{}
	for i, c := range s.calls {
		d := s.models[c.Model]
		var outcomes []outcome
		if err := results.Decode(&outcomes); err != nil {
			t.Fatalf("%s of %s: %v\n%.3000s\n%s", c.Method, d.Path, crash, &errs, d.Source)
		}
		for _, o := range outcomes {
			ran[o.BackEnd] = true
			if err := cmp.Or(s.checks[i](o.Arrays), checkInterpreter(o, outcomes)); err != nil {
				t.Errorf("%s of %s in %s, %s mode, on %s %v: %v", c.Method, d.Path, d.Precision, d.Mode, o.BackEnd, c.Structs.Sizes, err)
				if !shown[c.Model] {
					t.Logf("%.2000s", d.Source)
				}
				shown[c.Model] = true
			}
		}
	}
	t.Log("back ends:", slices.Sorted(maps.Keys(ran)))
}
