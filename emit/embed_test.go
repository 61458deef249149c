package emit_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/schedule"
)

const (
	fileBytes = 4096
	oneMatrix = `
		generate = ["forward", "codec"]
		backends = []
		input = [{ name = "x", size = 61 }]
		node.y = { from = "x", units = 90 }`

	// embeddedTest compares the embedded weights with those of a file.
	embeddedTest = `package %s
		import ("os"; "testing"; "unsafe")
		func TestEmbedded(t *testing.T) {
			var want Weights
			data, _ := os.ReadFile("want.safetensors")
			if err := want.UnmarshalBinary(data); err != nil || *Trained() != want {
				t.Errorf("the weights differ: %%v", err)
			}
			if uintptr(unsafe.Pointer(trained))-uintptr(unsafe.Pointer(&nnTrainedData1[0])) >= uintptr(len(nnTrainedData1)) {
				t.Error("the weights were copied")
			}
		}`
)

func TestLargeWeightsAreUsedInPlaceFromSmallFiles(t *testing.T) {
	emit.LimitFiles(t, fileBytes)
	m := newModule(t)
	for i, pkg := range []string{"single", "double", "constant"} {
		d := m.parse(oneMatrix)
		d.Precision = precisions[i%2]
		weights := randnet.Weights(d, 1)
		if pkg == "constant" { // its files differ only in their marks
			clear(weights["y.weight"])
		}
		count := 0
		for name, data := range m.generate(pkg, d, weights) {
			if !strings.HasSuffix(name, ".go") {
				count++
				if _, ours := origin.Of(data); !ours || len(data) > fileBytes {
					t.Errorf("%s has %d bytes, and begins with %q", name, len(data), data[:8])
				}
			}
		}
		if count < 5 {
			t.Errorf("%s has %d data files", pkg, count)
		}
		var want bytes.Buffer
		m.must(weightfile.Encode(&want, d, weights))
		m.write(pkg+"/want.safetensors", want.Bytes())
		m.write(pkg+"/embedded_test.go", fmt.Appendf(nil, embeddedTest, pkg))
	}
	m.run(nil, "test", "-gcflags=-d=checkptr=2", "./...")
	if _, err := exec.LookPath("qemu-aarch64"); err == nil && !testing.Short() {
		m.run([]string{"GOARCH=arm64"}, "test", "-exec=qemu-aarch64", "./double")
	}
}

func TestADamagedDataFileStopsTheProgram(t *testing.T) {
	emit.LimitFiles(t, fileBytes)
	m := newModule(t)
	d := m.parse(oneMatrix)
	stale := m.generate("main", d, randnet.Weights(d, 2))
	files := m.generateTrained("main", oneMatrix)
	m.write("main/main.go", []byte("package main\nfunc main() {}"))
	const name = "nn_trained.3.f32"
	for damage, data := range map[string][]byte{
		"cut short":        files[name][:len(files[name])-1],
		"of other weights": stale[name],
		"in another place": files["nn_trained.2.f32"],
	} {
		m.write("main/"+name, data)
		if output, err := m.try(nil, "run", "./main"); err == nil || !strings.Contains(output, "nn_trained.*.f32 is damaged") {
			t.Errorf("a file that is %s gives %v: %s", damage, err, output)
		}
	}
}

func TestWeightsThatGoCannotEmbedAreRefused(t *testing.T) {
	m := newModule(t)
	plan, err := schedule.Build(m.parse(`
		precision = "float64"
		generate = ["forward"]
		backends = []
		input = [{ name = "x", size = 16000 }]
		node.y = { from = "x", units = 16000 }`), nil)
	m.must(err)
	plan.Trained = map[string][]float64{}
	_, err = emit.Package(plan, emit.Options{Package: "huge"})
	if lacks := func(part string) bool { return !strings.Contains(fmt.Sprint(err), part) }; slices.ContainsFunc([]string{"net.toml", "can embed only", "float32"}, lacks) {
		t.Errorf("got %v", err)
	}
}
