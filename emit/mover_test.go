package emit_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// moverTest has the weights moved on any processor, while several goroutines use them. The size of shift decides where the linker puts them.
const moverTest = `package %s
	import ("reflect"; "sync"; "testing")
	var shift = [%d]byte{1}
	func TestMove(t *testing.T) {
		shift[len(t.Name())]++
		nnTrainedMover.settled.Store(false)
		predict := func() (y Output) { %s; return y }
		weights, want, before := Trained(), predict(), nnIntoLine(%[4]s)
		if nnIntoLine(%[4]s) != before || nnTrainedMover.settled.Load() {
			t.Error("the first call moved the weights")
		}
		var all sync.WaitGroup
		for range 4 {
			all.Add(1)
			go func() {
				defer all.Done()
				for range 4 {
					if !reflect.DeepEqual(predict(), want) || *Trained() != *weights {
						t.Error("the move changed a result")
					}
				}
			}()
		}
		all.Wait()
		t.Logf("%[1]s went from %%d to %%d", before, nnIntoLine(%[4]s))
	}`

func TestWeightsInPlaceMoveToTheStartOfACacheLine(t *testing.T) {
	emit.LimitFiles(t, 1<<20)
	m := newModule(t)
	const fillsArray = "x := new(Input); for i := range x { x[i] = float32(i % 7) }; PredictInto(&y, x)"
	networks := []struct{ name, source, predict, weights string }{
		{"plain", "input = [{ name = 'x', size = 61 }]\nnode.y = { from = 'x', units = 90 }", fillsArray, "trained"},
		{"elsewhere", "input = [{ name = 'x', size = 61 }]\nnode.y = { from = 'x', units = 90 }", fillsArray, "trained"},
		{"folded", `
			input = [{ name = "x", size = 40 }]
			node.y = { kind = "formula", value = "matmul(x, a * a * a / b)", params = { a = { shape = [40, 40] }, b = { shape = [40, 40] } } }`,
			fillsArray, "nnTrained"},
		{"tables", `
			sizes.n = { min = 1, max = 4 }
			input = [{ name = "x", shape = ["n"], type = "int32" }]
			node.words = { kind = "embedding", from = "x", count = 9000, units = 64 }
			node.y = { from = "words", units = 32, rowwise = true }`,
			"_ = PredictInto(&y, &Input{X: []int32{0, 8999, 5}})", "nnTrained"},
	}
	for _, n := range networks {
		for i, shift := range []int{64, 96} {
			pkg := fmt.Sprint(n.name, i)
			files := m.generateTrained(pkg, fmt.Sprintf("generate = ['forward']\nbackends = [%q]\n%s", desc.AVX512, n.source))
			if hasTables := strings.Contains(string(files["nn_trained.go"]), "nnWithTables"); hasTables != (n.name == "tables") {
				t.Errorf("%s has tables apart: %v", pkg, hasTables)
			}
			if n.name == "elsewhere" { // Linux runs the move of other systems
				m.write(pkg+"/nn_move_linux.go", bytes.Replace(files["nn_move_other.go"], []byte("//go:build !linux"), nil, 1))
			}
			m.write(pkg+"/mover_test.go", fmt.Appendf(nil, moverTest, pkg, shift, n.predict, n.weights))
		}
	}
	output := m.run(nil, "test", "-v", "-gcflags=-d=checkptr=2", "./...")
	for _, n := range networks {
		if !strings.Contains(output, n.name+"0 went from 32 to 0") && !strings.Contains(output, n.name+"1 went from 32 to 0") {
			t.Errorf("neither build of %s was moved:\n%s", n.name, output)
		}
	}
}
