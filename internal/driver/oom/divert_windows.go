package oom

import (
	"os"

	"golang.org/x/sys/windows"
)

// diverted is kept from the collector, which would close it.
var diverted *os.File

// divertRuntime sets the handle that the runtime looks up whenever it prints.
func divertRuntime(to *os.File) {
	diverted = to
	_ = windows.SetStdHandle(windows.STD_ERROR_HANDLE, windows.Handle(to.Fd()))
}
