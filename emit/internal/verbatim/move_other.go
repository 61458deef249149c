//go:build !linux

package verbatim

import (
	"unsafe"
)

// nnMove moves a value back to the start of its line. Its data file has a head of at least a line, which makes the room.
func nnMove[T any](value *T) *T {
	from := unsafe.Pointer(value)
	to := unsafe.Add(from, -nnIntoLine(value))
	copy(unsafe.Slice((*byte)(to), unsafe.Sizeof(*value)), unsafe.Slice((*byte)(from), unsafe.Sizeof(*value)))
	return (*T)(to)
}
