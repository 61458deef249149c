package emit

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/portable"
	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/vector"
	"github.com/nngen-go/nngen/emit/internal/vector/neon"
	"github.com/nngen-go/nngen/emit/internal/vector/x86"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// backEnd is one instruction set. Its name is what Backend returns.
type backEnd struct {
	name   desc.Backend
	target vector.Target
	// usable names the variable that tells if the processor has it. It is empty if all do.
	usable string
}

// architecture is a GOARCH with its back ends, the best first.
type architecture struct {
	name     string
	backEnds []backEnd
}

// architectures lists those of the back ends that the description asks for.
func (p *printer) architectures() []architecture {
	size := p.desc.Precision.Bytes()
	all := []architecture{
		{"amd64", []backEnd{
			{desc.AVX512, x86.Target{Wide: true, ElementBytes: size}, "nnUseAVX512"},
			{desc.AVX2, x86.Target{ElementBytes: size}, "nnUseAVX2"},
		}},
		{"arm64", []backEnd{{desc.NEON, neon.Target{ElementBytes: size}, ""}}},
	}
	for i := range all {
		all[i].backEnds = slices.DeleteFunc(all[i].backEnds, func(b backEnd) bool { return !p.desc.HasBackend(b.name) })
	}
	return slices.DeleteFunc(all, func(a architecture) bool { return len(a.backEnds) == 0 })
}

func (a architecture) constraint() string { return a.name + " && gc && !purego" }

func (b backEnd) symbol(r routine.Routine) string { return r.Name + strings.ToUpper(string(b.name)) }

var newVectorFile = vector.NewFile

// assembly prints the vector code, and for each architecture the Go that chooses among it.
func (p *printer) assembly(routines []routine.Routine, names *routine.Names) {
	architectures := p.architectures()
	if len(architectures) == 0 {
		p.fallback("", routines)
		return
	}
	var wg sync.WaitGroup
	files := map[desc.Backend]*vector.File{}
	for _, a := range architectures {
		for _, b := range a.backEnds {
			file := newVectorFile(b.target, vector.Options{Names: names, CompactWork: compactWork(names), Calls: p.profiled})
			files[b.name] = file
			wg.Go(func() {
				for _, r := range routines {
					file.Add(b.symbol(r), r)
				}
			})
		}
	}
	wg.Wait()
	var covered []string
	for _, a := range architectures {
		for _, b := range a.backEnds {
			p.textFile(fmt.Sprintf("nn_%s_%s.s", b.name, a.name), a.constraint(), files[b.name].Bytes())
		}
		if covered = append(covered, a.name); a.backEnds[0].usable != "" {
			p.detection(a, slices.DeleteFunc(slices.Clone(routines), func(r routine.Routine) bool { return !p.choosesByJump(a, r) }))
		}
		p.dispatch(a, routines)
	}
	if p.keepsWeightsOffStack() {
		p.need(verbatim.OffStack)
	}
	others := "!" + covered[0]
	if len(covered) > 1 {
		others = "!(" + strings.Join(covered, " || ") + ")"
	}
	p.fallback(others+" || !gc || purego", routines)
}

// keepsWeightsOffStack reports whether a Weights is too large to be a passing value, and large
// enough for its alignment to matter.
func (p *printer) keepsWeightsOffStack() bool {
	const passingBytes = 2 << 10
	return len(p.plan.Functions) > 0 && len(p.architectures()) > 0 && p.plan.Layout.Length*p.desc.Precision.Bytes() > passingBytes
}

func (p *printer) heapNote() string {
	if !p.keepsWeightsOffStack() {
		return ""
	}
	return "\n\nA local variable whose methods run the network is moved to the heap, where it is aligned for vector loads. " +
		"One that only takes a derivative may stay on the stack."
}

// choosesByJump reports whether r has a back end to choose, and nothing else to do.
func (p *printer) choosesByJump(a architecture, r routine.Routine) bool {
	return a.backEnds[0].usable != "" && !p.keepsWeightsOffStack() &&
		!slices.ContainsFunc(r.Params, func(param routine.Param) bool { return param.Slice || param.Nested })
}

// dispatch sends each routine to the best back end that the processor has. It only declares those that jump there.
func (p *printer) dispatch(a architecture, routines []routine.Routine) {
	f := p.goFile("nn_"+a.name+".go", a.constraint())
	choose := func(use func(backEnd) []jen.Code, otherwise jen.Code) []jen.Code {
		if a.backEnds[0].usable == "" {
			return use(a.backEnds[0])
		}
		var cases []jen.Code
		for _, b := range a.backEnds {
			cases = append(cases, jen.Case(jen.Id(b.usable)).Block(use(b)...))
		}
		return []jen.Code{jen.Switch().Block(append(cases, jen.Default().Block(otherwise))...)}
	}
	f.Func().Id("nnBackend").Params().String().Block(choose(func(b backEnd) []jen.Code {
		return []jen.Code{jen.Return(jen.Lit(string(b.name)))}
	}, jen.Return(jen.Lit("go")))...).Line()

	for _, r := range routines {
		if p.choosesByJump(a, r) {
			declare(f, r.Name+" jumps to the best back end, in nn_cpu_amd64.s.\n",
				jen.Comment("//go:noescape").Line().Add(routineHeader(r.Name, r.InAssembly())))
			continue
		}
		body := choose(func(b backEnd) []jen.Code { return []jen.Code{jen.Id(b.symbol(r)).Call(arguments(r)...)} }, portable.Call(r))
		if p.keepsWeightsOffStack() {
			body = slices.Insert(body, 0, jen.Code(jen.Id("nnOffStack").Call(jen.Id("w"))))
		}
		f.Add(routineHeader(r.Name, r)).Block(body...).Line()
	}
	for _, r := range routines {
		for _, b := range a.backEnds {
			f.Comment("//go:noescape").Line().Add(routineHeader(b.symbol(r), r.InAssembly())).Line()
		}
	}
	if slices.ContainsFunc(routines, func(r routine.Routine) bool { return r.Program.HasSafepoints() }) {
		declare(f, vector.YieldFunction+" is called by the assembly, which cannot be interrupted. "+
			"A function that calls another starts with a check at which the scheduler may stop it.\n",
			jen.Comment("//go:noinline").Line().Func().Id(vector.YieldFunction).Params().Block(jen.Id("nnNothing").Call()))
		f.Comment("//go:noinline").Line().Func().Id("nnNothing").Params().Block()
	}
}
