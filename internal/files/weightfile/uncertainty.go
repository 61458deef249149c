package weightfile

import (
	"encoding/json"
	"io"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

const uncertaintyKey = "nngen.uncertainty"

// Uncertainty is what a least-squares fit knows of its errors. All its numbers are finite.
type Uncertainty struct {
	Parameters       []string  `json:"parameters"`
	Covariance       []float64 `json:"covariance"` // of the parameters, row after row
	DegreesOfFreedom int       `json:"degrees_of_freedom"`
	// Noise is the variance of a new measurement of each output or, with error bars, what multiplies their squares.
	Noise []float64 `json:"noise"`
	Sigma string    `json:"sigma,omitempty"` // the column of error bars
}

// WriteFit is Write for a file that also keeps u, unless that is nil.
func WriteFit(path string, d *desc.Description, weights map[string][]float64, u *Uncertainty) error {
	metadata := writtenMetadata(d)
	if u != nil {
		text, err := json.Marshal(u)
		if err != nil {
			return err
		}
		metadata[uncertaintyKey] = string(text)
	}
	return atomicfile.WriteAll(atomicfile.File{Path: path, Write: func(w io.Writer) error { return encode(w, d, metadata, byName(weights)) }})
}
