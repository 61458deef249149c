// Package routine holds what all back ends agree on: how a generated function is called,
// and what its kernels are named.
package routine

import (
	"fmt"
	"strings"

	"github.com/nngen-go/nngen/schedule/kernel"
)

// Routine is a function that a back end must print.
type Routine struct {
	Name    string
	Params  []Param
	Program *kernel.Program
}

// Param is a pointer to an array, or a slice of arrays.
type Param struct {
	Name  string
	Type  string // of the array
	Slice bool
}

// Samples is the parameter whose length is the size of a batch.
const Samples = "xs"

// EyeSymbol is the package's variable for kernel.Eye. Its 1 is in the middle.
const EyeSymbol = "nnEye"

// Names gives each distinct kernel one name, from what it does.
type Names struct {
	byKernel map[*kernel.Kernel]string
	byKey    map[string]string
	counts   map[string]int
}

// Of returns the name of k, and whether it is new.
func (n *Names) Of(k *kernel.Kernel) (name string, isNew bool) {
	if n.byKernel == nil {
		*n = Names{map[*kernel.Kernel]string{}, map[string]string{}, map[string]int{}}
	}
	if name, ok := n.byKernel[k]; ok {
		return name, false
	}
	key := k.Key()
	name, known := n.byKey[key]
	if !known {
		words := k.Words()
		for _, word := range words[:min(2, len(words))] {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
		n.counts[name]++
		name = fmt.Sprint("nn", name, n.counts[name])
	}
	n.byKernel[k], n.byKey[key] = name, name
	return name, !known
}
