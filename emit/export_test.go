package emit

import (
	"testing"

	"github.com/nngen-go/nngen/emit/internal/vector"
)

// TreatAsHuge has packages printed as those with very many kernels are, until the test ends.
func TreatAsHuge(t *testing.T) {
	usual := manyKernels
	manyKernels = 1
	t.Cleanup(func() { manyKernels = usual })
}

// LimitRegisters leaves each target so many vector registers, until the test ends.
func LimitRegisters(t *testing.T, registers int) {
	usual := newVectorFile
	newVectorFile = func(target vector.Target, options vector.Options) *vector.File {
		f := usual(target, options)
		f.Registers = registers
		return f
	}
	t.Cleanup(func() { newVectorFile = usual })
}

// LimitFiles has embedded data cut into files of so many bytes, and used in place however small, until the test ends.
func LimitFiles(t *testing.T, bytes int) {
	file, copied := maxFileBytes, maxCopiedBytes
	maxFileBytes, maxCopiedBytes = bytes, 0
	t.Cleanup(func() { maxFileBytes, maxCopiedBytes = file, copied })
}
