// Package safetensors is the one reader and writer of the safetensors format: an 8-byte little-endian
// length, a JSON header of that length, and the tensors' values.
//
// Generated packages get a copy of its Source, with the prefix nn on each name that it declares.
// So that file builds with Go 1.22 and the standard library alone, and none of those names is a plain word.
package safetensors

import _ "embed" // for Source

// Source is format.go.
//
//go:embed format.go
var Source string
