// Package worker runs a description's generated code for the commands. It compiles that code with the
// user's Go toolchain into a small program, keeps the program in a cache, and talks to it through pipes.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
)

// mainSource is completed by the precision, and the function that binds an engine.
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
	// Ctrl-C reaches both processes. nngen ends this one, so that it can tell an interrupt from a crash.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	// The heap is mostly rows, which hold no pointers: collecting is cheap, and doubling it is not.
	debug.SetGCPercent(20)
	if err := engine.Serve[%s](engine.%s(new(model.Weights)), model.Tensors, model.New, os.Stdin, os.Stdout); err != nil {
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
// It ends with ctx, which fails the call in hand.
func Start(ctx context.Context, d *desc.Description, extra ...desc.Product) (*Worker, error) {
	files, err := sourceUnlessDone(ctx, d, extra)
	if err != nil {
		return nil, err
	}
	program, err := Build(ctx, files)
	if err != nil {
		return nil, err
	}
	process := exec.CommandContext(ctx, program)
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
	w := &Worker{process: process}
	if w.Client, err = engine.Dial(replies, requests); err != nil {
		w.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return w, nil
}

// Weights holds the row-major values of each tensor by name.
type Weights = map[string][]float64

// Pack lays weights out as the worker's package does. A tensor that they lack is zero.
func (w *Worker) Pack(weights Weights) []float64 {
	array := make([]float64, w.Traits().Weights)
	for _, t := range w.Tensors() {
		indices := t.Indices()
		for element, v := range weights[t.Name] {
			array[indices[element]] = v
		}
	}
	return array
}

// Unpack undoes Pack.
func (w *Worker) Unpack(array []float64) Weights {
	weights := Weights{}
	for _, t := range w.Tensors() {
		indices := t.Indices()
		values := make([]float64, len(indices))
		for element, i := range indices {
			values[element] = array[i]
		}
		weights[t.Name] = values
	}
	return weights
}

// Close ends the worker. Had it failed, a call would have said so.
func (w *Worker) Close() {
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}

// sourceUnlessDone gives up waiting for the compiler, which cannot be interrupted, when ctx ends.
func sourceUnlessDone(ctx context.Context, d *desc.Description, extra []desc.Product) (map[string][]byte, error) {
	var files map[string][]byte
	done := make(chan error, 1)
	go func() {
		var err error
		files, err = source(d, extra)
		done <- err
	}()
	select {
	case err := <-done:
		return files, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Window is the steps that a gradient spans in the worker of a network with state.
func Window(d *desc.Description) int {
	const usual = 32
	return cmp.Or(d.Window, usual)
}

// backends lists the assembly that each architecture can run.
var backends = map[string][]desc.Backend{"amd64": {desc.AVX2, desc.AVX512}, "arm64": {desc.NEON}}

// source leaves out all that does not change the arithmetic, so that editing it costs no new build.
func source(d *desc.Description, extra []desc.Product) (map[string][]byte, error) {
	bare := *d
	bare.Path, bare.Source, bare.Package, bare.Weights = "model.toml", nil, "", ""
	bare.Labels, bare.Columns = nil, nil
	bare.Generate = append([]desc.Product{desc.GenForward, desc.GenGradient}, extra...)
	bare.Backends = append([]desc.Backend{}, backends[runtime.GOARCH]...)
	bind := "Bind"
	if d.HasState() {
		bare.Window, bind = Window(d), "BindStream"
	}
	model, err := generate.Files(&bare, nil, "model")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"main.go": fmt.Appendf(nil, mainSource, d.Precision, bind)}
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
