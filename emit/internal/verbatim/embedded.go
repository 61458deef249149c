package verbatim

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"unsafe"
)

// nnEmbedding says how an array of scalars was cut into files of one size. Laid end to end, they hold a head and then
// the array, in little-endian order. Each file begins with a mark; the head keeps the bytes that the marks cover.
type nnEmbedding struct {
	name       string // for messages
	head, size int    // in bytes; size is that of each file
	checksum   uint32 // of the array
	copied     bool   // it is small, and so is better off on the heap, where it begins a cache line
}

// nnEmbedded returns the array in some files. The linker sorts data by size, so it lays them end to end, and they
// can be used where they are: only the pages that are read then come into memory. Go does not promise that order.
func nnEmbedded[T any](e nnEmbedding, files ...[]byte) *T {
	const markBytes = 16
	for i, file := range files {
		mark := binary.LittleEndian.AppendUint64([]byte("nngen\x00\x00\x00"), uint64(i)<<32|uint64(e.checksum))
		if len(file) != e.size || string(file[:markBytes]) != string(mark) {
			e.refuse()
		}
		copy(file, files[0][i*markBytes:][:markBytes])
	}
	files[0] = files[0][e.head:]
	littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	if !e.copied && littleEndian && nnIsOneArray(files) {
		return (*T)(unsafe.Pointer(&files[0][0]))
	}
	array := new(T)
	data := unsafe.Slice((*byte)(unsafe.Pointer(array)), unsafe.Sizeof(*array))
	for rest := data; len(rest) > 0; files = files[1:] {
		rest = rest[copy(rest, files[0]):]
	}
	if crc32.ChecksumIEEE(data) != e.checksum {
		e.refuse()
	}
	for size := unsafe.Sizeof(nnScalar(0)); !littleEndian && len(data) > 0; data = data[size:] {
		slices.Reverse(data[:size])
	}
	return array
}

func (e nnEmbedding) refuse() {
	panic(e.name + " is damaged, or is not from the same run of nngen gen as the rest; " +
		`generate the package again, or run "git lfs pull" if Git LFS holds it`)
}

// nnIsOneArray reports whether files lie end to end, from an address that suits a scalar.
func nnIsOneArray(files [][]byte) bool {
	next := uintptr(unsafe.Pointer(&files[0][0]))
	for _, file := range files {
		if uintptr(unsafe.Pointer(&file[0])) != next || next%unsafe.Sizeof(nnScalar(0)) != 0 {
			return false
		}
		next += uintptr(len(file))
	}
	return true
}
