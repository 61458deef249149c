package ir

import "github.com/nngen-go/nngen/internal/frontend/desc"

// Parse lowers the description in source, which its errors call path. It reads no file.
// Each of the description's sizes has its greatest value, and all inputs are floats.
func Parse(path string, source []byte) (*Model, error) {
	d, err := desc.Parse(path, source)
	if err != nil {
		return nil, err
	}
	if d, err = d.At(nil); err != nil {
		return nil, err
	}
	if err := Check(d); err != nil {
		return nil, err
	}
	return Lower(d), nil
}
