package emit

import "testing"

// TreatAsHuge has packages printed as those with very many kernels are, until the test ends.
func TreatAsHuge(t *testing.T) {
	usual := manyKernels
	manyKernels = 1
	t.Cleanup(func() { manyKernels = usual })
}
