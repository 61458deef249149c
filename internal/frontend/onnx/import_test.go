package onnx

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxtest"
)

func importAndWrite(t testing.TB, path string) {
	t.Helper()
	m, err := Import(path, filepath.Join(filepath.Dir(path), "net.toml"), nil)
	if err == nil {
		err = m.Write()
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Float16 is the hard case: the weights that are written are twice the size of the file.
func TestWeightsAreNotCopied(t *testing.T) {
	const size = 1500
	path := onnxtest.New(13).Of(onnxfile.Float16).Input("x", batch, size).Output("y").Node("y = MatMul(x, w)").
		Initializer(onnxtest.Tensor("w", onnxfile.Float16, size, size).Raw(make([]uint16, size*size))).Save(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	importAndWrite(t, path)
	runtime.ReadMemStats(&after)
	if allocated, file := after.TotalAlloc-before.TotalAlloc, uint64(2*size*size); allocated > 2*file {
		t.Errorf("a file of %d bytes took %d", file, allocated)
	}
}

func BenchmarkTenMillionWeights(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	path := model(17, 1000).
		Weight("w1", []int{1000, 2500}, randomValues(r, 2_500_000)...).Weight("w2", []int{2500, 3000}, randomValues(r, 7_500_000)...).
		Nodes("z = MatMul(x, w1)", "h = Relu(z)", "y = MatMul(h, w2)").Save(b)
	b.ReportAllocs()
	for b.Loop() {
		importAndWrite(b, path)
	}
}

func TestManualListsEveryOperator(t *testing.T) {
	page, err := os.ReadFile("../../../docs/importing.md")
	if err != nil {
		t.Fatal(err)
	}
	for name := range operators {
		if name = strings.TrimPrefix(name, "ai.onnx.ml."); !regexp.MustCompile(`[|,] ` + name + `[ ,]`).Match(page) {
			t.Errorf("%s is missing", name)
		}
	}
}
