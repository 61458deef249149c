package schedule

import (
	"fmt"
	"io"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Parse plans the description in source, which its errors call path. It reads no file: trained holds the
// row-major weights of each tensor by name, such as "hidden.bias", or is nil for a package without them.
func Parse(path string, source []byte, trained map[string][]float64) (*Plan, error) {
	d, err := desc.Parse(path, source)
	if err != nil {
		return nil, err
	}
	if trained != nil {
		if err := weightfile.Encode(io.Discard, d, trained); err != nil { // they must be what a file could hold
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return Build(d, trained)
}
