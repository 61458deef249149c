package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
)

// MetadataKey is the one name in a header that is no tensor's.
const MetadataKey = "__metadata__"

// chunkBytes is how much is converted at a time.
const chunkBytes = 1 << 16

// ModelTensor is a tensor of a model. It is written under the first of its Stored names, if it has
// any, and read under whichever of those and its own Name comes first.
type ModelTensor struct {
	Name   string
	Stored []string
	Shape  []int
	Type   string // "int8", "uint8", "int4", "uint4" or "float16"; empty for the model's precision
}

func (t ModelTensor) names() []string { return append(slices.Clip(t.Stored), t.Name) }

func (t ModelTensor) len() int { return countValues(t.Shape) }

func countValues(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

// fileEntry is a tensor's line in the header.
type fileEntry struct {
	Type    string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
	name    string
}

// TensorFile is a file whose header has been read, and checked against its size.
type TensorFile struct {
	Metadata map[string]string
	entries  []fileEntry // in the order of their values
	values   *io.SectionReader
}

// OpenTensors reads the header of a file of so many bytes.
func OpenTensors(r io.ReaderAt, size int64) (*TensorFile, error) {
	const maxHeader = 32 << 20 // a description at its limits needs less
	file, lead := io.NewSectionReader(r, 0, size), make([]byte, 9)
	if _, err := io.ReadFull(file, lead); err != nil {
		return nil, fmt.Errorf("the file is cut short: it has only %d bytes", size)
	}
	length := binary.LittleEndian.Uint64(lead)
	switch {
	case lead[8] != '{':
		return nil, ErrOtherFormat
	case length > uint64(size-8):
		return nil, fmt.Errorf("the file is cut short or damaged: it has %d bytes, but claims a header of %d", size, length)
	case length > maxHeader:
		return nil, fmt.Errorf("the header has %d bytes, over the limit of %d", length, maxHeader)
	}
	text, start := make([]byte, length), 8+int64(length)
	if _, err := io.ReadFull(io.NewSectionReader(r, 8, size), text); err != nil {
		return nil, err
	}
	f := &TensorFile{values: io.NewSectionReader(r, start, size-start)}
	if err := f.parse(text); err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	return f, f.checkOffsets()
}

// ErrOtherFormat is the error for a file that does not begin as the format does.
var ErrOtherFormat = errors.New("not a safetensors file")

func (f *TensorFile) parse(text []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	if metadata, ok := fields[MetadataKey]; ok && json.Unmarshal(metadata, &f.Metadata) != nil {
		return errors.New("its metadata must map text to text")
	}
	delete(fields, MetadataKey)
	var damaged []string
	for name, field := range fields {
		e := fileEntry{name: name}
		if json.Unmarshal(field, &e) != nil || len(e.Offsets) != 2 {
			damaged = append(damaged, name)
		}
		f.entries = append(f.entries, e)
	}
	if damaged != nil {
		return fmt.Errorf("tensor %q needs a dtype, a shape and two data_offsets", slices.Min(damaged))
	}
	slices.SortFunc(f.entries, func(a, b fileEntry) int {
		return cmp.Or(slices.Compare(a.Offsets, b.Offsets), cmp.Compare(a.name, b.name))
	})
	return nil
}

// checkOffsets holds the tensors to the format's rule that they fill the rest of the file
// with no gap or overlap. So no file yields more values than it has bytes.
func (f *TensorFile) checkOffsets() error {
	next, size := int64(0), f.values.Size()
	for _, e := range f.entries {
		begin, end := e.Offsets[0], e.Offsets[1]
		if begin != next || end < begin {
			return fmt.Errorf("the header is damaged: tensor %q lies at bytes %d to %d, but should begin at %d", e.name, begin, end, next)
		}
		if end > size {
			return fmt.Errorf("the file is cut short: tensor %q ends at byte %d of the values, but there are only %d", e.name, end, size)
		}
		next = end
	}
	if next != size {
		return fmt.Errorf("the file is damaged: %d bytes follow the last tensor", size-next)
	}
	return nil
}

// Read calls put with the row-major values of each of a model's tensors, rounded to floats of size bytes.
// If the file is not that model's, it calls put not at all, and its error joins every way in which they differ.
func (f *TensorFile) Read(tensors []ModelTensor, size int, put func(tensor, i int, v float64)) error {
	matches, faults := f.match(tensors)
	if faults != nil {
		return errors.Join(faults...)
	}
	chunk := make([]byte, min(chunkBytes, f.values.Size()))
	for t, e := range matches {
		tensor, i := tensors[t], 0
		stored, decode := numberFormat(e.Type)
		for at := e.Offsets[0]; at < e.Offsets[1]; at += chunkBytes {
			part := chunk[:min(chunkBytes, e.Offsets[1]-at)]
			if n, err := f.values.ReadAt(part, at); n < len(part) {
				return fmt.Errorf("tensor %q: %w", e.name, err)
			}
			if tensor.isPacked() {
				i = tensor.unpack(part, i, func(i int, v float64) { put(t, i, v) })
				continue
			}
			for ; len(part) > 0; part, i = part[stored:], i+1 {
				v, err := tensor.round(decode(part), size, e.name, i)
				if err != nil {
					return err
				}
				put(t, i, v)
			}
		}
	}
	return nil
}

func (f *TensorFile) match(tensors []ModelTensor) (matches []fileEntry, faults []error) {
	left := map[string]fileEntry{}
	for _, e := range f.entries {
		left[e.name] = e
	}
	for _, t := range tensors {
		names := t.names()
		at := slices.IndexFunc(names, func(name string) bool { _, ok := left[name]; return ok })
		if at < 0 {
			faults = append(faults, fmt.Errorf("tensor %q of shape %v is missing; train again, or give its name in the file under [weight_names]", names[0], t.Shape))
			continue
		}
		e := left[names[at]]
		if fault := e.misfit(t); fault != "" {
			faults = append(faults, fmt.Errorf("tensor %q %s", e.name, fault))
		}
		matches = append(matches, e)
		delete(left, e.name)
	}
	for _, e := range f.entries {
		if _, ok := left[e.name]; ok && e.isWeight() {
			faults = append(faults, fmt.Errorf("tensor %q of shape %v belongs to no node of the description", e.name, e.Shape))
		}
	}
	return matches, faults
}

// isWeight is false for a state dict's integers and booleans, which are counters and masks.
func (e fileEntry) isWeight() bool {
	return !slices.Contains([]string{"BOOL", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"}, e.Type) || strings.HasSuffix(e.name, "_zero_point")
}

// misfit says why e cannot hold t, if it cannot.
func (e fileEntry) misfit(t ModelTensor) string {
	size, _ := numberFormat(e.Type)
	isScalar, shape := len(e.Shape) == 0 && t.len() == 1, t.fileShape()
	switch got, want := e.Offsets[1]-e.Offsets[0], int64(countValues(shape))*int64(size); {
	case t.isWhole() && e.Type != t.fileType(size):
		return fmt.Sprintf("has type %q, but the description stores it as %s; use the weights that were written with the description", e.Type, t.Type)
	case !t.isWhole() && size < 2:
		return fmt.Sprintf("has type %q; save it as F16, BF16, F32 or F64", e.Type)
	case !isScalar && !slices.Equal(e.Shape, shape):
		return fmt.Sprintf("has shape %v, but the description needs %v; restore the description's sizes, or train again", e.Shape, shape)
	case got != want:
		return fmt.Sprintf("is damaged: it has %d bytes, but its shape and type need %d", got, want)
	}
	return ""
}

// WriteTensors writes each tensor in its type, or else as floats of size bytes. each must yield the row-major values of a tensor.
func WriteTensors(w io.Writer, metadata map[string]string, tensors []ModelTensor, size int, each func(tensor int, yield func(float64) bool)) error {
	header, end := map[string]any{MetadataKey: metadata}, int64(0)
	for _, t := range tensors {
		stored, _ := numberFormat(t.fileType(size))
		begin := end
		end += int64(stored) * int64(countValues(t.fileShape()))
		header[t.names()[0]] = fileEntry{Type: t.fileType(size), Shape: t.fileShape(), Offsets: []int64{begin, end}}
	}
	text, err := json.Marshal(header)
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...) // aligns the values
	chunk := append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	for t := 0; t < len(tensors) && err == nil; t++ {
		tensor, name, count := &tensors[t], tensors[t].Name, 0
		each(t, func(v float64) bool {
			if v, err = tensor.round(v, size, name, count); err != nil {
				return false
			}
			chunk, count = tensor.append(chunk, size, v, count), count+1
			if full := len(chunk) - 1; full >= chunkBytes { // the last byte may have room for another value
				_, err = w.Write(chunk[:full])
				chunk = append(chunk[:0], chunk[full])
			}
			return err == nil
		})
		if err == nil && count != tensors[t].len() {
			err = fmt.Errorf("tensor %q has %d values, but its shape %v needs %d", name, count, tensors[t].Shape, tensors[t].len())
		}
	}
	if err == nil {
		_, err = w.Write(chunk)
	}
	return err
}

// SameJSON reports whether two texts are JSON of one meaning, as values of the metadata are compared.
func SameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// IsReordered reports whether a name in a list has another place in the JSON list that the metadata holds.
func IsReordered(stored string, names []string) bool {
	var trained []string
	_ = json.Unmarshal([]byte(stored), &trained) // what is no list states no order
	for i, name := range names {
		if at := slices.Index(trained, name); at >= 0 && at != i {
			return true
		}
	}
	return false
}
