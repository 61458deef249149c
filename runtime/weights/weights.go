// Package weights loads and saves the Weights of a package that nngen has generated with "codec".
// The files are the safetensors that the nngen command reads and writes.
package weights

import (
	"encoding"
	"fmt"
	"os"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

// Load reads the file at path into w. It refuses another model's file, and then leaves w as it was.
func Load(w encoding.BinaryUnmarshaler, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := w.UnmarshalBinary(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Save writes w to path. A reader, a crash or a full disk finds the old file or the new one, never a part.
func Save(w encoding.BinaryMarshaler, path string) error {
	data, err := w.MarshalBinary()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return atomicfile.Write(path, data)
}
