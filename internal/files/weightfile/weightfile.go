// Package weightfile reads and writes a description's weights in the safetensors format.
//
// Weights are held as a map from a tensor's name to its values in row-major order.
package weightfile

import "encoding/json"

// toJSON is for strings, integers and their containers, which always have an encoding.
func toJSON(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
