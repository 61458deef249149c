package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// The format has no integers of 4 bits. Two of those share a byte, the first in its low half, and each row begins a byte.

func (t *ModelTensor) isWhole() bool  { return t.Type != "" && t.Type != "float16" }
func (t *ModelTensor) isSigned() bool { return t.Type == "int8" || t.Type == "int4" }
func (t *ModelTensor) isPacked() bool { return t.Type == "int4" || t.Type == "uint4" }

// fileType is t's dtype in a file of floats of size bytes.
func (t *ModelTensor) fileType(size int) string {
	switch {
	case t.isSigned():
		return "I8"
	case t.isWhole():
		return "U8"
	case t.Type == "float16":
		return "F16"
	}
	return fmt.Sprint("F", 8*size)
}

func (t *ModelTensor) fileShape() []int {
	shape := slices.Clone(t.Shape)
	if last := len(shape) - 1; t.isPacked() {
		shape[last] = (shape[last] + 1) / 2
	}
	return shape
}

// unpack puts the values in some bytes, of which the first has the index i. It returns the index after the last.
func (t *ModelTensor) unpack(data []byte, i int, put func(i int, v float64)) int {
	width := t.Shape[len(t.Shape)-1]
	for _, b := range data {
		low, high := float64(b&15), float64(b>>4)
		if t.isSigned() {
			low, high = float64(int8(b<<4)>>4), float64(int8(b)>>4)
		}
		put(i, low)
		i++
		if i%width != 0 {
			put(i, high)
			i++
		}
	}
	return i
}

// append adds v, the value at index i, to the bytes of those before it.
func (t *ModelTensor) append(data []byte, size int, v float64, i int) []byte {
	switch {
	case t.Type == "":
		return AppendFloat(data, size, v)
	case !t.isWhole():
		return binary.LittleEndian.AppendUint16(data, ToHalf(v))
	case !t.isPacked():
		return append(data, byte(int(v)))
	case i%t.Shape[len(t.Shape)-1]%2 == 0:
		return append(data, byte(int(v)&15))
	}
	data[len(data)-1] |= byte(int(v) << 4)
	return data
}

// round brings v, the weight at index i, into t's type, or else into floats of size bytes.
func (t *ModelTensor) round(v float64, size int, name string, i int) (float64, error) {
	if t.Type == "" {
		return roundWeight(v, size, name, i)
	}
	low, high := 0.0, 255.0
	if t.isPacked() {
		high = 15
	}
	if t.isSigned() {
		low, high = -(high+1)/2, (high-1)/2
	}
	if !t.isWhole() {
		if rounded := FromHalf(ToHalf(v)); math.Abs(rounded) <= math.MaxFloat64 {
			return rounded, nil
		}
	} else if v == math.Trunc(v) && v >= low && v <= high {
		return v, nil
	}
	return 0, fmt.Errorf("tensor %q holds %v at index %d, but it is stored as %s, which has no such number", name, v, i, t.Type)
}

// AppendFloat appends the little-endian bits of v as a float of size bytes.
func AppendFloat(data []byte, size int, v float64) []byte {
	if size == 4 {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
}

// roundWeight rounds v, the weight at index i of a tensor, to a finite float of size bytes.
func roundWeight(v float64, size int, tensor string, i int) (float64, error) {
	rounded := v
	if size == 4 {
		rounded = float64(float32(v))
	}
	switch {
	case math.Abs(rounded) <= math.MaxFloat64:
		return rounded, nil
	case math.Abs(v) <= math.MaxFloat64:
		return 0, fmt.Errorf("tensor %q holds %v at index %d, too large for float32; use precision = \"float64\"", tensor, v, i)
	}
	return 0, fmt.Errorf("tensor %q holds %v at index %d; weights must be finite", tensor, v, i)
}

// numberFormat returns the size and the reader of a type of weights, or else 0 and nil.
func numberFormat(dtype string) (size int, decode func([]byte) float64) {
	le := binary.LittleEndian
	switch dtype {
	case "I8":
		return 1, func(b []byte) float64 { return float64(int8(b[0])) }
	case "U8":
		return 1, func(b []byte) float64 { return float64(b[0]) }
	case "F16":
		return 2, func(b []byte) float64 { return FromHalf(le.Uint16(b)) }
	case "BF16":
		return 2, func(b []byte) float64 { return float64(math.Float32frombits(uint32(le.Uint16(b)) << 16)) }
	case "F32":
		return 4, func(b []byte) float64 { return float64(math.Float32frombits(le.Uint32(b))) }
	case "F64":
		return 8, func(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }
	}
	return 0, nil
}

// FromHalf decodes an IEEE 754 half-precision number.
func FromHalf(bits uint16) float64 {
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

// ToHalf encodes the half-precision number that is nearest to v. A tie goes to the even one.
func ToHalf(v float64) uint16 {
	const infinity, smallestNormal, overflow = 0x7c00, 0x1p-14, 65520
	sign, size := uint16(math.Float64bits(v)>>63<<15), math.Abs(v)
	switch {
	case math.IsNaN(v):
		return infinity | 1<<9
	case size >= overflow:
		return sign | infinity
	}
	_, exponent := math.Frexp(max(size, smallestNormal))
	// The leading 1 of the fraction adds to the exponent, as does a fraction that is rounded up to 2.
	return sign | (uint16(exponent+13)<<10 + uint16(math.RoundToEven(math.Ldexp(size, 11-exponent))))
}
