package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/portable"
	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule/kernel"
)

var manyKernels = kernel.ManyKernels

// compactWork is the most work of a kernel that should be short rather than fast. The more kernels
// there are, the more of them it takes in.
func compactWork(names *routine.Names) int {
	return len(names.Kernels) / manyKernels * kernel.SmallWork
}

// compute prints the functions that run the network.
func (p *printer) compute() {
	for _, f := range p.plan.Functions {
		if p.desc.TakesSlices() {
			p.stagedMethod(f)
		} else {
			p.publicMethod(f)
		}
	}
	p.predict()
	p.team()
	declare(p.api, `Backend names the code that runs the network on this machine: "go", "avx2", "avx512" or "neon".`,
		jen.Func().Id("Backend").Params().String().Block(jen.Return(jen.Id("nnBackend").Call())))
	var routines []routine.Routine
	for _, f := range p.plan.Routines() {
		routines = append(routines, p.routineOf(f))
	}
	if len(routines) == 0 {
		p.fallback("", nil)
		return
	}
	names := routine.NewNames(routines, p.profiled)
	p.portable(routines, names)
	p.assembly(routines, names)
}

func (p *printer) portable(routines []routine.Routine, names *routine.Names) {
	code := portable.Printer{
		File: p.goFile("nn_portable.go", ""), Precision: p.desc.Precision, Names: names, CompactWork: compactWork(names),
		NoInline: p.profiled,
	}
	code.Offsets(p.plan.Layout.Tensors)
	for i, f := range p.plan.Routines() {
		if f.Program.HasTasks() {
			p.tasks(routines[i])
		} else if routines[i].Pooled {
			p.pooled(code.File, f)
		}
		code.Routine(routines[i])
	}
	code.Kernels()
	code.Tables()
	math := verbatim.Math32
	if p.desc.Precision == desc.Float64 {
		math = verbatim.Math64
	}
	p.need(verbatim.Kernels, math)
}

// fallback sends every routine to the portable code, where there is no assembly.
func (p *printer) fallback(constraint string, routines []routine.Routine) {
	f := p.goFile("nn_noasm.go", constraint)
	f.Func().Id("nnBackend").Params().String().Block(jen.Return(jen.Lit("go")))
	for _, r := range routines {
		f.Line().Add(routineHeader(r.Name, r)).Block(portable.Call(r))
	}
}

func routineHeader(name string, r routine.Routine) *jen.Statement {
	return jen.Func().Id(name).ParamsFunc(func(params *jen.Group) {
		for _, param := range r.Params {
			if param.Slice {
				params.Id(param.Name).Index().Id(param.Type)
			} else {
				params.Add(pointer(param.Name, param.Type))
			}
		}
	})
}
