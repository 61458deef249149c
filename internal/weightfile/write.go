package weightfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/nngen-go/nngen/internal/atomicfile"
	"github.com/nngen-go/nngen/internal/desc"
)

// Write replaces the file at path, whole or not at all.
func Write(path string, d *desc.Description, weights map[string][]float64) error {
	return atomicfile.WriteAll(File(path, d, weights))
}

// File is Write for a caller that replaces other files in the same step.
func File(path string, d *desc.Description, weights map[string][]float64) atomicfile.File {
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return Encode(w, d, weights) }}
}

// Encode writes the weights of all d's tensors in d's precision. It refuses NaN and infinities.
func Encode(w io.Writer, d *desc.Description, weights map[string][]float64) error {
	if _, err := w.Write(encodeHeader(d)); err != nil {
		return err
	}
	chunk := make([]byte, 0, chunkValues*d.Precision.Bytes())
	for _, t := range d.Tensors() {
		name := t.Name()
		values := weights[name]
		if len(values) != t.Len() {
			return fmt.Errorf("tensor %q has %d values, but its shape %v needs %d", name, len(values), t.Shape, t.Len())
		}
		for i, v := range values {
			if _, err := narrow(v, d.Precision, name, i); err != nil {
				return err
			}
			chunk = AppendValue(chunk, d.Precision, v)
			if len(chunk) == cap(chunk) || i == len(values)-1 {
				if _, err := w.Write(chunk); err != nil {
					return err
				}
				chunk = chunk[:0]
			}
		}
	}
	return nil
}

// AppendValue appends the little-endian bits of v in the precision p.
func AppendValue(data []byte, p desc.Precision, v float64) []byte {
	if p == desc.Float32 {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
}

func encodeHeader(d *desc.Description) []byte {
	header := map[string]any{metadataKey: Metadata(d)}
	size := d.Precision.Bytes()
	var offset int64
	for _, t := range d.Tensors() {
		end := offset + int64(t.Len()*size)
		header[StoredName(d, t)] = entry{fmt.Sprint("F", 8*size), t.Shape, []int64{offset, end}}
		offset = end
	}
	text := toJSON(header)
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...) // aligns the values
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
}
