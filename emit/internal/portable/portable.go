// Package portable prints programs as plain Go, which serves every target and is the reference
// for the assembly.
package portable

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Printer prints routines, and then the kernels that they call.
type Printer struct {
	File      *jen.File
	Precision desc.Precision
	EyeCenter int
	Compact   bool // keep small kernels short, as there are very many

	global      names
	tensors     []tensor // by offset
	kernelNames routine.Names
	kernels     []*kernel.Kernel
	long        bool // some routine has been cut into parts
}

// Name is that of the function that Routine prints.
func Name(r routine.Routine) string { return r.Name + "Go" }

// Call calls that function from one with the routine's own parameters.
func Call(r routine.Routine) *jen.Statement {
	return jen.Id(Name(r)).CallFunc(func(args *jen.Group) {
		for _, p := range r.Params {
			if p.Slice {
				args.Id("nnFlat").Call(jen.Id(p.Name))
			} else {
				args.Id(p.Name)
			}
		}
		if isBatch(r) {
			args.Len(jen.Id(routine.Samples))
		}
	})
}

func isBatch(r routine.Routine) bool {
	return slices.ContainsFunc(r.Params, func(p routine.Param) bool { return p.Name == routine.Samples })
}

func (p *Printer) float() *jen.Statement { return jen.Id(string(p.Precision)) }

// Kernels prints the kernels that the routines called.
func (p *Printer) Kernels() {
	for _, k := range p.kernels {
		name, _ := p.kernelNames.Of(k)
		p.File.Commentf("%s is %v.", name, k)
		if p.long { // inlined in thousands of places, it would take minutes to compile
			p.File.Comment("//").Line().Comment("//go:noinline")
		}
		p.File.Add(p.kernel(name, k)).Line()
	}
}
