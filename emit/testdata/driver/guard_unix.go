//go:build linux || darwin

package main

import (
	"log"
	"os"
	"syscall"
	"unsafe"
)

// guarded returns memory that ends at a page which may not be touched. Its free fails if
// anything was written just before it.
func guarded(size int) (memory unsafe.Pointer, free func()) {
	size = max(size, 1) // Go checks a pointer to an empty array for nil by reading there
	page := os.Getpagesize()
	end := (size/page + 2) * page
	pages, err := syscall.Mmap(-1, 0, end+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		err = syscall.Mprotect(pages[end:], syscall.PROT_NONE)
	}
	if err != nil {
		log.Fatal(err)
	}
	const canary = 0xa5
	before := pages[end-size-256 : end-size]
	for i := range before {
		before[i] = canary
	}
	return unsafe.Pointer(&pages[end-size]), func() {
		for _, b := range before {
			if b != canary {
				log.Fatal("memory before an argument was written")
			}
		}
		_ = syscall.Munmap(pages)
	}
}
