package worker

import (
	"os/exec"
	"testing"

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
			vet := exec.CommandContext(t.Context(), "go", "vet", "-stdversion", "./...")
			vet.Dir, vet.Env = dir, append(vet.Environ(), buildEnv...)
			if output, err := vet.CombinedOutput(); err != nil {
				t.Errorf("%s with %v: %v\n%s", node, products, err, output)
			}
		}
	}
}
