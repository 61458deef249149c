package onnx

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nngen-go/nngen/ir"
)

// The files are as ONNX Runtime's tools wrote them. Each case lists the types of its matrices.
func TestQuantizedModelsKeepTheirTypes(t *testing.T) {
	for name, want := range map[string]string{
		"qdq": "int8 int8", "qdq_int4": "int4 int4", "qoperator": "uint8 uint8", "float16": "float16 float16",
		"dynamic_image": "uint8 uint8", "dynamic_table": "uint8 int8", "dynamic_lstm": "int8 int8 int8 int8", "dynamic_bert": "uint8 uint8 uint8 int8",
		"nbits": "int4 int4", "nbits_zero_points": "uint4 uint4", "bnb4": "",
	} {
		t.Run(name, func(t *testing.T) {
			var recorded struct{ X, Y []float64 }
			text, err := os.ReadFile("testdata/quantized/" + name + ".json")
			if err == nil {
				err = json.Unmarshal(text, &recorded)
			}
			if err != nil {
				t.Fatal(err)
			}
			m, err := Import("testdata/quantized/"+name+".onnx", "net.toml", Options{})
			if err != nil {
				t.Fatal(err)
			}
			d, weights, tolerance := m.Description, map[string][]float64{}, 1e-5
			var types []string
			for _, tensor := range d.Tensors() {
				weights[tensor.Name()] = slices.Collect(m.Values(tensor))
				if tensor.Type != "" && !d.Node(tensor.Node).IsCompanion(tensor.Param) {
					types = append(types, string(tensor.Type))
				}
			}
			if got := strings.Join(types, " "); got != want {
				t.Errorf("it stores %q, want %q", got, want)
			}
			if name == "float16" { // ONNX Runtime rounds its results too
				tolerance = 5e-3
			}
			if diff := cmp.Diff(recorded.Y, ir.Lower(d).Forward(weights, recorded.X), cmpopts.EquateApprox(0, tolerance)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
