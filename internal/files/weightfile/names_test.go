package weightfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/files/safetensors"
)

func TestPyTorchsNamesOfLayers(t *testing.T) {
	const (
		layer0 = "weight_ih_l0 weight_hh_l0 bias_ih_l0 bias_hh_l0"
		layer1 = "weight_ih_l1 weight_hh_l1 bias_ih_l1 bias_hh_l1"
		cell   = "weight_ih weight_hh bias_ih bias_hh"
		heads  = "in_proj_weight in_proj_bias out_proj.weight out_proj.bias"
	)
	in := func(module, params string) string {
		return module + "." + strings.ReplaceAll(params, " ", " "+module+".") + " "
	}
	const lstm, attention = `node.a = { kind = "lstm", from = "x", units = 2 }`, `node.a = { kind = "attention", from = "x" }`
	const stack = lstm + "\n" + `node.b = { kind = "lstm", from = "a", units = 2 }`
	for _, test := range []struct {
		nodes, renames string
		stateDict      string // in the order of the description's tensors
		written        string // if otherwise
	}{
		{lstm, "", in("a", layer0), in("a", cell)},
		{lstm, `"net.rnn" = "a"`, in("net.rnn", layer0), ""},
		{lstm, `"net.rnn" = "a"`, in("net.rnn", cell), in("net.rnn", layer0)},
		{lstm, `"" = "a"`, layer0, ""},
		{`node.a = { kind = "gru", from = "x", units = 2, stream = true }`, `gru = "a"`, in("gru", layer0), in("gru", cell)},
		{`node.a = { kind = "gru", from = "x", units = 2, stream = true }`, `gru_l0 = "a"`, in("gru", layer0), ""},
		{`node.a = { kind = "rnn", from = "x", units = 2, bias = false, bidirectional = true }`, `rnn_l1 = "a"`,
			in("rnn", "weight_ih_l1 weight_hh_l1 weight_ih_l1_reverse weight_hh_l1_reverse"), ""},
		{stack, "rnn = 'a'\nrnn_l1 = 'b'", in("rnn", layer0) + in("rnn", layer1), ""},
		{stack, "_l0 = 'a'\n_l1 = 'b'", layer0 + " " + layer1, ""},
		{strings.Replace(stack, "node.b", "node.a_l1", 1), "", in("a", layer0) + in("a", layer1), in("a", cell) + in("a_l1", cell)},
		{attention, "", in("a", heads), in("a", "in_weight in_bias out_weight out_bias")},
		{attention, `"block.self_attn" = "a"`, in("block.self_attn", heads), ""},
	} {
		d := parse(t, "input = [{ name = 'x', shape = [3, 2] }]\n"+test.nodes+"\n[weight_names]\n"+test.renames)
		var tensors []safetensors.ModelTensor
		want := map[string][]float64{}
		for i, name := range strings.Fields(test.stateDict) {
			own := d.Tensors()[i]
			tensors, want[own.Name()] = append(tensors, safetensors.ModelTensor{Name: name, Shape: own.Shape}), slices.Repeat([]float64{float64(i)}, own.Len())
		}
		var file bytes.Buffer
		if err := safetensors.WriteTensors(&file, nil, tensors, 4, func(i int, yield func(float64) bool) {
			slices.Values(want[d.Tensors()[i].Name()])(yield)
		}); err != nil {
			t.Fatal(err)
		}
		expectWeights(t, file.Bytes(), d, want)

		var header map[string]any
		again := encoded(t, d, want)
		if err := json.Unmarshal(again[8:][:binary.LittleEndian.Uint64(again)], &header); err != nil {
			t.Fatal(err)
		}
		delete(header, safetensors.MetadataKey)
		written := strings.Fields(cmp.Or(test.written, test.stateDict))
		if slices.Sort(written); !slices.Equal(slices.Sorted(maps.Keys(header)), written) {
			t.Errorf("%s with %s is written as %v", test.nodes, test.renames, slices.Sorted(maps.Keys(header)))
		}
	}
}
