// Package measure times the generated code of both modes on this machine.
package measure

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math/big"
	"os/exec"
	"path"
	"text/template"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
)

// Timings are the times of a description's derivatives.
type Timings struct {
	Backend string `json:"backend"`
	// Times has an entry for each derivative that the description generates and that can be timed.
	Times map[desc.Product]Time `json:"nanoseconds"`
}

// Time is the nanoseconds that one call takes in each mode. It is 0 for a mode too costly to try.
type Time struct {
	Forward float64 `json:"forward,omitzero"`
	Reverse float64 `json:"reverse,omitzero"`
}

// Faster is the mode of the lower time. It is empty unless both were timed.
func (t Time) Faster() desc.Mode {
	switch {
	case t.Forward == 0 || t.Reverse == 0:
		return ""
	case t.Forward < t.Reverse:
		return desc.Forward
	}
	return desc.Reverse
}

// Beyond these, one call would take seconds, or its result much of the machine's memory.
const (
	maxCost          = 5e9
	maxJacobianBytes = 256 << 20
)

//go:embed timer.go.tmpl
var timerSource string

var timer = template.Must(template.New("timer").Parse(timerSource))

// Modes builds d in both modes with the user's Go toolchain, and times each derivative in each.
func Modes(ctx context.Context, d *desc.Description) (*Timings, error) {
	files, err := source(d)
	if err != nil {
		return nil, err
	}
	program, err := worker.Build(ctx, files)
	if err != nil {
		return nil, err
	}
	run, stderr := exec.CommandContext(ctx, program), new(bytes.Buffer)
	run.Stderr = stderr
	output, err := run.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("timing %s: %w\n%s", d.Path, err, stderr)
	}
	timings := new(Timings)
	return timings, json.Unmarshal(output, timings)
}

// source returns a program with one package for each mode, named after it.
func source(d *desc.Description) (map[string][]byte, error) {
	files, timed := map[string][]byte{}, affordable(d)
	if len(timed) == 0 {
		return nil, fmt.Errorf("%s: there is nothing to time; generate must list a gradient or a Jacobian of under 256 MiB", d.Path)
	}
	for mode, products := range timed {
		variant := *d
		variant.Mode, variant.Generate = mode, products
		variant.Weights, variant.Labels, variant.Columns = "", nil, nil
		pkg, err := generate.Files(&variant, nil, string(mode))
		if err != nil {
			return nil, err
		}
		for name, data := range pkg {
			files[path.Join(string(mode), name)] = data
		}
	}
	var main bytes.Buffer
	err := timer.Execute(&main, map[string]any{"Module": worker.Module, "Timed": timed, "Float": d.Precision})
	files["main.go"] = main.Bytes()
	return files, err
}

// affordable lists the derivatives to time in each mode.
func affordable(d *desc.Description) map[desc.Mode][]desc.Product {
	columns := map[desc.Product]int{desc.GenJacobianX: d.NumInputs(), desc.GenJacobianW: d.NumWeights()}
	timed := map[desc.Mode][]desc.Product{}
	for product, choice := range cost.Of(d).All() {
		if !d.Generates(product) || int64(columns[product])*int64(d.NumOutputs()*d.Precision.Bytes()) > maxJacobianBytes {
			continue
		}
		for mode, work := range map[desc.Mode]*big.Int{desc.Forward: choice.Forward, desc.Reverse: choice.Reverse} {
			if work.Cmp(big.NewInt(maxCost)) <= 0 {
				timed[mode] = append(timed[mode], product)
			}
		}
	}
	return timed
}
