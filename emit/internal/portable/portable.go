// Package portable prints programs as plain Go, which serves every target and is the reference
// for the assembly.
package portable

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// maxSteps bounds the calls in one Go function, since the compiler's time grows faster than that.
const maxSteps = 100

// Printer prints routines, and then the kernels that they call.
type Printer struct {
	File      *jen.File
	Precision desc.Precision
	EyeCenter int
	Compact   bool // keep small kernels short, as there are very many

	names   routine.Names
	kernels []*kernel.Kernel
	long    bool // some routine has been cut into parts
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

// variable is a name in scope, with what a part of the function needs to take it along.
type variable struct {
	name     string
	declared jen.Code
	onStack  bool
}

// body prints the steps of one routine.
type body struct {
	*Printer
	routine.Routine
	parts []jen.Code
}

// Routine prints r as a straight list of calls.
func (p *Printer) Routine(r routine.Routine) {
	b := &body{Printer: p, Routine: r}
	var scope []variable
	for _, param := range r.Params {
		declared := jen.Op("*").Id(param.Type)
		if param.Slice {
			declared = jen.Index().Add(p.float())
		}
		scope = append(scope, variable{name: param.Name, declared: declared})
	}
	if isBatch(r) {
		scope = append(scope, variable{name: "samples", declared: jen.Int()})
	}
	signature := parameters(scope)
	var code []jen.Code
	for offset := 0; offset < r.Program.Scratch; offset += r.Program.Piece {
		array := jen.Index(jen.Lit(min(r.Program.Piece, r.Program.Scratch-offset))).Add(p.float())
		code = append(code, jen.Var().Id(b.piece(offset)).Add(array))
		scope = append(scope, variable{b.piece(offset), jen.Op("*").Add(array), true})
	}
	code = append(code, b.steps(r.Program.Steps, scope)...)
	p.File.Func().Id(Name(r)).Params(signature...).Block(code...).Line()
	for _, part := range b.parts {
		p.File.Add(part).Line()
	}
}

func parameters(scope []variable) (params []jen.Code) {
	for _, v := range scope {
		params = append(params, jen.Id(v.name).Add(v.declared))
	}
	return params
}

// piece is the variable that holds an offset into scratch.
func (b *body) piece(offset int) string {
	if b.Program.Scratch <= b.Program.Piece {
		return "scratch"
	}
	return fmt.Sprint("scratch", offset/b.Program.Piece)
}

func (b *body) steps(steps []kernel.Step, scope []variable) (code []jen.Code) {
	if len(steps) > maxSteps {
		b.long = true
		for part := range slices.Chunk(steps, maxSteps) {
			code = append(code, b.part(part, scope))
		}
		return code
	}
	var label graph.Label
	for _, step := range steps {
		if step.Loop != nil {
			code = append(code, b.loop(step.Loop, scope))
			continue
		}
		if step.Label != label && step.Label.String() != "" {
			code = append(code, jen.Comment(step.Label.String()))
		}
		call := b.call(step.Kernel, step.Refs)
		if label = step.Label; step.First != nil {
			call = jen.If(jen.Id(kernel.Sample.String()).Op("==").Lit(0)).Block(b.call(step.First, step.Refs)).Else().Block(call)
		}
		code = append(code, call)
	}
	return code
}

// part moves steps to a function of their own, and returns the call.
func (b *body) part(steps []kernel.Step, scope []variable) jen.Code {
	inner, args := slices.Clone(scope), make([]jen.Code, len(scope))
	for i, v := range scope {
		if args[i], inner[i].onStack = jen.Id(v.name), false; v.onStack {
			args[i] = jen.Op("&").Id(v.name)
		}
	}
	code := b.steps(steps, inner)
	name := fmt.Sprint(Name(b.Routine), len(b.parts)+1)
	b.parts = append(b.parts, jen.Func().Id(name).Params(parameters(inner)...).Block(code...))
	return jen.Id(name).Call(args...)
}

func (b *body) loop(loop *kernel.Loop, scope []variable) jen.Code {
	counter, end := loop.Counter.String(), jen.Lit(loop.End)
	scope = append(slices.Clip(scope), variable{name: counter, declared: jen.Int()})
	var code []jen.Code
	if loop.Counter == kernel.Sample {
		end = jen.Id("samples")
	}
	for step := range kernel.Kernels(loop.Body) {
		if loop.Partial && step.Kernel.Dynamic != kernel.NoAxis {
			scope = append(scope, variable{name: "n", declared: jen.Int()})
			code = append(code, jen.Id("n").Op(":=").Min(jen.Lit(loop.Step), jen.Id("samples").Op("-").Id(counter)))
			break
		}
	}
	return jen.For(stepping(counter, end, loop.Step)...).Block(append(code, b.steps(loop.Body, scope)...)...)
}

// stepping is the header of a loop from 0 to end.
func stepping(counter string, end jen.Code, step int) []jen.Code {
	next := jen.Id(counter).Op("++")
	if step > 1 {
		next = jen.Id(counter).Op("+=").Lit(step)
	}
	return []jen.Code{jen.Id(counter).Op(":=").Lit(0), jen.Id(counter).Op("<").Add(end), next}
}

func (b *body) call(k *kernel.Kernel, refs []kernel.Ref) *jen.Statement {
	name, isNew := b.names.Of(k)
	if isNew {
		b.kernels = append(b.kernels, k)
	}
	var args []jen.Code
	for i, r := range refs {
		low, _ := k.Reach(i)
		array, start := r.Array.Name, index{constant: r.Offset + low}
		switch array {
		case "":
			array, start.constant = b.piece(r.Array.Offset), start.constant+r.Array.Offset%b.Program.Piece
		case kernel.Eye:
			array, start.constant = routine.EyeSymbol, start.constant+b.EyeCenter
		}
		for c, per := range r.Per {
			start = start.plus(kernel.Counter(c).String(), per)
		}
		args = append(args, start.from(array))
	}
	if k.Dynamic != kernel.NoAxis {
		args = append(args, jen.Id("n"))
	}
	return jen.Id(name).Call(args...)
}

// Kernels prints the kernels that the routines called.
func (p *Printer) Kernels() {
	for _, k := range p.kernels {
		name, _ := p.names.Of(k)
		p.File.Commentf("%s is %v.", name, k)
		if p.long { // inlined in thousands of places, it would take minutes to compile
			p.File.Comment("//").Line().Comment("//go:noinline")
		}
		p.File.Add(p.kernel(name, k)).Line()
	}
}
