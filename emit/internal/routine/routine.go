// Package routine holds what all back ends agree on: how a generated function is called,
// and what its kernels and tables are named.
package routine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Routine is a function that a back end must print.
type Routine struct {
	Name    string
	Params  []Param
	Program *kernel.Program
	// Extents are those of the program. They come in a parameter, as an array of ints.
	Extents []shapes.Extent
	// Pooled is set if scratch is too large for a stack, and comes as the last parameter.
	Pooled bool
}

// The names of those two parameters.
const (
	Extents = "extents"
	Scratch = "scratch"
)

// Round is the parameter that tells a program of tasks what to run: an array of two ints, the task and its round.
const Round = "round"

// Param is a pointer to an array, or a slice of arrays.
type Param struct {
	Name   string
	Type   string // of the array
	Slice  bool
	Nested bool // the array's elements are arrays
}

// InAssembly is the name by which assembly knows p. There, g is a register.
func (p Param) InAssembly() string {
	if p.Name == "g" {
		return "grad"
	}
	return p.Name
}

// InAssembly is r with the names by which assembly knows its parameters.
func (r Routine) InAssembly() Routine {
	r.Params = slices.Clone(r.Params)
	for i, p := range r.Params {
		r.Params[i].Name = p.InAssembly()
	}
	return r
}

// Param is that with a name, or zero.
func (r Routine) Param(name string) Param {
	if i := slices.IndexFunc(r.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return r.Params[i]
	}
	return Param{}
}

// Names gives one name to each distinct kernel and table of some routines.
type Names struct {
	Kernels []*kernel.Kernel // one of each, in the order of their first use
	Tables  []*kernel.Array  // likewise

	kernels map[*kernel.Kernel]string
	tables  map[*kernel.Array]string
}

// NewNames calls each kernel after the first node that uses it, and what it does.
// If apart is set, no two nodes share one, so that a profile tells them apart.
func NewNames(routines []Routine, apart bool) *Names {
	n := &Names{kernels: map[*kernel.Kernel]string{}, tables: map[*kernel.Array]string{}}
	byKey, counts := map[string]string{}, map[string]int{}
	name := func(key, stem string) (_ string, isNew bool) {
		if isNew = byKey[key] == ""; isNew {
			counts[stem]++
			byKey[key] = fmt.Sprint(stem, counts[stem])
		}
		return byKey[key], isNew
	}
	for _, r := range routines {
		for step := range kernel.All(r.Program.Steps) {
			var isNew bool
			for _, ref := range step.Operands() {
				if a := ref.Array; a.Numbers != nil && n.tables[a] == "" {
					n.tables[a], isNew = name(fmt.Sprint(a.Numbers), "nnTable")
					if isNew {
						n.Tables = append(n.Tables, a)
					}
				}
			}
			if k := step.Kernel; k != nil {
				node, _, _ := strings.Cut(cmp.Or(step.Label.Node, "zeros"), ".")
				key := k.Key()
				if apart {
					key += node
				}
				n.kernels[k], isNew = name(key, KernelPrefix+node+"__"+k.Words()[0])
				if isNew {
					n.Kernels = append(n.Kernels, k)
				}
			}
		}
	}
	return n
}

// KernelPrefix begins the name of a kernel. A node's name follows, and then two underscores.
const KernelPrefix = "nnk_"

// Kernel is the name of k.
func (n *Names) Kernel(k *kernel.Kernel) string { return n.kernels[k] }

// Array is the name of an argument or a table.
func (n *Names) Array(a *kernel.Array) string { return cmp.Or(a.Name, n.tables[a]) }
