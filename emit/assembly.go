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
)

// backEnd is one instruction set. Its name is what Backend returns.
type backEnd struct {
	name   string
	target vector.Target
	// usable names the variable that tells if the processor has it. It is empty if all do.
	usable string
}

// architecture is a GOARCH with its back ends, the best first.
type architecture struct {
	name     string
	backEnds []backEnd
}

func (p *printer) architectures() []architecture {
	size := p.desc.Precision.Bytes()
	return []architecture{
		{"amd64", []backEnd{
			{"avx512", x86.Target{Wide: true, ElementBytes: size}, "nnUseAVX512"},
			{"avx2", x86.Target{ElementBytes: size}, "nnUseAVX2"},
		}},
		{"arm64", []backEnd{{"neon", neon.Target{ElementBytes: size}, ""}}},
	}
}

func (a architecture) constraint() string { return a.name + " && gc && !purego" }

func (b backEnd) symbol(r routine.Routine) string { return r.Name + strings.ToUpper(b.name) }

// assembly prints the vector code, and for each architecture the Go that chooses among it.
func (p *printer) assembly() {
	var routines, plain []routine.Routine
	for _, f := range p.plan.Routines() {
		r := p.routineOf(f)
		if r.Program = f.Vector; r.Program == nil {
			plain = append(plain, r)
			continue
		}
		routines = append(routines, r)
	}
	if len(routines) == 0 {
		p.fallback("")
		return
	}
	options := vector.Options{EyeCenter: p.eyeCenter(), Compact: p.isCompact()}

	var wg sync.WaitGroup
	var names []string
	files := map[string]*vector.File{}
	for _, a := range p.architectures() {
		for _, b := range a.backEnds {
			file := vector.NewFile(b.target, options)
			files[b.name] = file
			wg.Go(func() {
				for _, r := range routines {
					file.Add(b.symbol(r), r)
				}
			})
		}
	}
	wg.Wait()
	for _, a := range p.architectures() {
		for _, b := range a.backEnds {
			p.textFile(fmt.Sprintf("nn_%s_%s.s", b.name, a.name), a.constraint(), files[b.name].Bytes())
		}
		passOn(p.dispatch(a, routines, files), plain...)
		names = append(names, a.name)
	}
	if p.keepsWeightsOffStack() {
		p.support = append(p.support, verbatim.OffStack)
	}
	p.detection()
	p.fallback("!(" + strings.Join(names, " || ") + ") || !gc || purego")
}

// keepsWeightsOffStack reports whether a Weights is too large to be a passing value, and large
// enough for its alignment to matter.
func (p *printer) keepsWeightsOffStack() bool {
	const passingBytes = 2 << 10
	return len(p.plan.Functions) > 0 && p.plan.Layout.Length*p.desc.Precision.Bytes() > passingBytes
}

func (p *printer) heapNote() string {
	if !p.keepsWeightsOffStack() {
		return ""
	}
	return "\n\nA local variable whose methods run the network is moved to the heap, where it is aligned for vector loads. " +
		"One that only takes a derivative may stay on the stack."
}

// dispatch sends each routine to the best back end that the processor has.
func (p *printer) dispatch(a architecture, routines []routine.Routine, files map[string]*vector.File) *jen.File {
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
		return []jen.Code{jen.Return(jen.Lit(b.name))}
	}, jen.Return(jen.Lit("go")))...).Line()

	for _, r := range routines {
		var args []jen.Code
		for _, param := range r.Params {
			args = append(args, jen.Id(param.Name))
		}
		body := choose(func(b backEnd) []jen.Code {
			call := jen.Id(b.symbol(r)).Call(args...)
			if files[b.name].MayGiveUp(r) {
				call = jen.If(call.Op("!=").Lit(0)).Block(
					jen.Comment("A sine or a power has met an argument beyond the vector code's range."), portable.Call(r))
			}
			return []jen.Code{call}
		}, portable.Call(r))
		if p.keepsWeightsOffStack() {
			body = slices.Insert(body, 0, jen.Code(jen.Id("nnOffStack").Call(jen.Id("w"))))
		}
		f.Add(routineHeader(r.Name, r)).Block(body...).Line()
	}
	for _, r := range routines {
		for _, b := range a.backEnds {
			stub := routineHeader(b.symbol(r), r)
			if files[b.name].MayGiveUp(r) {
				stub.Params(jen.Id(vector.GaveUpResult).Uint64())
			}
			f.Comment("//go:noescape").Line().Add(stub).Line()
		}
	}
	if slices.ContainsFunc(routines, func(r routine.Routine) bool { return r.Program.Pauses() }) {
		declare(f, vector.YieldFunction+" is called by the assembly, which cannot be interrupted. "+
			"A function that calls another starts with a check at which the scheduler may stop it.\n",
			jen.Comment("//go:noinline").Line().Func().Id(vector.YieldFunction).Params().Block(jen.Id("nnNothing").Call()))
		f.Comment("//go:noinline").Line().Func().Id("nnNothing").Params().Block()
	}
	return f
}
