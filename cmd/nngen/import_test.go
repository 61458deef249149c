package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxtest"
)

// spring is a model of force = 2·tanh((stretch − 10) / 5), but for its last weight.
func spring() *onnxtest.Model {
	return onnxtest.New(13).Input("x", onnxfile.Dynamic, 2).Output("force").
		Vector("mean", 10, 0).Vector("deviation", 5, 1).Weight("w", []int{2, 1}, 1, 0).Vector("b", 0).
		Nodes("a = Sub(x, mean)", "scaled = Div(a, deviation)", "z = Gemm(scaled, w, b)", "h = Tanh(z)", "force = MatMul(h, v)")
}

func (d desk) importedWeights(path string) map[string][]float64 {
	d.Helper()
	description, err := desc.Load(path)
	if err != nil {
		d.Fatal(err)
	}
	weights, err := weightfile.Read(description.Resolve(description.Weights), description)
	if err != nil {
		d.Fatal(err)
	}
	return weights
}

func TestImportedModelTrainsOn(t *testing.T) {
	d := newDesk(t)
	d.write("spring.onnx", string(spring().Vector("v", 2).Encode()))
	d.holds(d.run("import spring.onnx -o nets/spring.toml"), "spring.safetensors")
	imported := d.importedWeights("nets/spring.toml")

	// The spring has aged, and now feels the heat.
	rows := func(first float64) string {
		table := "stretch,heat,force\n"
		for i := first; i < 200; i++ {
			stretch, heat := i/10, math.Sin(i)
			table += fmt.Sprintf("%g,%g,%g\n", stretch, heat, 1.6*math.Tanh((stretch-11)/5+0.2*heat))
		}
		return table
	}
	d.write("new.csv", rows(0))
	d.write("unseen.csv", rows(0.5))
	d.write("nets/spring.toml", d.read("nets/spring.toml")+"\n[train]\ndata = \"../new.csv\"\ntarget = \"force\"\n")

	before := d.eval("nets/spring.toml unseen.csv").RMSE
	d.run("train nets/spring.toml --start nets/spring.safetensors")
	if after := d.eval("nets/spring.toml unseen.csv").RMSE; before < 0.3 || after > before/10 {
		t.Errorf("the error went from %v to %v, want it to fall tenfold from over 0.3", before, after)
	}
	trained := d.importedWeights("nets/spring.toml")
	for _, name := range []string{"x_scaled.offset", "x_scaled.scale"} {
		if len(trained[name]) != 2 || !slices.Equal(trained[name], imported[name]) {
			t.Errorf("the frozen %s went from %v to %v", name, imported[name], trained[name])
		}
	}
}

func TestFailedImportLeavesFilesWhole(t *testing.T) {
	d := newDesk(t)
	d.write("net.toml", "old")
	d.write("net.safetensors", "8 bytes.")

	d.write("nan.onnx", string(spring().Vector("v", math.NaN()).Encode()))
	d.refuses("import nan.onnx -o net.toml", "NaN")

	d.write("unique.onnx", string(spring().Node("v = Unique(h)").Encode()))
	d.refuses("import unique.onnx -o net.toml", "unique.onnx: the operator Unique", "--outputs h")

	side := onnxtest.Tensor("v", onnxfile.Float32, 1).External("location", "net.safetensors")
	d.write("net.onnx", string(spring().Initializer(side).Encode()))
	d.refuses("import net.onnx", "would replace this part of the model")
	d.refuses("import net.onnx -o other.safetensors", "ends in .toml")

	entries, err := os.ReadDir(".")
	if err != nil || len(entries) != 5 || d.read("net.toml") != "old" || d.read("net.safetensors") != "8 bytes." {
		t.Errorf("files were changed or left behind: %v, %v", entries, err)
	}
	d.holds(d.run("import unique.onnx -o net.toml --outputs h,scaled"), "outputs: 3")
}
