// Package safetensors is the one reader and writer of the safetensors format: an 8-byte little-endian
// length, a JSON header of that length, and the tensors' values.
//
// Generated packages get a copy of its Sources, with the prefix nn on each name that they declare.
// So those files build with Go 1.22 and the standard library alone, and none of those names is a plain word.
package safetensors

import _ "embed" // for Sources

var (
	//go:embed format.go
	format string
	//go:embed numbers.go
	numbers string
)

// Sources gives the files that generated packages copy.
func Sources() []string { return []string{format, numbers} }
