package onnx

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxtest"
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
		m, err := importWith(detector(), Options{c.outputs, []string{"audio=1,4"}, []string{"rate=" + c.rate}, []string{"level=new_level"}})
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

func TestOneRefusalNamesAllFlags(t *testing.T) {
	_, err := tryImport(detector())
	for _, flag := range []string{"--shape audio=1,N1", "--set rate=16000"} {
		if !strings.Contains(fmt.Sprint(err), flag) {
			t.Errorf("got error %v, want one with %s", err, flag)
		}
	}
}
