package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/portable"
	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// compute prints the functions that run the network.
func (p *printer) compute() {
	for _, f := range p.plan.Functions {
		p.publicMethod(f)
	}
	p.predict()
	declare(p.api, `Backend names the code that runs the network on this machine: "go", "avx2", "avx512" or "neon".`,
		jen.Func().Id("Backend").Params().String().Block(jen.Return(jen.Id("nnBackend").Call())))
	if len(p.plan.Functions) == 0 {
		p.fallback("")
		return
	}
	p.portable()
	p.assembly()
}

// eyeCenter is where the 1 is in the array that identity matrices are views of, or -1 if none is needed.
func (p *printer) eyeCenter() int {
	center := -1
	for _, f := range p.plan.Routines() {
		for _, program := range f.Programs() {
			if program.EyeReach > 0 {
				center = max(center, program.EyeReach)
			}
		}
	}
	return center
}

// isCompact reports whether there are so many kernels that the small ones should be short rather than fast.
func (p *printer) isCompact() bool {
	const manyKernels = 1000
	kernels := 0
	for _, f := range p.plan.Routines() {
		kernels += f.Portable.NumKernels()
	}
	return kernels > manyKernels
}

func (p *printer) portable() {
	code := portable.Printer{
		File: p.goFile("nn_portable.go", ""), Precision: p.desc.Precision, EyeCenter: p.eyeCenter(), Compact: p.isCompact(),
	}
	code.Offsets(p.plan.Layout.Tensors)
	for _, f := range p.plan.Routines() {
		r := p.routineOf(f)
		r.Program = f.Portable
		code.Routine(r)
	}
	code.Kernels()
	if center := code.EyeCenter; center >= 0 {
		declare(code.File, routine.EyeSymbol+" is never written. Each row of an identity matrix is a slice of it.",
			jen.Var().Id(routine.EyeSymbol).Op("=").Index(jen.Lit(2*center+1)).Add(p.float()).Values(jen.Lit(center).Op(":").Lit(1)))
	}
	math := verbatim.Math32
	if p.desc.Precision == desc.Float64 {
		math = verbatim.Math64
	}
	p.support = append(p.support, verbatim.Kernels, math)
}

// fallback sends every routine to the portable code, where there is no assembly.
func (p *printer) fallback(constraint string) {
	f := p.goFile("nn_noasm.go", constraint)
	f.Func().Id("nnBackend").Params().String().Block(jen.Return(jen.Lit("go")))
	for _, function := range p.plan.Routines() {
		passOn(f, p.routineOf(function))
	}
}

// passOn declares routines that only call their portable code.
func passOn(f *jen.File, routines ...routine.Routine) {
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
