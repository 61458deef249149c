package verbatim

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/nngen-go/nngen/internal/files/safetensors"
)

// MarshalBinary returns w as a safetensors file, with each tensor in row-major order.
// It refuses a weight that is not finite.
func (w *Weights) MarshalBinary() ([]byte, error) {
	var file bytes.Buffer
	err := safetensors.WriteTensors(&file, nnMetadata, nnStored(), binary.Size(nnScalar(0)), func(t int, yield func(float64) bool) {
		for i := range nnLen(Tensors[t]) {
			if !yield(float64(w[nnIndex(Tensors[t], i)])) {
				return
			}
		}
	})
	if err != nil {
		return nil, fmt.Errorf("weights: %w", err)
	}
	return file.Bytes(), nil
}

// UnmarshalBinary sets w from a safetensors file of F16, BF16, F32 or F64 tensors, such as
// one from [Weights.MarshalBinary], nngen train or a PyTorch state dict. It refuses a file that
// is damaged, is another model's or has a weight that is not finite, and then leaves w as it was.
func (w *Weights) UnmarshalBinary(data []byte) error {
	file, err := safetensors.OpenTensors(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("weights: %w", err)
	}
	for key, want := range nnMetadata {
		if got, ok := file.Metadata[key]; ok && !safetensors.SameJSON(got, want) {
			return fmt.Errorf("weights: the file has %s %.200s, but this package needs %.200s", key, got, want)
		}
	}
	var training struct {
		ByName bool `json:"by_name"` // the targets went to the outputs of their names, in whatever order
	}
	_ = json.Unmarshal([]byte(file.Metadata["nngen.provenance"]), &training) // a file need not tell
	for key, want := range nnTrainedOrder {
		if got := file.Metadata[key]; safetensors.IsReordered(got, want) && (key != "nngen.targets" || !training.ByName) {
			return fmt.Errorf("weights: the file has %s %.200s, but this package needs the order %.200q", key, got, want)
		}
	}
	read := new(Weights)
	put := func(t, i int, v float64) { read[nnIndex(Tensors[t], i)] = nnScalar(v) }
	if err := file.Read(nnStored(), binary.Size(nnScalar(0)), put); err != nil {
		return fmt.Errorf("weights: %w", err)
	}
	*w = *read
	return nil
}

func nnStored() (tensors []safetensors.ModelTensor) {
	for _, t := range Tensors {
		tensors = append(tensors, safetensors.ModelTensor{Name: t.Name, Stored: nnStoredNames[t.Name], Shape: t.Shape, Type: nnStoredTypes[t.Name]})
	}
	return tensors
}
