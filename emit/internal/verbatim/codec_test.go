package verbatim

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// FuzzUnmarshalBinary holds the generated reader to nngen's own: what one reads, the other reads alike.
func FuzzUnmarshalBinary(f *testing.F) {
	d, err := desc.Parse("net.toml", []byte(`labels = ["a", "b"]
		input = [{ name = "x", size = 3 }]
		node.y = { from = "x", units = 2 }
		weight_names.fc = "y"`))
	if err != nil {
		f.Fatal(err)
	}
	Tensors = []Tensor{{"y.weight", []int{2, 3}, []int{1, 2}, 0, false}, {"y.bias", []int{2}, []int{1}, 6, false}}
	nnMetadata, nnTrainedOrder, nnStoredNames = weightfile.Metadata(d), weightfile.Orders(d), weightfile.StoredNames(d)
	before := Weights{1, 2, 3, 4, 5, 6, 7, 8}
	file, err := before.MarshalBinary()
	if err != nil {
		f.Fatal(err)
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	f.Add(file[8:end], file[end:], int8(0))
	f.Add([]byte(`{"y.weight":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},"y.bias":{"dtype":"F64","shape":[2],"data_offsets":[12,28]}}`),
		make([]byte, 28), int8(0))

	f.Fuzz(func(t *testing.T, header, values []byte, lie int8) {
		file := append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header)+int(lie))), header...), values...)
		w := before
		refusal := w.UnmarshalBinary(file)
		weights, err := weightfile.Decode("file", bytes.NewReader(file), int64(len(file)), d)
		if (refusal == nil) != (err == nil) || refusal != nil && w != before {
			t.Fatalf("the generated reader gives %v and %v, and nngen's gives %v", w, refusal, err)
		}
		for _, tensor := range Tensors {
			for i, want := range weights[tensor.Name] {
				if got := w[nnIndex(tensor, i)]; float64(got) != want {
					t.Errorf("%s[%d] is %v, want %v", tensor.Name, i, got, want)
				}
			}
		}
	})
}
