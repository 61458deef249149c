package worker

import (
	"testing"

	"github.com/nngen-go/nngen/internal/dev/gotool"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// In a module of Go 1.22, vet refuses what the language and the library have gained since.
func TestWorkersKeepToTheOldestGo(t *testing.T) {
	for _, node := range []string{`{ from = "x", units = 1 }`, `{ from = "x", units = 1, kind = "rnn", stream = true }`} {
		d, err := desc.Parse("net.toml", []byte("input = [{ name = 'x', size = 2 }]\nnode.y = "+node))
		if err != nil {
			t.Fatal(err)
		}
		trainer := []desc.Product{desc.GenForward, desc.GenGradient}
		if d.HasState() {
			trainer = append(trainer, desc.GenGradientStep)
		}
		for _, products := range [][]desc.Product{{desc.GenForward}, trainer} {
			dir := t.TempDir()
			files, err := source(d, products)
			if err == nil {
				err = writeModule(dir, files)
			}
			if err != nil {
				t.Fatal(err)
			}
			if output, err := gotool.Command(t.Context(), dir, nil, "vet", "./...").CombinedOutput(); err != nil {
				t.Errorf("%s with %v: %v\n%s", node, products, err, output)
			}
		}
	}
}
