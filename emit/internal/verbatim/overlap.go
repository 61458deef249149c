package verbatim

import (
	"unsafe"
)

// nnOverlap reports whether m values from a on share memory with n values from b on.
func nnOverlap[A, B any](a *A, m int, b *B, n int) bool {
	aBytes, bBytes := uintptr(m)*unsafe.Sizeof(*a), uintptr(n)*unsafe.Sizeof(*b)
	distance := uintptr(unsafe.Pointer(b)) - uintptr(unsafe.Pointer(a)) // wraps round if b comes first
	return distance < aBytes && bBytes > 0 || -distance < bBytes && aBytes > 0
}

// nnFirst points to the first of some rows, if there are any.
func nnFirst[Row any](rows []Row) *Row { return unsafe.SliceData(rows) }
