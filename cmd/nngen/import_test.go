package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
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
	d.holds(d.run("import unique.onnx -o net.toml --outputs h,scaled --force"), "outputs: 3")
}

func TestImportedLayersTrainOn(t *testing.T) {
	wavy := func(count int) (values []float64) {
		for i := range count {
			values = append(values, math.Sin(float64(count+i*i))/2)
		}
		return values
	}
	series := func() *onnxtest.Model {
		return onnxtest.New(14).Input("x", onnxfile.Dynamic, 1, 4).Output("y").Weight("v", []int{6, 1}, wavy(6)...)
	}
	for name, model := range map[string]*onnxtest.Model{
		"convolutional": series().Weight("w", []int{2, 1, 2}, wavy(4)...).Nodes("c = Conv(x, w)", "h = Tanh(c)", "f = Flatten(h)", "y = MatMul(f, v)"),
		"recurrent": series().Weight("w", []int{1, 18, 1}, wavy(18)...).Weight("r", []int{1, 18, 6}, wavy(108)...).
			Node("steps = Transpose(x)", "perm", []int{2, 0, 1}).Nodes("all, h = GRU(steps, w, r)", "y = MatMul(h, v)"),
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			rows := func(first float64) string {
				table := "a,b,c,d,rise\n"
				for i := first; i < 200; i++ {
					a, b, c, d := math.Sin(i), math.Sin(2.1*i), math.Sin(3.3*i), math.Sin(4.7*i)
					table += fmt.Sprintf("%g,%g,%g,%g,%g\n", a, b, c, d, (d-a)/2)
				}
				return table
			}
			d.write("net.onnx", string(model.Encode()))
			d.run("import net.onnx")
			d.write("new.csv", rows(0))
			d.write("unseen.csv", rows(0.5))
			d.write("net.toml", d.read("net.toml")+"\n[train]\ndata = \"new.csv\"\ntarget = \"rise\"\n")

			before := d.eval("net.toml unseen.csv").RMSE
			d.run("train net.toml --start net.safetensors")
			if after := d.eval("net.toml unseen.csv").RMSE; !(after < before/5) {
				t.Errorf("the error went from %v to %v, want it to fall fivefold", before, after)
			}
		})
	}
}

func TestImportedImputerFillsGaps(t *testing.T) {
	d := newDesk(t)
	d.write("net.onnx", string(onnxtest.New(13).Input("x", onnxfile.Dynamic, 2).Output("y").Vector("w", 1, 10).
		Node("full = ai.onnx.ml.Imputer(x)", "imputed_value_floats", []float64{3, 4}, "replaced_value_float", math.NaN()).
		Node("y = MatMul(full, w)").Encode()))
	d.write("rows.csv", "a,b\n,2\n1,NA\n")
	d.run("import net.onnx")
	d.holds(d.run("predict net.toml rows.csv"), "\n23\n41\n")
}
