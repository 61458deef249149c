package onnxfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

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

	Float8E4M3FN   Type = 17
	Float8E4M3FNUZ Type = 18
	Float8E5M2     Type = 19
	Float8E5M2FNUZ Type = 20
	Uint4          Type = 21
	Int4           Type = 22
	Float4E2M1     Type = 23
	Float8E8M0     Type = 24
	Uint2          Type = 25
	Int2           Type = 26
)

var little = binary.LittleEndian

type class int

const (
	unsigned class = iota
	signed
	float
	smallFloat
)

var types = [...]struct {
	name  string
	bits  int
	class class
	read  func(bits uint64) float64 // for floats
}{
	Bool: {name: "bool", bits: 8}, String: {name: "string"},

	Uint2: {name: "uint2", bits: 2}, Int2: {name: "int2", bits: 2, class: signed},
	Uint4: {name: "uint4", bits: 4}, Int4: {name: "int4", bits: 4, class: signed},
	Uint8: {name: "uint8", bits: 8}, Int8: {name: "int8", bits: 8, class: signed},
	Uint16: {name: "uint16", bits: 16}, Int16: {name: "int16", bits: 16, class: signed},
	Uint32: {name: "uint32", bits: 32}, Int32: {name: "int32", bits: 32, class: signed},
	Uint64: {name: "uint64", bits: 64}, Int64: {name: "int64", bits: 64, class: signed},

	Float64:  {"float64", 64, float, math.Float64frombits},
	Float32:  {"float32", 32, float, func(b uint64) float64 { return float64(math.Float32frombits(uint32(b))) }},
	Float16:  {"float16", 16, float, half},
	BFloat16: {"bfloat16", 16, float, func(b uint64) float64 { return float64(math.Float32frombits(uint32(b) << 16)) }},

	Float8E5M2:     {"float8e5m2", 8, smallFloat, func(b uint64) float64 { return half(b << 8) }},
	Float8E4M3FN:   {"float8e4m3fn", 8, smallFloat, finite(4, 3, 7, 0x7f, 0xff)},
	Float8E4M3FNUZ: {"float8e4m3fnuz", 8, smallFloat, finite(4, 3, 8, 0x80)},
	Float8E5M2FNUZ: {"float8e5m2fnuz", 8, smallFloat, finite(5, 2, 16, 0x80)},
	Float4E2M1:     {"float4e2m1", 4, smallFloat, finite(2, 1, 1)},
	Float8E8M0:     {"float8e8m0", 8, smallFloat, powerOfTwo},
}

func half(bits uint64) float64 { return float64(float16.Frombits(uint16(bits)).Float32()) }

// finite reads a format without infinities, from its bits of exponent and fraction, its bias and its NaNs.
func finite(exponentBits, fractionBits, bias int, nans ...uint64) func(uint64) float64 {
	return func(bits uint64) float64 {
		if slices.Contains(nans, bits) {
			return math.NaN()
		}
		exponent, fraction := int(bits>>fractionBits)%(1<<exponentBits), int(bits)%(1<<fractionBits)
		x := math.Ldexp(float64(fraction+min(exponent, 1)<<fractionBits), max(exponent, 1)-bias-fractionBits)
		if bits>>(exponentBits+fractionBits) != 0 {
			return -x
		}
		return x
	}
}

func powerOfTwo(bits uint64) float64 {
	if bits == 0xff {
		return math.NaN()
	}
	return math.Ldexp(1, int(bits)-127)
}

// decode gives the number that the low bits stand for.
func (t Type) decode(bits uint64) float64 {
	switch info, unused := &types[t], 64-types[t].bits; {
	case info.read != nil:
		return info.read(bits << unused >> unused)
	case info.class == signed:
		return float64(int64(bits) << unused >> unused)
	case t == Bool:
		return float64(min(bits&0xff, 1))
	default:
		return float64(bits << unused >> unused)
	}
}

// element reads element i of little-endian data. Elements of less than a byte fill each from its low end.
func (t Type) element(data []byte, i int) float64 {
	switch bits := types[t].bits; bits {
	case 64:
		return t.decode(little.Uint64(data[8*i:]))
	case 32:
		return t.decode(uint64(little.Uint32(data[4*i:])))
	case 16:
		return t.decode(uint64(little.Uint16(data[2*i:])))
	default:
		return t.decode(uint64(data[i/(8/bits)]) >> (i % (8 / bits) * bits))
	}
}

func (t Type) known() bool { return t >= 0 && int(t) < len(types) && types[t].name != "" }

func (t Type) String() string {
	if !t.known() {
		return fmt.Sprintf("ONNX type %d", int(t))
	}
	return types[t].name
}

// width is the size of an element in bytes, rounded up, or 0 if t is not a number that nngen reads.
func (t Type) width() int {
	if !t.known() {
		return 0
	}
	return (types[t].bits + 7) / 8
}

// bytes is the size of count elements.
func (t Type) bytes(count int) int64 { return (int64(count)*int64(types[t].bits) + 7) / 8 }

// IsNumber reports whether Tensor.Load can read elements of type t.
func (t Type) IsNumber() bool { return t.width() > 0 }

// IsFloat reports whether t is a floating-point type of 16 bits or more.
func (t Type) IsFloat() bool { return t.known() && types[t].class == float }

// IsSmallFloat reports whether t is a floating-point type of 8 bits or fewer, which Round cannot give.
func (t Type) IsSmallFloat() bool { return t.known() && types[t].class == smallFloat }

// Integer gives the width and the signedness of a type of whole numbers, and 0 bits for any other.
func (t Type) Integer() (bits int, isSigned bool) {
	switch {
	case !t.IsNumber() || types[t].read != nil:
		return 0, false
	case t == Bool:
		return 1, false
	}
	return types[t].bits, types[t].class == signed
}

// Round gives the float of type t that is nearest to x. Other types leave x as it is.
func (t Type) Round(x float64) float64 {
	switch t {
	case Float32:
		return float64(float32(x))
	case Float16:
		return float64(float16.Fromfloat32(float32(x)).Float32())
	case BFloat16:
		fraction, exponent := math.Frexp(x)
		return float64(float32(math.Ldexp(math.RoundToEven(fraction*256), exponent-8)))
	}
	return x
}
