package emit

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/emit/internal/vector"
	"github.com/nngen-go/nngen/emit/internal/vector/neon"
	"github.com/nngen-go/nngen/emit/internal/vector/x86"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// backEnd is one instruction set. Its name is what Backend returns.
type backEnd struct {
	name   desc.Backend
	target vector.Target
	// usable names the variable that tells if the processor has it. It is empty if all do, and no test turns it off.
	usable string
}

// architecture is a GOARCH with its back ends, the best first.
type architecture struct {
	name     string
	backEnds []backEnd
	detector *detector // nil if every processor has all of them
	// dot finds out whether the processor can multiply bytes in one instruction, in a package that has such products.
	dot detector
}

var (
	//go:embed cpu_amd64.go.txt
	cpuidSource string
	//go:embed cpu_amd64.s.txt
	cpuidAssembly string

	//go:embed dot_amd64.go.txt
	vnniSource string
	//go:embed dot_amd64.s.txt
	vnniAssembly string
	//go:embed dot_arm64.go.txt
	sdotSource string

	cpuid = detector{
		source:   cpuidSource,
		assembly: cpuidAssembly,
		limits:   []limit{{"avx512", "nnAllowAVX512"}},
		jumpIf:   "\tCMPB ·%s(SB), $0\n\tJEQ 2(PC)\n\tJMP ·%s(SB)\n",
	}
)

// architectures lists those of the back ends that the description asks for.
func (p *printer) architectures() []architecture {
	size, neonSwitch := p.desc.Precision.Bytes(), ""
	if p.desc.Generates(desc.GenTest) {
		neonSwitch = "nnUseNEON"
	}
	all := []architecture{
		{"amd64", []backEnd{
			{desc.AVX512, x86.Target{Wide: true, ElementBytes: size}, "nnUseAVX512"},
			{desc.AVX2, x86.Target{ElementBytes: size}, "nnUseAVX2"},
		}, &cpuid, detector{source: vnniSource, assembly: vnniAssembly}},
		{"arm64", []backEnd{{desc.NEON, neon.Target{ElementBytes: size}, neonSwitch}}, nil, detector{source: sdotSource}},
	}
	for i := range all {
		all[i].backEnds = slices.DeleteFunc(all[i].backEnds, func(b backEnd) bool { return !p.desc.HasBackend(b.name) })
	}
	return slices.DeleteFunc(all, func(a architecture) bool { return len(a.backEnds) == 0 })
}

func (a architecture) constraint() string { return a.name + " && gc && !purego" }

// choices are the back ends that a processor may lack, and then the one that all have, if there is one.
func (a architecture) choices() (optional []backEnd, always *backEnd) {
	if i := slices.IndexFunc(a.backEnds, func(b backEnd) bool { return b.usable == "" }); i >= 0 {
		return a.backEnds[:i], &a.backEnds[i]
	}
	return a.backEnds, nil
}

func (b backEnd) symbol(r routine.Routine) string { return r.Name + strings.ToUpper(string(b.name)) }
