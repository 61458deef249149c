package weightfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Write replaces the file at path, whole or not at all.
func Write(path string, d *desc.Description, weights map[string][]float64) error {
	return atomicfile.WriteAll(File(path, d, weights))
}

// File is Write for a caller that replaces other files in the same step.
func File(path string, d *desc.Description, weights map[string][]float64) atomicfile.File {
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return Encode(w, d, weights) }}
}

// Stream is File for a caller that makes each tensor's row-major values on demand.
func Stream(path string, d *desc.Description, values func(desc.Tensor) iter.Seq[float64]) atomicfile.File {
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return encode(w, d, values) }}
}

// Encode writes the weights of all d's tensors in d's precision. It refuses NaN and infinities.
func Encode(w io.Writer, d *desc.Description, weights map[string][]float64) error {
	return encode(w, d, func(t desc.Tensor) iter.Seq[float64] { return slices.Values(weights[t.Name()]) })
}

func encode(w io.Writer, d *desc.Description, values func(desc.Tensor) iter.Seq[float64]) error {
	chunk := encodeHeader(d)
	for _, t := range d.Tensors() {
		name, count := t.Name(), 0
		for v := range values(t) {
			if _, err := narrow(v, d.Precision, name, count); err != nil {
				return err
			}
			count++
			if chunk = AppendValue(chunk, d.Precision, v); len(chunk) >= chunkBytes {
				if _, err := w.Write(chunk); err != nil {
					return err
				}
				chunk = chunk[:0]
			}
		}
		if count != t.Len() {
			return fmt.Errorf("tensor %q has %d values, but its shape %v needs %d", name, count, t.Shape, t.Len())
		}
	}
	_, err := w.Write(chunk)
	return err
}

// AppendValue appends the little-endian bits of v in the precision p.
func AppendValue(data []byte, p desc.Precision, v float64) []byte {
	if p == desc.Float32 {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
}

func encodeHeader(d *desc.Description) []byte {
	header := map[string]any{metadataKey: writtenMetadata(d)}
	size, stored := d.Precision.Bytes(), StoredNames(d)
	var offset int64
	for _, t := range d.Tensors() {
		end := offset + int64(t.Len()*size)
		header[cmp.Or(stored[t.Name()], t.Name())] = entry{fmt.Sprint("F", 8*size), t.Shape, []int64{offset, end}}
		offset = end
	}
	text := toJSON(header)
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...) // aligns the values
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
}
