package weightfile

import (
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Write replaces the file at path, whole or not at all.
func Write(path string, d *desc.Description, weights map[string][]float64) error {
	return atomicfile.WriteAll(File(path, d, weights))
}

// File is Write for a caller that replaces other files in the same step.
func File(path string, d *desc.Description, weights map[string][]float64) atomicfile.File {
	return Stream(path, d, byName(weights))
}

// Stream is File for a caller that makes each tensor's row-major values on demand.
func Stream(path string, d *desc.Description, values func(desc.Tensor) iter.Seq[float64]) atomicfile.File {
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return encode(w, d, writtenMetadata(d), values) }}
}

// Derive is File for weights that are made from those in another file, without training. They keep what that remembers
// of the table, but for the uncertainty of a fit. As no training could bring them back, they count as imported.
func Derive(path, from string, d *desc.Description, weights map[string][]float64) (atomicfile.File, error) {
	metadata, err := readMetadata(from)
	if err != nil {
		return atomicfile.File{}, err
	}
	trained, err := pinsIn(from, metadata)
	if err != nil {
		return atomicfile.File{}, err
	}
	delete(metadata, uncertaintyKey)
	if p := trained.Provenance; p != nil {
		p.Imported, p.Original = true, ""
		metadata[provenanceKey] = string(p.JSON())
	}
	all := Metadata(d)
	maps.Copy(all, metadata)
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return encode(w, d, all, byName(weights)) }}, nil
}

// Encode writes the weights of all d's tensors in d's precision. It refuses NaN and infinities.
func Encode(w io.Writer, d *desc.Description, weights map[string][]float64) error {
	return encode(w, d, writtenMetadata(d), byName(weights))
}

func byName(weights map[string][]float64) func(desc.Tensor) iter.Seq[float64] {
	return func(t desc.Tensor) iter.Seq[float64] { return slices.Values(weights[t.Name()]) }
}

func encode(w io.Writer, d *desc.Description, metadata map[string]string, values func(desc.Tensor) iter.Seq[float64]) error {
	tensors := d.Tensors()
	return safetensors.WriteTensors(w, metadata, stored(d), d.Precision.Bytes(), func(t int, yield func(float64) bool) { values(tensors[t])(yield) })
}
