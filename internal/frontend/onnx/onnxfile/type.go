package onnxfile

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/x448/float16"
)

// Type is the type of a tensor's elements, numbered as in ONNX.
type Type int

// The types that nngen can read.
const (
	Undefined Type = 0
	Float32   Type = 1
	Uint8     Type = 2
	Int8      Type = 3
	Uint16    Type = 4
	Int16     Type = 5
	Int32     Type = 6
	Int64     Type = 7
	String    Type = 8
	Bool      Type = 9
	Float16   Type = 10
	Float64   Type = 11
	Uint32    Type = 12
	Uint64    Type = 13
	BFloat16  Type = 16
)

var little = binary.LittleEndian

var types = [...]struct {
	name  string
	width int
	read  func([]byte) float64
}{
	Float32:  {"float32", 4, func(b []byte) float64 { return float64(math.Float32frombits(little.Uint32(b))) }},
	Float64:  {"float64", 8, func(b []byte) float64 { return math.Float64frombits(little.Uint64(b)) }},
	Float16:  {"float16", 2, func(b []byte) float64 { return float64(float16.Frombits(little.Uint16(b)).Float32()) }},
	BFloat16: {"bfloat16", 2, func(b []byte) float64 { return float64(math.Float32frombits(uint32(little.Uint16(b)) << 16)) }},
	Bool:     {"bool", 1, func(b []byte) float64 { return float64(min(b[0], 1)) }},
	Uint8:    {"uint8", 1, func(b []byte) float64 { return float64(b[0]) }},
	Uint16:   {"uint16", 2, func(b []byte) float64 { return float64(little.Uint16(b)) }},
	Uint32:   {"uint32", 4, func(b []byte) float64 { return float64(little.Uint32(b)) }},
	Uint64:   {"uint64", 8, func(b []byte) float64 { return float64(little.Uint64(b)) }},
	Int8:     {"int8", 1, func(b []byte) float64 { return float64(int8(b[0])) }},
	Int16:    {"int16", 2, func(b []byte) float64 { return float64(int16(little.Uint16(b))) }},
	Int32:    {"int32", 4, func(b []byte) float64 { return float64(int32(little.Uint32(b))) }},
	Int64:    {"int64", 8, func(b []byte) float64 { return float64(int64(little.Uint64(b))) }},
	String:   {name: "string"},
}

func (t Type) known() bool { return t >= 0 && int(t) < len(types) && types[t].name != "" }

func (t Type) String() string {
	if !t.known() {
		return fmt.Sprintf("ONNX type %d", int(t))
	}
	return types[t].name
}

// width is the size of an element in bytes, or 0 if t is not a number that nngen reads.
func (t Type) width() int {
	if !t.known() {
		return 0
	}
	return types[t].width
}

// IsNumber reports whether Tensor.Load can read elements of type t.
func (t Type) IsNumber() bool { return t.width() > 0 }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t == Float32 || t == Float64 || t == Float16 || t == BFloat16 }

// Round converts x to t as the Cast operator does.
func (t Type) Round(x float64) float64 {
	switch t {
	case Float64:
		return x
	case Float32:
		return float64(float32(x))
	case Float16:
		return float64(float16.Fromfloat32(float32(x)).Float32())
	case BFloat16:
		fraction, exponent := math.Frexp(x)
		return float64(float32(math.Ldexp(math.RoundToEven(fraction*256), exponent-8)))
	case Bool:
		if x == 0 {
			return 0
		}
		return 1
	case Int64, Uint64:
		return math.Trunc(x)
	default: // the narrower integers wrap around
		var bits [8]byte
		little.PutUint64(bits[:], uint64(int64(x)))
		return types[t].read(bits[:])
	}
}
