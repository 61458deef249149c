package worker

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
)

// mainSource is completed by the precision, and an expression for the engine.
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
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The heap is mostly rows, which hold no pointers: collecting is cheap, and doubling it is not.
	debug.SetGCPercent(20)
	if err := engine.Serve[%s](%s, model.Tensors, model.New, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}
`

// The engines, to be completed by the precision. Go 1.22 infers no type argument from a constraint's methods.
const (
	rowsPredictor   = "engine.PredictRows[%s]((*model.Weights).ForwardBatch)"
	streamPredictor = "engine.PredictStream[%s]((*model.Weights).Process)"
	rowsTrainer     = "engine.Bind[*model.Weights, model.Weights, model.Input, model.Output, %s](new(model.Weights))"
	streamTrainer   = "engine.BindStream[*model.Weights, model.Weights, model.State, model.Input, model.Output, " +
		"[model.Window]model.Input, [model.Window]model.Output, %s](new(model.Weights))"
	sequenceTrainer = "engine.BindSequences[*model.Weights, model.Weights, model.State, model.StateValues, model.Input, model.Output, " +
		"[model.Window]model.Input, [model.Window]model.Output, %s](new(model.Weights))"
)

// sourceUnlessDone gives up waiting for the compiler, which cannot be interrupted, when ctx ends.
func sourceUnlessDone(ctx context.Context, d *desc.Description, products []desc.Product) (map[string][]byte, error) {
	var files map[string][]byte
	done := make(chan error, 1)
	go func() {
		var err error
		files, err = source(d, products)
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

// Backends lists the assembly that this machine may run. It is never nil, which would stand for all.
func Backends() []desc.Backend { return append([]desc.Backend{}, backends[runtime.GOARCH]...) }

// source leaves out all that does not change the arithmetic, so that editing it costs no new build.
func source(d *desc.Description, products []desc.Product) (map[string][]byte, error) {
	bare := *d
	bare.Path, bare.Source, bare.Package, bare.Weights = "model.toml", nil, "", ""
	bare.Labels, bare.Columns, bare.Train.Target, bare.Forecast = nil, nil, nil, nil
	bare.Generate = products
	bare.Backends = Backends()
	bind := rowsPredictor
	switch trains := slices.Contains(products, desc.GenGradient); {
	case slices.Contains(products, desc.GenGradientStep):
		bare.Window, bind = Window(d), sequenceTrainer
	case trains && d.HasState():
		bare.Window, bind = Window(d), streamTrainer
	case trains:
		bind = rowsTrainer
	case d.HasState():
		bare.Window, bind = 0, streamPredictor
	}
	model, err := generate.Files(&bare, nil, "model")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"main.go": fmt.Appendf(nil, mainSource, d.Precision, fmt.Sprintf(bind, d.Precision))}
	for name, data := range model {
		files["model/"+name] = data
	}
	adamBits := 0
	if slices.Contains(products, desc.GenGradient) {
		adamBits = 8 * d.Precision.Bytes()
	}
	engineFiles, err := engine.Source(Module+"/engine", adamBits)
	if err != nil {
		return nil, err
	}
	for name, data := range engineFiles {
		files["engine/"+name] = data
	}
	return files, nil
}
