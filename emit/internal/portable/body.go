package portable

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/schedule"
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
	// taken is nil in a routine that is cut into parts, whose buffers have no names.
	taken     names
	buffers   map[*kernel.Array]string // those that are in scope
	counters  []string                 // of the loops around the current step
	wholeTile int                      // of an earlier loop over samples, which leaves the rest to the next
}

// Routine prints r as a straight list of calls.
func (p *Printer) Routine(r routine.Routine) {
	b := &body{Printer: p, Routine: r, buffers: map[*kernel.Array]string{}}
	if len(slices.Collect(kernel.Kernels(r.Program.Steps))) <= maxSteps {
		b.taken = maps.Clone(p.global)
	}
	var scope []variable
	for _, param := range r.Params {
		declared := jen.Op("*").Id(param.Type)
		if param.Slice || param.Nested {
			declared = jen.Index().Add(p.float())
		}
		scope = append(scope, variable{name: param.Name, declared: declared})
	}
	if r.Program.IsBatch() {
		scope = append(scope, variable{name: "samples", declared: jen.Int()})
	}
	signature := parameters(scope)
	var code []jen.Code
	if r.Program.Scratch > 0 && !r.Pooled {
		array := jen.Index(jen.Lit(r.Program.Scratch)).Add(p.float())
		code = append(code, jen.Var().Id(routine.Scratch).Add(array))
		scope = append(scope, variable{routine.Scratch, jen.Op("*").Add(array), true})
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

func (b *body) steps(steps []kernel.Step, scope []variable) (code []jen.Code) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s kernel.Step) bool { return s.Pause })
	if len(steps) > maxSteps {
		b.NoInline = true
		for part := range slices.Chunk(steps, maxSteps) {
			code = append(code, b.part(part, scope))
		}
		return code
	}
	label := ""
	for _, step := range steps {
		if text := step.Label.String(); text != label && text != "" {
			code, label = append(code, jen.Comment(text)), text
		}
		if code = append(code, b.declareBuffers(step)...); step.Loop != nil {
			code = append(code, b.loop(step.Loop, scope))
		} else {
			code = append(code, b.call(step.Kernel, step.Refs))
		}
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
	counter, code := fmt.Sprint("at", len(b.counters)), []jen.Code(nil)
	header := stepping(counter, jen.Lit(loop.End), loop.Step)
	switch loop.Kind {
	case kernel.Samples:
		counter = "sample"
		if header = stepping(counter, jen.Id("samples"), loop.Step); b.wholeTile > 0 {
			header[0] = jen.Id("sample := samples - samples %").Lit(b.wholeTile)
		}
		if !loop.Partial && loop.Step > 1 {
			header[1], b.wholeTile = jen.Id(fmt.Sprintf("sample+%d <= samples", loop.Step)), loop.Step
		}
		if slices.ContainsFunc(slices.Collect(kernel.All(loop.Body)), countsRows) {
			scope = append(slices.Clip(scope), variable{name: "n", declared: jen.Int()})
			code = append(code, jen.Id("n").Op(":=").Min(jen.Lit(loop.Step), jen.Id("samples-sample")))
		}
	case kernel.TileRows:
		header = stepping(counter, jen.Id("n"), 1)
	case kernel.Lookup:
		array, at := b.element(loop.ID, loop.ID.Offset)
		code = append(code, jen.Id(counter).Op(":=").Int().Call(at.of(array)))
	}
	scope = append(slices.Clip(scope), variable{name: counter, declared: jen.Int()})
	b.counters = append(b.counters, counter)
	code = append(code, b.steps(loop.Body, scope)...)
	if b.counters = b.counters[:len(b.counters)-1]; loop.Kind == kernel.Lookup {
		return jen.Block(code...)
	}
	return jen.For(header...).Block(code...)
}

func countsRows(s *kernel.Step) bool {
	return s.Kernel != nil && s.Kernel.Dynamic != kernel.NoAxis || s.Loop != nil && s.Loop.Kind == kernel.TileRows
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
	var args []jen.Code
	for i, r := range refs {
		low, _ := k.Reach(i)
		if array, start := b.element(r, r.Offset+low); b.buffers[r.Array] != "" && start.isZero() {
			args = append(args, jen.Id(array))
		} else {
			args = append(args, start.from(array))
		}
	}
	if k.Dynamic != kernel.NoAxis {
		args = append(args, jen.Id("n"))
	}
	name, g := b.function(k)
	if g != nil {
		for _, size := range g.args {
			args = append(args, jen.Lit(size))
		}
	}
	return jen.Id(name).Call(args...)
}

// declareBuffers names the parts of scratch that a step is the first to use, or any step within it.
func (b *body) declareBuffers(step kernel.Step) (code []jen.Code) {
	for s := range kernel.All([]kernel.Step{step}) {
		for _, r := range s.Operands() {
			if a := r.Array; a.IsScratch() && b.taken != nil && b.buffers[a] == "" {
				b.buffers[a] = b.taken.buffer(a.Label)
				code = append(code, jen.Id(b.buffers[a]).Op(":=").Id(routine.Scratch).Index(jen.Lit(a.Offset), jen.Lit(a.Offset+a.Len)))
			}
		}
	}
	return code
}

// element is that of r's array at an offset, in the current round of each loop.
func (b *body) element(r kernel.Ref, offset int) (array string, at index) {
	array, at = b.Names.Array(r.Array), index{constant: offset}
	switch {
	case b.buffers[r.Array] != "":
		array = b.buffers[r.Array]
	case r.Array.IsScratch():
		array, at.constant = routine.Scratch, offset+r.Array.Offset
	case b.Param(array).Type == string(schedule.Weights) && !b.Param(array).Slice:
		at = b.inWeights(offset)
	}
	for depth, per := range r.Per {
		at = at.plus(b.counters[depth], per)
	}
	return array, at
}
