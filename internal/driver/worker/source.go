package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/engine"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// mainSource is completed by further imports, the precision, and an expression for the engine.
const mainSource = `package main

import (
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"` + Module + `/engine"
	"` + Module + `/model"%s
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
	rowsTrainer     = "engine.Bind[*model.Weights, model.Weights, model.Input, model.Output, %[1]s](new(model.Weights))"
	excerptTrainer  = "engine.Excerpt[%%[1]s](%s, %s, model.Tensors, excerpt.Tensors, %d, []engine.Lookup{%s})"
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

// excerptOf gives the network on which d takes its steps, if it has large tables, and the engine that joins both.
func excerptOf(d *desc.Description) (excerpt *desc.Description, bind string) {
	rows := fit.LargestUsualBatch
	if d.Train.Batch != nil {
		rows = max(rows, *d.Train.Batch)
	}
	excerpt, lookups := d.Excerpt(rows)
	if excerpt == nil {
		return nil, ""
	}
	excerpt.Generate = []desc.Product{desc.GenGradient}
	var list string
	for _, l := range lookups {
		list += fmt.Sprintf("{Tensor: %q, Places: %#v},", l.Tensor, l.Places)
	}
	return excerpt, fmt.Sprintf(excerptTrainer, rowsTrainer, strings.ReplaceAll(rowsTrainer, "model.", "excerpt."), rows, list)
}

// source leaves out all that does not change the arithmetic, so that editing it costs no new build.
func source(d *desc.Description, products []desc.Product) (map[string][]byte, error) {
	bare := *d
	bare.Path, bare.Source, bare.Package, bare.Weights = "model.toml", nil, "", ""
	bare.Labels, bare.Columns, bare.Train.Target, bare.Forecast = nil, nil, nil, nil
	bare.Generate = products
	bare.Backends = Backends()
	bind, imports, packages := rowsPredictor, "", map[string]*desc.Description{"model": &bare}
	switch trains := slices.Contains(products, desc.GenGradient); {
	case slices.Contains(products, desc.GenGradientStep):
		bare.Window, bind = Window(d), sequenceTrainer
	case trains && d.HasState():
		bare.Window, bind = Window(d), streamTrainer
	case trains:
		bind = rowsTrainer
		if excerpt, both := excerptOf(&bare); excerpt != nil {
			bind, imports, packages["excerpt"] = both, "\n\t\""+Module+`/excerpt"`, excerpt
		}
	case d.HasState():
		bare.Window, bind = 0, streamPredictor
	}
	files := map[string][]byte{"main.go": fmt.Appendf(nil, mainSource, imports, d.Precision, fmt.Sprintf(bind, d.Precision))}
	for _, pkg := range slices.Backward(slices.Sorted(maps.Keys(packages))) {
		generated, err := generate.Files(packages[pkg], nil, pkg)
		if err != nil {
			return nil, err
		}
		for name, data := range generated {
			files[pkg+"/"+name] = data
		}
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
