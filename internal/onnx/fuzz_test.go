package onnx

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
	"github.com/nngen-go/nngen/ir"
)

// importAnything holds that no file panics, that a description is only ever refused for its size,
// and that what is imported can be run. It reports whether the file was imported.
func importAnything(t *testing.T, data []byte, folder string, options Options) bool {
	file, err := onnxfile.Decode(data, folder)
	if err != nil {
		return false
	}
	m, err := fromModel(file, "model.onnx", "net.toml", options)
	if err != nil {
		if strings.Contains(err.Error(), "beyond nngen's limits") && len(data) < 1000 && !strings.Contains(err.Error(), "limit of") {
			t.Errorf("the description is at fault: %v", err)
		}
		return false
	}
	d, err := m.Description.At(nil)
	if err != nil {
		t.Fatal(err)
	}
	if d.NumWeights() < 10_000 && !slices.ContainsFunc(slices.Concat(d.Inputs, d.Nodes), func(n *desc.Node) bool { return n.Size > 10_000 }) {
		if y := ir.Lower(d).Forward(weightsOf(m), count(d.NumInputs())); len(y) != d.NumOutputs() {
			t.Errorf("got %d outputs, want %d", len(y), d.NumOutputs())
		}
	}
	return true
}

func FuzzImport(f *testing.F) {
	f.Add(policy().Encode())
	for _, c := range allCases() {
		f.Add(c.model.Encode())
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) { importAnything(t, data, folder, Options{}) })
}

// FuzzOperators reaches what changed bytes seldom do: well-formed nodes with senseless arguments.
func FuzzOperators(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		imported, names := 0, slices.Sorted(maps.Keys(operators))
		for range 3000 {
			if importAnything(t, senseless(r, names).Encode(), "", Options{Sizes: oneOf(r, nil, nil, []string{"open1=2..5"})}) {
				imported++
			}
		}
		if imported < 100 {
			t.Errorf("only %d models were imported, too few to test much", imported)
		}
	})
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func several[T any](r *rand.Rand, most int, choices ...T) []T {
	list := make([]T, r.IntN(most+1))
	for i := range list {
		list[i] = oneOf(r, choices...)
	}
	return list
}

func senseless(r *rand.Rand, operatorNames []string) *onnxtest.Model {
	m := onnxtest.New(oneOf(r, 1, 6, 8, 11, 13, 18, 23, 29)).By(oneOf(r, "", "pytorch"))
	m.Of(oneOf(r, onnxfile.Float32, onnxfile.Float32, oneOf(r, wholeTypes...)))
	m.Input("x", append([]int{oneOf(r, batch, 1, 2)}, several(r, 3, 1, 2, 2, 3, batch)...)...).Of(onnxfile.Float32)
	for _, name := range []string{"u", "v"} {
		dims := several(r, 4, 0, 1, 1, 2, 2, 2, 3)
		m.Weight(name, dims, count(draft.Size(dims))...)
	}
	for _, name := range []string{"i", "j"} {
		m.Ints(name, several[int64](r, 3, -2, -1, 0, 1, 1, 2, math.MaxInt64, math.MinInt64)...)
	}
	last := "x"
	for k := range 1 + r.IntN(3) {
		inputs := append([]string{oneOf(r, last, last, last, "u", "i")}, several(r, 4, last, "x", "u", "v", "i", "j", "")...)
		var attributes []any
		for _, name := range several(r, 3, "axis", "axis", "keepdims", "to", "transA", "transB", "allowzero", "spatial", "start", "num_outputs", "alpha", "epsilon",
			"group", "blocksize", "size", "p", "k", "layout", "onesided", "inverse", "ceil_mode", "batch_dims", "num_groups", "block_size", "broadcast",
			"q_num_heads", "kv_num_heads", "num_heads", "sampling_ratio", "channels_last", "n_supports", "K", "N", "bits", "groups", "dilation", "fmod") {
			attributes = append(attributes, name, oneOf(r, -3, -1, 0, 1, 1, 2, 6, 11, 13, math.MaxInt32))
		}
		for _, name := range several(r, 3, "axes", "perm", "split", "starts", "ends", "offset", "scale", "coefficients", "classlabels_ints",
			"kernel_shape", "kernel_shape", "strides", "pads", "dilations", "output_shape", "output_padding", "scales", "border", "keys_int64s", "values_int64s") {
			attributes = append(attributes, name, several(r, 4, -1, 0, 1, 1, 2))
		}
		last = fmt.Sprint("y", k)
		outputs := oneOf(r, last, last, last, last+", z"+last, "z"+last+", "+last)
		m.Node(fmt.Sprintf("%s = %s(%s)", outputs, oneOf(r, operatorNames...), strings.Join(inputs, ", ")), attributes...)
	}
	return m.Output(last)
}
