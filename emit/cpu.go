package emit

import (
	"fmt"
	"strings"

	"github.com/nngen-go/nngen/emit/internal/portable"
	"github.com/nngen-go/nngen/emit/internal/routine"
)

// A detector finds out at start which of an architecture's back ends the processor has.
// The standard library keeps that to itself.
type detector struct {
	// source is Go, from the imports on, that sets the variable of each back end. assembly is what it calls.
	source, assembly string
	// limits are the build tags that it obeys.
	limits []limit
	// jumpIf is the format of instructions that jump to a symbol, its second argument, if a variable is true.
	// Without it, Go does the choosing.
	jumpIf string
}

// A limit is a constant that is false under the build tag "no" + name.
type limit struct{ name, constant string }

var unix = strings.NewReplacer("\r\n", "\n") // from a checkout on Windows

// dotDetection prints what sets the variables by which kernels with products of bytes choose their form.
func (p *printer) dotDetection(a architecture) {
	p.textFile("nn_dot_"+a.name+".go", a.constraint(), []byte("package "+p.pkg+"\n\n"+unix.Replace(a.dot.source)))
	if a.dot.assembly != "" {
		p.textFile("nn_dot_"+a.name+".s", a.constraint(), []byte(unix.Replace(a.dot.assembly)))
	}
}

// detection prints the detector of an architecture, and the routines that only jump to a back end.
func (p *printer) detection(a architecture, jumping []routine.Routine) {
	p.textFile(a.cpuFile(".go"), a.constraint(), []byte("package "+p.pkg+"\n\n"+unix.Replace(a.detector.source)))
	p.textFile(a.cpuFile(".s"), a.constraint(), []byte(unix.Replace(a.detector.assembly)+jumps(a, jumping)))
	for _, l := range a.detector.limits {
		p.goFile("nn_"+l.name+"_on.go", "!no"+l.name).Const().Id(l.constant).Op("=").True()
		p.goFile("nn_"+l.name+"_off.go", "no"+l.name).Const().Id(l.constant).Op("=").False()
	}
}

func (a architecture) cpuFile(extension string) string { return "nn_cpu_" + a.name + extension }

// jumps has each routine go on to the best back end. A call between would take a small network a tenth longer.
func jumps(a architecture, routines []routine.Routine) string {
	const pointerBytes = 8
	var text strings.Builder
	for _, r := range routines {
		fmt.Fprintf(&text, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", r.Name, len(r.Params)*pointerBytes)
		optional, always := a.choices()
		for _, b := range optional {
			fmt.Fprintf(&text, a.detector.jumpIf, b.usable, b.symbol(r))
		}
		last := portable.Name(r)
		if always != nil {
			last = always.symbol(r)
		}
		fmt.Fprintf(&text, "\tJMP ·%s(SB)\n", last)
	}
	return text.String()
}
