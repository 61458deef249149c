package onnx

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

func importAndWrite(t testing.TB, path string) {
	t.Helper()
	m, err := Import(path, filepath.Join(filepath.Dir(path), "net.toml"), Options{})
	if err == nil {
		err = m.Write(false)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// allocated is the bytes that f asks for, all told.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// Float16 is the hard case: the weights that are written are twice the size of the file.
func TestWeightsAreNotCopied(t *testing.T) {
	const size = 1500
	path := onnxtest.New(13).Of(onnxfile.Float16).Input("x", batch, size).Output("y").Node("y = MatMul(x, w)").
		Initializer(onnxtest.Tensor("w", onnxfile.Float16, size, size).Raw(make([]uint16, size*size))).Save(t)
	if used, file := allocated(func() { importAndWrite(t, path) }), uint64(2*size*size); used > 2*file {
		t.Errorf("a file of %d bytes took %d", file, used)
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

func TestManualListsTheOperators(t *testing.T) {
	page, err := os.ReadFile("../../docs/onnx-operators.md")
	if err != nil {
		t.Fatal(err)
	}
	table := "| Family | Operators |\n|---|---|\n"
	for _, f := range families() {
		var names []string
		for name := range maps.Keys(f.operators) {
			names = append(names, name[strings.LastIndex(name, ".")+1:])
		}
		slices.Sort(names)
		table += fmt.Sprintf("| %s | %s |\n", f.name, strings.Join(names, ", "))
	}
	if !strings.Contains(string(page), "\n"+table+"\n") || !strings.Contains(string(page), fmt.Sprintf("Opsets %d to %d", oldestOpset, newestOpset)) {
		t.Errorf("the page should name the opsets, and have this table:\n%s", table)
	}
}
