package verbatim

import (
	"syscall"
	"unsafe"
)

// nnMove copies a value of the executable to fresh memory, and gives back its pages as it goes. Writing to those instead would
// leave it in small pages, through which a short call reads its weights a sixth more slowly.
func nnMove[T any](value *T) *T {
	const hugePage = 2 << 20
	from := unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
	room, err := syscall.Mmap(-1, 0, len(from)+hugePage, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return value // which is only slower
	}
	to := room[nnToBoundary(room, hugePage):][:len(from)]
	_ = syscall.Madvise(to, syscall.MADV_HUGEPAGE)
	page := syscall.Getpagesize()
	done := copy(to, from[:min(len(from), nnToBoundary(from, page))]) // its first and last pages hold other data too
	for done < len(from) {
		part := from[done:min(len(from), done+hugePage)]
		done += copy(to[done:], part)
		_ = syscall.Madvise(part[:len(part)/page*page], syscall.MADV_DONTNEED)
	}
	return (*T)(unsafe.Pointer(&to[0]))
}

// nnToBoundary is how many bytes of some memory come before an address that a size divides.
func nnToBoundary(memory []byte, size int) int {
	return int(-uintptr(unsafe.Pointer(&memory[0])) % uintptr(size))
}
