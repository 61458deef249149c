package emit

import (
	"fmt"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// argumentChecks begin a function that users call by a name. They panic where its program would give a wrong result or crash.
func (p *printer) argumentChecks(name string, params []schedule.Param, program *kernel.Program) (checks []jen.Code) {
	refuse := func(condition jen.Code, format string, args ...any) {
		checks = append(checks, jen.If(condition).Block(jen.Panic(jen.Lit(p.pkg+"."+name+": "+fmt.Sprintf(format, args...)))))
	}
	var pointers []string
	for _, param := range params {
		if !param.Slice {
			pointers = append(pointers, "*"+param.Name)
		} else if param.Name != schedule.Samples {
			refuse(jen.Len(jen.Id(param.Name)).Op("!=").Id(param.Rows), "len(%s) must equal %s", param.Name, param.Rows)
		}
	}
	if pointers != nil {
		checks = append(checks, nilCheck(pointers...))
	}
	for i, a := range params {
		for _, b := range params[i+1:] {
			if mayShareMemory(a.Type, b.Type) && (spoils(program, a, b) || spoils(program, b, a)) {
				refuse(jen.Id("nnOverlap").Call(extentOf(a), extentOf(b)), "%s and %s must not overlap", a.Name, b.Name)
				p.need(verbatim.Overlap)
			}
		}
	}
	return checks
}

// nilCheck has a nil pointer panic in Go, where that can be recovered from.
func nilCheck(dereferences ...string) jen.Code {
	return jen.Id(strings.Repeat(", _", len(dereferences))[2:]).Op("=").Id(strings.Join(dereferences, ", ")).Comment("panics on nil")
}

// mayShareMemory leaves out what no program does, such as putting an output among the weights.
func mayShareMemory(a, b schedule.Type) bool {
	return a != schedule.State && b != schedule.State && (a == schedule.Weights) == (b == schedule.Weights)
}

// spoils reports whether writing a would change what a program gets from b, or gives in it.
// A perceptron, which is done with x before it writes y, thus pays for no check.
func spoils(program *kernel.Program, a, b schedule.Param) bool {
	return a.Destination && (b.Destination || a.Slice || a.Summed || program.ReadsAfterWriting(b.Name, a.Name))
}

// extentOf is a pointer to the first row of a parameter, and their number.
func extentOf(param schedule.Param) jen.Code {
	if param.Slice {
		return jen.List(jen.Id("nnFirst").Call(jen.Id(param.Name)), jen.Len(jen.Id(param.Name)))
	}
	return jen.List(jen.Id(param.Name), jen.Lit(1))
}
