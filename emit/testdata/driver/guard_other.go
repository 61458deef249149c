//go:build !linux && !darwin

package main

import "unsafe"

func guarded(size int) (memory unsafe.Pointer, free func()) {
	return unsafe.Pointer(&make([]uint64, size/8+1)[0]), func() {}
}
