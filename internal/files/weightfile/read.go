package weightfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Read returns the weights of all d's tensors, rounded to d's precision.
// The error for a file that is not there matches [io/fs.ErrNotExist].
func Read(path string, d *desc.Description) (map[string][]float64, error) {
	f, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Decode(path, f, size, d)
}

func open(path string) (f *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err == nil {
		if !info.Mode().IsRegular() {
			return nil, 0, fmt.Errorf("%s: not a regular file", path)
		}
		f, err = os.Open(path)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return f, info.Size(), nil
}

// Decode is Read for the size bytes of r, which its errors call name.
// It takes no memory for values until the whole header is found to fit the file and d.
func Decode(name string, r io.ReaderAt, size int64, d *desc.Description) (map[string][]float64, error) {
	h, err := readHeader(r, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	stored, faults := h.match(d)
	if len(faults) > 0 {
		return nil, report(name, faults)
	}
	weights := map[string][]float64{}
	chunk := make([]byte, chunkBytes)
	for i, t := range d.Tensors() {
		e := h.entries[stored[i]]
		section := io.NewSectionReader(r, h.start+e.Offsets[0], e.Offsets[1]-e.Offsets[0])
		values := make([]float64, t.Len())
		if err := floatTypes[e.Type].read(values, section, chunk); err != nil {
			return nil, fmt.Errorf("%s: tensor %q: %w", name, stored[i], err)
		}
		for k, v := range values {
			if values[k], err = narrow(v, d.Precision, stored[i], k); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		weights[t.Name()] = values
	}
	return weights, nil
}

// report gives each fault a line, up to a screenful.
func report(name string, faults []string) error {
	const most = 20
	if len(faults) > most {
		faults = append(faults[:most], fmt.Sprintf("and %d more faults", len(faults)-most))
	}
	return errors.New(name + ": " + strings.Join(faults, "\n"+name+": "))
}

// match finds the stored name of each of d's tensors, and every way in which h is not d's.
func (h *header) match(d *desc.Description) (stored, faults []string) {
	if version, ok := h.metadata[versionKey]; ok && !sameJSON(version, formatVersion) {
		return nil, []string{fmt.Sprintf("the file has format version %q, but this nngen reads version %s; upgrade nngen", version, formatVersion)}
	}
	faults = disagreements(h.metadata, d)
	renamed, used := StoredNames(d), map[string]bool{}
	for _, t := range d.Tensors() {
		name := cmp.Or(renamed[t.Name()], t.Name())
		if _, ok := h.entries[name]; !ok {
			if _, ok := h.entries[t.Name()]; ok {
				name = t.Name()
			}
		}
		if e, ok := h.entries[name]; !ok || used[name] {
			faults = append(faults, fmt.Sprintf("tensor %q of shape %v is missing; train again, or give its name in the file under [weight_names]", name, t.Shape))
		} else if fault := e.misfit(t); fault != "" {
			faults = append(faults, fmt.Sprintf("tensor %q %s", name, fault))
		}
		stored, used[name] = append(stored, name), true
	}
	for _, name := range slices.Sorted(maps.Keys(h.entries)) {
		// A state dict's integers and booleans are counters and masks, not weights.
		if _, isFloat := floatTypes[h.entries[name].Type]; isFloat && !used[name] {
			faults = append(faults, fmt.Sprintf("tensor %q of shape %v belongs to no node of the description", name, h.entries[name].Shape))
		}
	}
	return stored, faults
}

// misfit says why e cannot hold t, if it cannot.
func (e entry) misfit(t desc.Tensor) string {
	float, ok := floatTypes[e.Type]
	if !ok {
		return fmt.Sprintf("has type %q; save it as F16, BF16, F32 or F64", e.Type)
	}
	isScalar := len(e.Shape) == 0 && t.Len() == 1
	if !isScalar && !slices.Equal(e.Shape, t.Shape) {
		return fmt.Sprintf("has shape %v, but the description needs %v; restore the description's sizes, or train again", e.Shape, t.Shape)
	}
	if got, want := e.Offsets[1]-e.Offsets[0], int64(t.Len()*float.size); got != want {
		return fmt.Sprintf("is damaged: it has %d bytes, but its shape and type need %d", got, want)
	}
	return ""
}

// floatType is a way to store a weight.
type floatType struct {
	size  int
	value func([]byte) float64
}

var floatTypes = map[string]floatType{
	"F16": {2, func(b []byte) float64 { return float64(float16.Frombits(binary.LittleEndian.Uint16(b)).Float32()) }},
	"BF16": {2, func(b []byte) float64 {
		return float64(math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16))
	}},
	"F32": {4, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }},
	"F64": {8, func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }},
}

// read fills values from r, by way of chunk.
func (f floatType) read(values []float64, r io.Reader, chunk []byte) error {
	for part := range slices.Chunk(values, len(chunk)/f.size) {
		if _, err := io.ReadFull(r, chunk[:len(part)*f.size]); err != nil {
			return err
		}
		for i := range part {
			part[i] = f.value(chunk[i*f.size:])
		}
	}
	return nil
}
