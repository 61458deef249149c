package onnx

import (
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

func TestAStepTouchesOnlyTheRowsOfACacheThatItWrites(t *testing.T) {
	const heads, rows, width = 4, 512, 16
	cache := func(opset int) *onnxtest.Model {
		return onnxtest.New(opset).Input("cache", 1, heads, rows, width).Input("new", 1, heads, 2, width).Output("y", "next").
			Of(onnxfile.Int64).Input("start", 1).Ints("steps", 0, 1).Node("at = Add(start, steps)")
	}
	elements := func(reduction string) *onnxtest.Model {
		return cache(18).Ints("column", 1, 1, 2, 1).Nodes("lying = Reshape(at, column)", "block = Shape(new)", "each = Expand(lying, block)").
			Node("next = ScatterElements(cache, each, new)", "axis", 2, "reduction", reduction)
	}
	for name, model := range map[string]*onnxtest.Model{
		"index_copy":    elements("none"),
		"index_add":     elements("add"),
		"TensorScatter": cache(24).Node("next = TensorScatter(cache, new, start)"),
	} {
		m, err := importWith(model.Node("y = Gather(next, start)", "axis", 2), Options{States: []string{"cache=next"}, Ranges: []string{"start=0..500"}})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		plan, err := schedule.Build(m.Description, nil)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		program := plan.Function("Step").Program
		for step := range kernel.Kernels(program.Steps) {
			if k := step.Kernel; k.Results()*k.Count(k.Terms()...) >= rows {
				t.Fatalf("%s goes through the cache:\n%s\n%v", name, m.Description.Source, program)
			}
		}
	}
}
