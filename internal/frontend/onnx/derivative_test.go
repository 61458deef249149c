package onnx

import (
	"encoding/json"
	"math"
	"os/exec"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/ir"
)

const printJacobian = `package main

import (
	"encoding/json"
	"os"

	"` + worker.Module + `/model"
)

func main() {
	var j [model.NumOutputs]model.Input
	model.Trained().JacobianX(&j, new(model.Output), &model.Input{0.25, -1.5})
	json.NewEncoder(os.Stdout).Encode(j)
}
`

func TestGeneratedJacobianAgreesWithFiniteDifferences(t *testing.T) {
	m := mustImport(t, policy())
	weights := weightsOf(m)
	generated, err := generate.Files(m.Description, weights, "model")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{"main.go": []byte(printJacobian)}
	for name, data := range generated {
		files["model/"+name] = data
	}
	program, err := worker.Build(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), program).Output()
	if err != nil {
		t.Fatal(err)
	}
	var jacobian [2][2]float64
	if err := json.Unmarshal(out, &jacobian); err != nil {
		t.Fatal(err)
	}

	const h = 1e-6
	x, network := []float64{0.25, -1.5}, ir.Lower(m.Description)
	for k := range x {
		above, below := slices.Clone(x), slices.Clone(x)
		above[k] += h
		below[k] -= h
		high, low := network.Forward(weights, above), network.Forward(weights, below)
		for i, row := range jacobian {
			if want := (high[i] - low[i]) / (2 * h); want == 0 || math.Abs(row[k]-want) > 1e-5*max(1, math.Abs(want)) {
				t.Errorf("output %d by input %d: got %v, want %v", i, k, row[k], want)
			}
		}
	}
}
