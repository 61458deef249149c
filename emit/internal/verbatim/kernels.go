package verbatim

import (
	"unsafe"
)

// nnFlat views rows as the values in them.
func nnFlat[Row any](rows []Row) []nnScalar {
	width := unsafe.Sizeof(rows[0]) / unsafe.Sizeof(nnScalar(0))
	return unsafe.Slice((*nnScalar)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*int(width))
}

// nnFar is an index into a Jacobian that only a 64-bit machine can hold.
func nnFar(index int64) int { return int(index) }

func nnIfLess(a, b, then, otherwise nnScalar) nnScalar {
	if a < b {
		return then
	}
	return otherwise
}

func nnIfEqual(a, b, then, otherwise nnScalar) nnScalar {
	if a == b {
		return then
	}
	return otherwise
}
