// Package portable prints programs as plain Go, which serves every target and is the reference
// for the assembly.
package portable

import (
	"cmp"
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
	Names     *routine.Names
	// Kernels with no more than CompactWork take their sizes as arguments, and so share functions.
	CompactWork int
	// NoInline keeps kernels from being inlined. Routine sets it if there are so many calls that compiling would take minutes.
	NoInline bool

	global   names
	tensors  []tensor          // by offset
	generals map[string]string // the name for each key
}

// Name is that of the function that Routine prints.
func Name(r routine.Routine) string { return r.Name + "Go" }

// Call calls that function from one with the routine's own parameters.
func Call(r routine.Routine) *jen.Statement {
	return jen.Id(Name(r)).CallFunc(func(args *jen.Group) {
		for _, p := range r.Params {
			switch {
			case p.Slice:
				args.Id("nnFlat").Call(jen.Id(p.Name))
			case p.Nested:
				args.Id("nnFlat").Call(jen.Id(p.Name + "[:]"))
			default:
				args.Id(p.Name)
			}
		}
	})
}

func (p *Printer) float() *jen.Statement { return jen.Id(string(p.Precision)) }

// function names that which runs k. The first kernel of a general form names it for all.
func (p *Printer) function(k *kernel.Kernel) (name string, g *general) {
	if name, g = p.Names.Kernel(k), p.generalOf(k.Strided()); g == nil {
		return name, nil
	}
	if p.generals == nil {
		p.generals = map[string]string{}
	}
	p.generals[g.key] = cmp.Or(p.generals[g.key], name)
	return p.generals[g.key], g
}

// Kernels prints the kernels that the routines call.
func (p *Printer) Kernels() {
	for _, k := range p.Names.Kernels {
		name, g := p.function(k)
		switch {
		case name != p.Names.Kernel(k):
			continue
		case g != nil:
			p.File.Commentf("%s is %v, or the same in other sizes.", name, k)
		default:
			p.File.Commentf("%s is %v.", name, k)
		}
		if p.NoInline {
			p.File.Comment("//").Line().Comment("//go:noinline")
		}
		p.File.Add(p.kernel(name, k.Strided(), g)).Line()
	}
}

// Tables prints the constants that the routines of every back end read.
func (p *Printer) Tables() {
	const perLine = 16
	for _, table := range p.Names.Tables {
		var lines []jen.Code
		for numbers := range slices.Chunk(table.Numbers, perLine) {
			lines = append(lines, jen.ListFunc(func(line *jen.Group) {
				for _, x := range numbers {
					line.Add(p.number(x).Code)
				}
			}))
		}
		p.File.Var().Id(p.Names.Array(table)).Op("=").Index(jen.Op("...")).Add(p.float()).
			Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, lines...).Line()
	}
}
