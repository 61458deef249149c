package emit

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/nngen-go/nngen/emit/internal/portable"
	"github.com/nngen-go/nngen/emit/internal/routine"
)

var (
	//go:embed cpu_amd64.go.txt
	detectionGo string
	//go:embed cpu_amd64.s.txt
	detectionAssembly string
)

// detection finds out at start what an x86 processor can do. The standard library keeps that to itself.
func (p *printer) detection(a architecture, jumping []routine.Routine) {
	constraint := a.constraint()
	unix := strings.NewReplacer("\r\n", "\n") // from a checkout on Windows
	p.textFile("nn_cpu_amd64.go", constraint, []byte("package "+p.pkg+"\n\n"+unix.Replace(detectionGo)))
	p.textFile("nn_cpu_amd64.s", constraint, []byte(unix.Replace(detectionAssembly)+jumps(a, jumping)))
	p.goFile("nn_avx512_on.go", "!noavx512").Const().Id("nnAllowAVX512").Op("=").True()
	p.goFile("nn_avx512_off.go", "noavx512").Const().Id("nnAllowAVX512").Op("=").False()
}

// jumps has each routine go on to the best back end. A call between would take a small network a tenth longer.
func jumps(a architecture, routines []routine.Routine) string {
	const pointerBytes = 8
	var text strings.Builder
	for _, r := range routines {
		fmt.Fprintf(&text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", r.Name, len(r.Params)*pointerBytes)
		for _, b := range a.backEnds {
			fmt.Fprintf(&text, "\tCMPB ·%s(SB), $0\n\tJEQ 2(PC)\n\tJMP ·%s(SB)\n", b.usable, b.symbol(r))
		}
		fmt.Fprintf(&text, "\tJMP ·%s(SB)\n", portable.Name(r))
	}
	return text.String()
}
