package verbatim

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// MarshalBinary returns w as a safetensors file, with each tensor in row-major order.
// It refuses a weight that is not finite.
func (w *Weights) MarshalBinary() ([]byte, error) {
	size := binary.Size(nnScalar(0))
	header, end := map[string]any{"__metadata__": nnMetadata}, 0
	for _, t := range Tensors {
		begin := end
		end += size * nnLen(t)
		header[nnStoredName(t)] = nnEntry{fmt.Sprint("F", 8*size), t.Shape, []int{begin, end}}
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte(" "), -len(text)&7)...) // aligns the values
	data := make([]byte, 0, 8+len(text)+end)
	data = append(binary.LittleEndian.AppendUint64(data, uint64(len(text))), text...)
	for _, t := range Tensors {
		for i := range nnLen(t) {
			switch v := w[nnIndex(t, i)]; {
			case !nnFinite(v):
				return nil, fmt.Errorf("weights: tensor %q holds %v at index %d", t.Name, v, i)
			case size == 4:
				data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
			default:
				data = binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(v)))
			}
		}
	}
	return data, nil
}

// UnmarshalBinary sets w from a safetensors file of F16, BF16, F32 or F64 tensors, such as
// one from [Weights.MarshalBinary], nngen train or a PyTorch state dict. It refuses a file that
// is damaged, is another model's or has a weight that is not finite, and then leaves w as it was.
func (w *Weights) UnmarshalBinary(data []byte) error {
	entries, values, err := nnSplitFile(data)
	if err != nil {
		return fmt.Errorf("weights: %w", err)
	}
	read := new(Weights)
	for _, t := range Tensors {
		name := nnStoredName(t)
		if _, ok := entries[name]; !ok {
			name = t.Name
		}
		e, ok := entries[name]
		if !ok {
			return fmt.Errorf("weights: tensor %q is missing", nnStoredName(t))
		}
		if err := nnReadTensor(read, t, e, values[e.Offsets[0]:e.Offsets[1]]); err != nil {
			return fmt.Errorf("weights: tensor %q %w", name, err)
		}
		delete(entries, name)
	}
	var others []string
	for name, e := range entries {
		// A state dict's integers and booleans are counters and masks, not weights.
		if size, _ := nnFormat(e.Type); size > 0 {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("weights: tensor %q belongs to another model", slices.Min(others))
	}
	*w = *read
	return nil
}

// nnEntry is a tensor's line in the header of a safetensors file.
type nnEntry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets []int  `json:"data_offsets"`
}

func nnStoredName(t Tensor) string {
	if name, ok := nnStoredNames[t.Name]; ok {
		return name
	}
	return t.Name
}

// nnSplitFile checks a file's header, and returns its entries and the bytes that they share out.
func nnSplitFile(data []byte) (entries map[string]nnEntry, values []byte, err error) {
	if len(data) <= 8 || data[8] != '{' || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
		return nil, nil, errors.New("the file is cut short, or is not in the safetensors format")
	}
	end := 8 + binary.LittleEndian.Uint64(data)
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[8:end], &header); err != nil {
		return nil, nil, fmt.Errorf("the header is damaged: %w", err)
	}
	entries, values = map[string]nnEntry{}, data[end:]
	var spans [][]int
	for name, text := range header {
		if name == "__metadata__" {
			if err := nnCheckMetadata(text); err != nil {
				return nil, nil, err
			}
			continue
		}
		var e nnEntry
		if json.Unmarshal(text, &e) != nil || len(e.Offsets) != 2 {
			return nil, nil, fmt.Errorf("the header of tensor %q is damaged", name)
		}
		entries[name], spans = e, append(spans, e.Offsets)
	}
	slices.SortFunc(spans, slices.Compare[[]int])
	next := 0
	for _, span := range spans {
		if span[0] != next || span[1] < next {
			return nil, nil, errors.New("the header is damaged: its tensors overlap or leave gaps")
		}
		next = span[1]
	}
	if next != len(values) {
		return nil, nil, fmt.Errorf("the file is cut short or damaged: it has %d bytes of values, but claims %d", len(values), next)
	}
	return entries, values, nil
}

// nnCheckMetadata compares what both the file and this package state. Each value is a JSON text.
func nnCheckMetadata(text []byte) error {
	var metadata map[string]string
	if err := json.Unmarshal(text, &metadata); err != nil {
		return fmt.Errorf("the metadata is damaged: %w", err)
	}
	for key, want := range nnMetadata {
		if got, ok := metadata[key]; ok && nnRespell(got) != nnRespell(want) {
			return fmt.Errorf("the file has %s %.200s, but this package needs %.200s", key, got, want)
		}
	}
	return nil
}

// nnRespell gives all JSON texts of one meaning the same spelling.
func nnRespell(text string) string {
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return fmt.Sprintf("%#v", value)
}

func nnReadTensor(w *Weights, t Tensor, e nnEntry, values []byte) error {
	size, decode := nnFormat(e.Type)
	isScalar := len(e.Shape) == 0 && nnLen(t) == 1
	switch {
	case size == 0:
		return fmt.Errorf("has type %q, not F16, BF16, F32 or F64", e.Type)
	case !isScalar && !slices.Equal(e.Shape, t.Shape):
		return fmt.Errorf("has shape %v, not %v", e.Shape, t.Shape)
	case len(values) != size*nnLen(t):
		return fmt.Errorf("has %d bytes, not %d", len(values), size*nnLen(t))
	}
	for i := range nnLen(t) {
		v := decode(values[size*i:])
		if !nnFinite(nnScalar(v)) {
			return fmt.Errorf("holds %v at index %d, which is not a finite %T", v, i, nnScalar(0))
		}
		w[nnIndex(t, i)] = nnScalar(v)
	}
	return nil
}

// nnFormat returns the size and the reader of a floating-point type, or else 0 and nil.
func nnFormat(dtype string) (size int, decode func([]byte) float64) {
	le := binary.LittleEndian
	switch dtype {
	case "F16":
		return 2, func(b []byte) float64 { return nnFromHalf(le.Uint16(b)) }
	case "BF16":
		return 2, func(b []byte) float64 { return float64(math.Float32frombits(uint32(le.Uint16(b)) << 16)) }
	case "F32":
		return 4, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }
	case "F64":
		return 8, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }
	}
	return 0, nil
}

// nnFromHalf decodes an IEEE 754 half-precision number.
func nnFromHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

func nnFinite(v nnScalar) bool { return math.Abs(float64(v)) <= math.MaxFloat64 }
