// Package worker runs a description's generated code for the commands. It compiles that code with the
// user's Go toolchain into a small program, keeps the program in a cache, and talks to it through pipes.
package worker

import (
	"cmp"
	"context"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
)

// Worker is a running network. Its weights are zero until they are set.
type Worker struct {
	*engine.Client
	program *Program
}

// Start runs d's network, with Forward, Gradient and any extra products. The worker must be closed.
// It ends with ctx, which fails the call in hand.
func Start(ctx context.Context, d *desc.Description, extra ...desc.Product) (*Worker, error) {
	return start(ctx, d, append([]desc.Product{desc.GenForward, desc.GenGradient}, extra...))
}

// StartPredictor is Start for an [engine.Predictor]. No derivative is compiled, so none can be over a limit.
func StartPredictor(ctx context.Context, d *desc.Description) (*Worker, error) {
	return start(ctx, d, []desc.Product{desc.GenForward})
}

func start(ctx context.Context, d *desc.Description, products []desc.Product) (*Worker, error) {
	files, err := sourceUnlessDone(ctx, d, products)
	if err != nil {
		return nil, err
	}
	program, err := Launch(ctx, files)
	if err != nil {
		return nil, err
	}
	client, err := engine.Dial(program, program)
	if err != nil {
		program.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return &Worker{client, program}, nil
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
func (w *Worker) Close() { w.program.Close() }
