// Package worker runs a description's generated code for the commands. It compiles that code with the
// user's Go toolchain into a small program, keeps the program in a cache, and talks to it through pipes.
package worker

import (
	"context"
	"io/fs"
	"os"
	"os/exec"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
)

const mainSource = `package main

import (
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"` + Module + `/engine"
	"` + Module + `/model"
)

func main() {
	// Ctrl-C reaches both processes, and nngen still needs the weights. This one ends with its input.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// The heap is mostly rows, which hold no pointers: collecting is cheap, and doubling it is not.
	debug.SetGCPercent(20)
	if err := engine.Serve(engine.Bind(new(model.Weights)), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
`

// Worker is a running network. Its weights are zero until they are set.
type Worker struct {
	*engine.Client
	process *exec.Cmd
}

// Start runs d's network, with Forward, Gradient and any extra products. The worker must be closed.
// It outlives ctx, so that an interrupted command can still fetch its weights.
func Start(ctx context.Context, d *desc.Description, extra ...desc.Product) (*Worker, error) {
	files, err := source(d, extra)
	if err != nil {
		return nil, err
	}
	program, err := Build(ctx, files)
	if err != nil {
		return nil, err
	}
	process := exec.Command(program)
	process.Stderr = os.Stderr // silent unless it crashes
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &Worker{engine.Dial(replies, requests), process}, nil
}

// Close ends the worker. Had it failed, a call would have said so.
func (w *Worker) Close() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}

// source leaves out all that does not change the arithmetic, so that editing it costs no new build.
func source(d *desc.Description, extra []desc.Product) (map[string][]byte, error) {
	bare := *d
	bare.Path, bare.Source, bare.Package, bare.Weights = "model.toml", nil, "", ""
	bare.Labels, bare.Columns = nil, nil
	bare.Generate = append([]desc.Product{desc.GenForward, desc.GenGradient}, extra...)
	model, err := generate.Files(&bare, nil, "model")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"main.go": []byte(mainSource)}
	for name, data := range model {
		files["model/"+name] = data
	}
	entries, err := fs.ReadDir(engine.Source, ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if files["engine/"+entry.Name()], err = fs.ReadFile(engine.Source, entry.Name()); err != nil {
			return nil, err
		}
	}
	return files, nil
}
