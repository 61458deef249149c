// Package weightfile reads and writes a description's weights in the safetensors format.
//
// A file is an 8-byte little-endian length, a JSON header of that length, and the tensors'
// values. Weights are held as a map from a tensor's name to its values in row-major order.
package weightfile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const (
	metadataKey = "__metadata__"
	lengthBytes = 8
	chunkBytes  = 1 << 16 // converted at a time
)

// entry is a tensor's line in the header.
type entry struct {
	Type    string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

// StoredNames gives the tensors that [weight_names] renames, by their own names. A tensor is
// written under its stored name, so that it loads back where it came from, and read under either.
func StoredNames(d *desc.Description) map[string]string {
	keys := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(d.WeightNames)) {
		keys[d.WeightNames[key]] = key
	}
	stored, taken := map[string]string{}, map[string]bool{}
	for _, t := range d.Tensors() {
		if key, ok := keys[t.Name()]; ok {
			stored[t.Name()] = key
		} else if key, ok := keys[t.Node]; ok {
			stored[t.Name()] = key + "." + t.Param
		}
		name := cmp.Or(stored[t.Name()], t.Name())
		if taken[name] || name == metadataKey {
			return nil // one entry cannot hold two tensors, so only their own names will do
		}
		taken[name] = true
	}
	return stored
}

// toJSON is for strings, integers and their containers, which always have an encoding.
func toJSON(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

// narrow rounds v, the weight at index i of a tensor, to the precision p.
func narrow(v float64, p desc.Precision, tensor string, i int) (float64, error) {
	rounded := v
	if p == desc.Float32 {
		rounded = float64(float32(v))
	}
	if math.Abs(rounded) <= math.MaxFloat64 {
		return rounded, nil
	}
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("tensor %q holds %v at index %d; weights must be finite", tensor, v, i)
	}
	return 0, fmt.Errorf("tensor %q holds %v at index %d, too large for float32; use precision = \"float64\"", tensor, v, i)
}
