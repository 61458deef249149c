package onnx

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

// detector adds up a frame of audio onto a level. At 16 kHz it first drops every other sample.
func detector() *onnxtest.Model {
	return onnxtest.New(13).Input("audio", batch, batch).Input("level", batch, 1).Output("excess", "new_level").Of(onnxfile.Int64).Input("rate").
		Ints("high", 16000).Ints("zero", 0).Ints("one", 1).Ints("two", 2).Ints("end", 1000).Node("isHigh = Equal(rate, high)").
		Node("frame = If(isHigh)",
			"then_branch", onnxtest.New(13).Node("half = Slice(audio, zero, end, one, two)").Output("half"),
			"else_branch", onnxtest.New(13).Output("audio")).
		Nodes("sum = ReduceSum(frame, one)", "new_level = Add(level, sum)", "excess = Sub(sum, level)")
}

func TestFlagsMakeAStream(t *testing.T) {
	for _, c := range []struct {
		rate    string
		outputs []string
		want    []float64 // of two steps
	}{
		{"16000", nil, []float64{4, 0}},
		{"8000", []string{"new_level", "excess"}, []float64{10, 10, 20, 0}},
	} {
		m, err := importWith(detector(), Options{
			Outputs: c.outputs, Shapes: []string{"audio=1,4"}, Sets: []string{"rate=" + c.rate}, States: []string{"level=new_level"},
		})
		if err != nil {
			t.Fatal(err)
		}
		network := ir.Lower(m.Description)
		first, state := network.Step(weightsOf(m), nil, count(4))
		second, _ := network.Step(weightsOf(m), state, count(4))
		if got := slices.Concat(first, second); !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v, from\n%s", got, c.want, m.Description.Source)
		}
	}
}

func TestStateHasItsBatchInTheMiddle(t *testing.T) {
	gru := wavy(wavy(onnxtest.New(14).Input("x", batch, 1, 2).Input("h", 1, batch, 2), "w", 1, 6, 2), "r", 1, 6, 2).
		Node("y, next = GRU(x, w, r, , , h)").Output("y", "next")
	m, err := importWith(gru, Options{Shapes: []string{"x=3,1,2"}, States: []string{"h=next"}})
	if err != nil || m.Description.States[0].Size != 2 {
		t.Errorf("got error %v, want a state of 2 values", err)
	}
}

func TestGenerateSuitsTheModel(t *testing.T) {
	for want, m := range map[string]func() (*Imported, error){
		"[forward gradient jacobian_x jacobian_w codec] []": func() (*Imported, error) { return tryImport(policy()) },
		"[forward codec] []": func() (*Imported, error) { return tryImport(convolutional()) },
		"[jacobian_x] [neon]": func() (*Imported, error) {
			return importWith(convolutional(), Options{Generate: []string{"jacobian_x"}, Backends: []string{"neon"}})
		},
	} {
		imported, err := m()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(imported.Description.Generate, imported.Description.Backends); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOneRefusalNamesAllFlags(t *testing.T) {
	_, err := tryImport(detector())
	for _, flag := range []string{"--shape audio=1,N1", "--set rate=16000"} {
		if !strings.Contains(fmt.Sprint(err), flag) {
			t.Errorf("got error %v, want one with %s", err, flag)
		}
	}
}
