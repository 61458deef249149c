package onnx

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nngen-go/nngen/internal/driver/generate"
	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

// printGradient gives the gradient of each tensor for the input on its command line, and a target of zeros.
const printGradient = `package main

import (
	"encoding/json"
	"os"

	"` + worker.Module + `/model"
)

func main() {
	var x model.Input
	var g model.Weights
	json.Unmarshal([]byte(os.Args[1]), &x)
	model.Trained().Gradient(&g, &x, new(model.Output))
	tensors := map[string][]float32{}
	for _, t := range model.Tensors {
		places := []int{t.Offset}
		for a, size := range t.Shape {
			var within []int
			for _, place := range places {
				for i := range size {
					within = append(within, place+i*t.Strides[a])
				}
			}
			places = within
		}
		for _, place := range places {
			tensors[t.Name] = append(tensors[t.Name], g[place])
		}
	}
	json.NewEncoder(os.Stdout).Encode(tensors)
}
`

func generatedGradient(t *testing.T, m *Imported, x []float64) (gradient map[string][]float64) {
	t.Helper()
	m.Description.Generate = []desc.Product{desc.GenForward, desc.GenGradient}
	generated, err := generate.Files(m.Description, weightsOf(m), "model")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{"main.go": []byte(printGradient)}
	for name, data := range generated {
		files["model/"+name] = data
	}
	program, err := worker.Build(t.Context(), files)
	if err != nil {
		t.Fatal(err)
	}
	input, _ := json.Marshal(x)
	out, err := exec.CommandContext(t.Context(), program, string(input)).Output()
	if err == nil {
		err = json.Unmarshal(out, &gradient)
	}
	if err != nil {
		t.Fatal(err)
	}
	return gradient
}

func TestGeneratedGradientAgreesWithFiniteDifferences(t *testing.T) {
	for name, model := range map[string]*onnxtest.Model{"perceptron": policy(), "convolutional": convolutional(), "recurrent": sequential()} {
		t.Run(name, func(t *testing.T) {
			m := mustImport(t, model)
			x := randomValues(rand.New(rand.NewPCG(3, 4)), m.Description.NumInputs())
			gradient, weights, network := generatedGradient(t, m, x), weightsOf(m), ir.Lower(m.Description)
			lossAt := func(w *float64, step float64) float64 {
				defer func(before float64) { *w = before }(*w)
				*w += step
				y := network.Forward(weights, x)
				return floats.Dot(y, y) / 2
			}
			for _, tensor := range m.Description.Tensors() {
				const h = 1e-6
				values := weights[tensor.Name()]
				want := make([]float64, len(values))
				for i := 0; i < len(values) && !tensor.Frozen; i++ {
					want[i] = (lossAt(&values[i], h) - lossAt(&values[i], -h)) / (2 * h)
				}
				if got := gradient[tensor.Name()]; !floats.EqualApprox(got, want, 1e-5) || !tensor.Frozen && floats.Norm(want, 1) == 0 {
					t.Errorf("by %s: got %v, want %v", tensor.Name(), got, want)
				}
			}
		})
	}
}
