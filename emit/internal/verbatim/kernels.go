package verbatim

import (
	"unsafe"
)

// nnFlat views rows as the values in them.
func nnFlat[Row any](rows []Row) []nnScalar {
	width := unsafe.Sizeof(rows[0]) / unsafe.Sizeof(nnScalar(0))
	return unsafe.Slice((*nnScalar)(unsafe.Pointer(unsafe.SliceData(rows))), len(rows)*int(width))
}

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
