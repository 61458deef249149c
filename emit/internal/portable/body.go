package portable

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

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
	taken    names
	buffers  map[*kernel.Array]string // those that are in scope
	counters []string                 // of the loops around the current step
	tiles    map[shapes.Extent]string // the variable for that of each loop
}

// Routine prints r as a straight list of calls.
func (p *Printer) Routine(r routine.Routine) {
	b := &body{Printer: p, Routine: r, buffers: map[*kernel.Array]string{}, tiles: map[shapes.Extent]string{}}
	if len(slices.Collect(kernel.Kernels(r.Program.Steps))) <= kernel.CallsPerFunction && !r.Program.HasTasks() {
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
	signature := parameters(scope)
	var code []jen.Code
	if r.Program.Scratch > 0 && !r.Pooled {
		array := jen.Index(jen.Lit(r.Program.Scratch)).Add(p.float())
		code = append(code, jen.Var().Id(routine.Scratch).Add(array))
		scope = append(scope, variable{routine.Scratch, jen.Op("*").Add(array), true})
	}
	if r.Program.HasTasks() {
		code = append(code, b.oneRound(scope)...)
	} else {
		code = append(code, b.steps(r.Program.Steps, scope)...)
	}
	p.File.Func().Id(Name(r)).Params(signature...).Block(code...).Line()
	for _, part := range b.parts {
		p.File.Add(part).Line()
	}
}

// oneRound runs that of a task which the routine is asked for.
func (b *body) oneRound(scope []variable) []jen.Code {
	b.counters = []string{routine.Round + "[1]"}
	b.NoInline = b.NoInline || len(slices.Collect(kernel.Kernels(b.Program.Steps))) > kernel.CallsPerFunction
	return []jen.Code{jen.Switch(jen.Id(routine.Round + "[0]")).BlockFunc(func(cases *jen.Group) {
		for i, task := range b.Program.Steps {
			cases.Case(jen.Lit(i)).Block(b.steps(task.Loop.Body, scope)...)
		}
	})}
}

func parameters(scope []variable) (params []jen.Code) {
	for _, v := range scope {
		params = append(params, jen.Id(v.name).Add(v.declared))
	}
	return params
}

func (b *body) steps(steps []kernel.Step, scope []variable) (code []jen.Code) {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s kernel.Step) bool { return s.Safepoint })
	if len(steps) > kernel.CallsPerFunction {
		b.NoInline = true
		for part := range slices.Chunk(steps, kernel.CallsPerFunction) {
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
			code = append(code, b.call(step))
		}
	}
	return code
}

// part moves steps to a function of their own, and returns the call.
func (b *body) part(steps []kernel.Step, scope []variable) jen.Code {
	inner, args := slices.Clone(scope), make([]jen.Code, len(scope))
	for i, v := range scope {
		args[i], inner[i].onStack = jen.Id(v.name), false
		if v.onStack {
			args[i] = jen.Op("&").Id(v.name)
		}
	}
	code := b.steps(steps, inner)
	name := fmt.Sprint(Name(b.Routine), len(b.parts)+1)
	b.parts = append(b.parts, jen.Func().Id(name).Params(parameters(inner)...).Block(code...))
	return jen.Id(name).Call(args...)
}

// extent prints one that may depend on sizes.
func (b *body) extent(e shapes.Extent) index {
	constant, varying := e.Split()
	if i := slices.Index(b.Extents, varying); i >= 0 {
		return index{constant: constant}.plus(fmt.Sprintf("%s[%d]", routine.Extents, i), 1)
	} else if varying.Varies() {
		return index{constant: constant}.plus(b.tiles[varying], 1)
	}
	return index{constant: constant}
}

func (b *body) loop(loop *kernel.Loop, scope []variable) jen.Code {
	counter, code := fmt.Sprint("at", len(b.counters)), []jen.Code(nil)
	if loop.IsBatch() {
		counter = "sample"
	}
	switch {
	case loop.ID != nil:
		array, at := b.element(*loop.ID, 0)
		code = append(code, jen.Id(counter).Op(":=").Int().Call(at.of(array)))
	case loop.Tile.Varies():
		tile := fmt.Sprint("n", len(b.counters))
		b.tiles[loop.Tile], scope = tile, append(slices.Clip(scope), variable{name: tile, declared: jen.Int()})
		code = append(code, jen.Id(tile).Op(":=").Min(jen.Lit(loop.Step), jen.Id(b.extent(loop.End).plus(counter, -1).String())))
	}
	scope = append(slices.Clip(scope), variable{name: counter, declared: jen.Int()})
	b.counters = append(b.counters, counter)
	code = append(code, b.steps(loop.Body, scope)...)
	b.counters = b.counters[:len(b.counters)-1]
	if loop.ID != nil {
		return jen.Block(code...)
	}
	header := stepping(counter, jen.Id(b.extent(loop.End).String()), loop.Step)
	header[0] = jen.Id(counter).Op(":=").Id(b.extent(loop.Start).String())
	return jen.For(header...).Block(code...)
}

// stepping is the header of a loop from 0 to end.
func stepping(counter string, end jen.Code, step int) []jen.Code {
	next := jen.Id(counter).Op("++")
	if step > 1 {
		next = jen.Id(counter).Op("+=").Lit(step)
	}
	return []jen.Code{jen.Id(counter).Op(":=").Lit(0), jen.Id(counter).Op("<").Add(end), next}
}

func (b *body) call(step kernel.Step) *jen.Statement {
	var args []jen.Code
	k := step.Kernel
	for i, r := range step.Refs {
		low, _ := k.Reach(i)
		array, start := b.element(r, low)
		for v, a := range k.Varying {
			start = start.backFrom(b.extent(step.Lengths[v]), k.Operands[i].Strides[a], 1)
		}
		if b.buffers[r.Array] != "" && start.isZero() {
			args = append(args, jen.Id(array))
		} else {
			args = append(args, start.from(array))
		}
	}
	for _, number := range step.Numbers() {
		args = append(args, jen.Id(b.extent(number).String()))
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

// element is the one so far from r, in the current round of each loop.
func (b *body) element(r kernel.Ref, shift int) (array string, at index) {
	offset, varying := r.Offset.Shifted(shift).Split()
	array, at = b.Names.Array(r.Array), index{constant: offset}
	switch {
	case r.Type != graph.Real:
		array = b.viewed(r)
	case b.buffers[r.Array] != "":
		array = b.buffers[r.Array]
	case r.Array.IsScratch():
		array, at.constant = routine.Scratch, offset+r.Array.Offset
	case array == kernel.Own:
		at.constant += r.Array.Offset
	case b.Param(array).Type == string(schedule.Weights) && !b.Param(array).Slice:
		at = b.inWeights(offset)
	}
	at.terms = append(at.terms, b.extent(varying).terms...)
	for depth, per := range r.Per {
		if per.Varies() {
			at = at.plus("("+b.extent(per).String()+")*"+b.counters[depth], 1)
		} else {
			at = at.plus(b.counters[depth], per.Int())
		}
	}
	return array, at
}
