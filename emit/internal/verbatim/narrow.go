package verbatim

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"
)

// nnAs views scalars as elements of another type.
func nnAs[T any](scalars []nnScalar) []T {
	var element T
	count := uintptr(len(scalars)) * unsafe.Sizeof(scalars[0]) / unsafe.Sizeof(element)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(scalars))), count)
}

// nnFloat16 is a finite number, in little-endian order.
type nnFloat16 [2]byte

func (h nnFloat16) widen() nnScalar {
	bits := uint32(h[1]&0x80)<<24 | uint32(h[1]&0x7f)<<21 | uint32(h[0])<<13
	return nnScalar(math.Float32frombits(bits) * 0x1p112) // the difference of the exponents' biases
}

// nnDotBytes adds up the products of the bytes of a, unsigned, with those of b, signed.
func nnDotBytes(a, b int32) int32 {
	return int32(uint8(a))*int32(int8(b)) + int32(uint8(a>>8))*int32(int8(b>>8)) +
		int32(uint8(a>>16))*int32(int8(b>>16)) + int32(uint32(a)>>24)*(b>>24)
}

func nnIntProduct(a, b nnScalar) int32 { return int32(a) * int32(b) }

// nnKeepBytes undoes what nnEmbedded has done, on a big-endian machine, to data that is not scalars.
func nnKeepBytes(data []nnScalar) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return
	}
	for i := range data {
		slices.Reverse(nnAs[byte](data[i : i+1]))
	}
}

// nnPacked says where the elements of a tensor lie among the data that predictions read.
type nnPacked struct {
	array   int // which of those that nnUnpack is given
	bits    int // of an element; of 16, it is an nnFloat16, and of 32 an nnScalar
	signed  bool
	origin  nnScalar // what has been subtracted from each
	offset  int      // in elements, as are the strides
	strides []int
	// Along one axis, each group of elements lies together, and the stride is that of the groups.
	axis, group int
	// Along another, each panelWidth of such groups lies together, if that is not 0, and the stride is that of the panels.
	panelAxis, panelWidth int
}

// nnUnpack widens each of Tensors.
func nnUnpack(tensors []nnPacked, arrays ...[]nnScalar) *Weights {
	w := new(Weights)
	for i, t := range Tensors {
		tensors[i].unpack(w[t.Offset:], t, arrays[tensors[i].array], 0, tensors[i].offset)
	}
	return w
}

// unpack goes through the axes of t from the given one on.
func (p *nnPacked) unpack(to []nnScalar, t Tensor, data []nnScalar, axis, at int) {
	if axis == len(t.Shape) {
		to[0] = p.element(data, at)
		return
	}
	together, apart := 1, 1
	switch {
	case axis == p.panelAxis && p.panelWidth > 0:
		together, apart = p.panelWidth, p.group
	case axis == p.axis:
		together = p.group
	}
	for i := range t.Shape[axis] {
		p.unpack(to[i*t.Strides[axis]:], t, data, axis+1, at+i/together*p.strides[axis]+i%together*apart)
	}
}

func (p *nnPacked) element(data []nnScalar, at int) nnScalar {
	switch {
	case p.bits == 32:
		return data[at]
	case p.bits == 16:
		return nnAs[nnFloat16](data)[at].widen()
	case p.bits == 4:
		return nnScalar(nnAs[uint8](data)[at/2]>>(at%2*4)&15) + p.origin
	case p.signed:
		return nnScalar(nnAs[int8](data)[at]) + p.origin
	default:
		return nnScalar(nnAs[uint8](data)[at]) + p.origin
	}
}
