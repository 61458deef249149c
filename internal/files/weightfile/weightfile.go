// Package weightfile reads and writes a description's weights in the safetensors format.
//
// Weights are held as a map from a tensor's name to its values in row-major order.
package weightfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// stored lists d's tensors as a file knows them.
func stored(d *desc.Description) (tensors []safetensors.ModelTensor) {
	renamed := StoredNames(d)
	for _, t := range d.Tensors() {
		tensors = append(tensors, safetensors.ModelTensor{Name: cmp.Or(renamed[t.Name()], t.Name()), Alias: t.Name(), Shape: t.Shape})
	}
	return tensors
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
		if taken[name] || name == safetensors.MetadataKey {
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
