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
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule/kernel"
)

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
		covered = append(covered, a.name)
		if a.detector != nil {
			p.detection(a, slices.DeleteFunc(slices.Clone(routines), func(r routine.Routine) bool { return !p.choosesByJump(a, r) }))
		}
		if slices.ContainsFunc(names.Kernels, (*kernel.Kernel).MultipliesBytes) {
			p.dotDetection(a)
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
	return a.detector != nil && a.detector.jumpIf != "" && !p.keepsWeightsOffStack() &&
		!slices.ContainsFunc(r.Params, func(param routine.Param) bool { return param.Slice || param.Nested })
}

// dispatch sends each routine to the best back end that the processor has. It only declares those that jump there.
func (p *printer) dispatch(a architecture, routines []routine.Routine) {
	f := p.goFile("nn_"+a.name+".go", a.constraint())
	if optional, _ := a.choices(); a.detector == nil {
		for _, b := range optional {
			declare(f, b.usable+" is turned off only by the test.", jen.Var().Id(b.usable).Op("=").True())
		}
	}
	f.Func().Id("nnBackend").Params().String().Block(a.choose(func(b backEnd) jen.Code {
		return jen.Return(jen.Lit(string(b.name)))
	}, jen.Return(jen.Lit("go")))).Line()

	for _, r := range routines {
		if p.choosesByJump(a, r) {
			declare(f, r.Name+" jumps to the best back end, in "+a.cpuFile(".s")+".\n",
				jen.Comment("//go:noescape").Line().Add(routineHeader(r.Name, r.InAssembly())))
			continue
		}
		body := []jen.Code{a.choose(func(b backEnd) jen.Code { return jen.Id(b.symbol(r)).Call(arguments(r)...) }, portable.Call(r))}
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

// choose is a statement that uses the best back end that the processor has, or else portable Go.
func (a architecture) choose(use func(backEnd) jen.Code, otherwise jen.Code) jen.Code {
	optional, always := a.choices()
	if always != nil {
		otherwise = use(*always)
	}
	if len(optional) == 0 {
		return otherwise
	}
	return jen.Switch().BlockFunc(func(cases *jen.Group) {
		for _, b := range optional {
			cases.Case(jen.Id(b.usable)).Block(use(b))
		}
		cases.Default().Block(otherwise)
	})
}
