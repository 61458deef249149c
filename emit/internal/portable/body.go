package portable

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// maxSteps bounds the calls in one Go function, since the compiler's time grows faster than that.
const maxSteps = 100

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
	// buffers holds the variable for each part of scratch. It is nil in a routine that is cut into parts.
	buffers map[*kernel.Array]string
	taken   names
}

// Routine prints r as a straight list of calls.
func (p *Printer) Routine(r routine.Routine) {
	b := &body{Printer: p, Routine: r}
	if len(slices.Collect(kernel.Kernels(r.Program.Steps))) <= maxSteps {
		b.buffers, b.taken = map[*kernel.Array]string{}, maps.Clone(p.global)
	}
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
		code = append(code, b.declareBuffers(step.Refs)...)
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
	name, isNew := b.kernelNames.Of(k)
	if isNew {
		b.kernels = append(b.kernels, k)
	}
	var args []jen.Code
	for i, r := range refs {
		low, _ := k.Reach(i)
		args = append(args, b.operand(r, r.Offset+low))
	}
	if k.Dynamic != kernel.NoAxis {
		args = append(args, jen.Id("n"))
	}
	return jen.Id(name).Call(args...)
}

// declareBuffers names the parts of scratch that a step is the first to use.
func (b *body) declareBuffers(refs []kernel.Ref) (code []jen.Code) {
	for _, r := range refs {
		if a := r.Array; a.Name == "" && b.buffers != nil && b.buffers[a] == "" {
			b.buffers[a] = b.taken.buffer(a.Label)
			start := a.Offset % b.Program.Piece
			code = append(code, jen.Id(b.buffers[a]).Op(":=").Id(b.piece(a.Offset)).Index(jen.Lit(start), jen.Lit(start+a.Len)))
		}
	}
	return code
}

// operand is the slice of r's array from an offset on, in the current round of each loop.
func (b *body) operand(r kernel.Ref, offset int) jen.Code {
	array, start := r.Array.Name, index{constant: offset}
	switch {
	case b.buffers[r.Array] != "":
		array = b.buffers[r.Array]
	case array == "":
		array, start.constant = b.piece(r.Array.Offset), offset+r.Array.Offset%b.Program.Piece
	case array == kernel.Eye:
		array, start.constant = routine.EyeSymbol, offset+b.EyeCenter
	case slices.Contains(b.Params, routine.Param{Name: array, Type: "Weights"}):
		start = b.inWeights(offset)
	}
	for c, per := range r.Per {
		start = start.plus(kernel.Counter(c).String(), per)
	}
	if b.buffers[r.Array] != "" && start.isZero() {
		return jen.Id(array)
	}
	return start.from(array)
}
