package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/ir/graph"
)

// Words name what k does, most telling first: its reduction, then its costlier primitives.
func (k *Kernel) Words() (words []string) {
	var plain []string
	for _, e := range k.Exprs {
		switch {
		case e.Op == graph.Sum && k.Exprs[e.Args[0]].Op == graph.Mul:
			words = slices.Insert(words, 0, "matmul")
		case e.Op == graph.IntSum:
			words = slices.Insert(words, 0, "intmatmul")
		case e.Op.Class() == graph.Reduction:
			words = slices.Insert(words, 0, e.Op.String())
		case (IsCostly(e.Op) || e.Op == graph.Gather) && !slices.Contains(words, e.Op.String()):
			words = append(words, e.Op.String())
		case e.Op.Class() == graph.Elementwise && !slices.Contains(plain, e.Op.String()):
			plain = append(plain, e.Op.String())
		}
	}
	switch {
	case len(words) > 0:
		return words
	case len(plain) > 0:
		return plain
	case k.Form == Transpose:
		return []string{"transpose"}
	case len(k.Operands) == len(k.Stores):
		return []string{"fill"}
	default:
		return []string{"copy"}
	}
}

// String says what k does, and its sizes.
func (k *Kernel) String() string {
	sizes := func(axes ...Axis) string {
		var words []string
		for i, a := range axes {
			if k.Varies(a) {
				words = append(words, "n")
			} else if k.Extent[a] > 1 || i == 0 {
				words = append(words, fmt.Sprint(k.Extent[a]))
			}
		}
		slices.Reverse(words)
		return strings.Join(words, "×")
	}
	text := strings.Join(k.Words(), ", ") + ": " + sizes(append([]Axis{Lanes, Rows}, k.Planes()...)...)
	if k.Reduction() >= 0 {
		text += " from " + sizes(k.Terms()...) + " terms each"
	}
	if k.Form == Dot {
		text += ", as dot products"
	}
	if k.Sparse() >= 0 {
		text += ", but for zeros"
	}
	return text
}

// String lists the steps of p, with the arrays that each writes and reads.
func (p *Program) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "scratch: %d values\n", p.Scratch)
	steps := p.Steps
	for i, count := range p.Stages {
		fmt.Fprintf(&text, "stage %d:\n", i+1)
		printSteps(&text, steps[:count], "  ")
		steps = steps[count:]
	}
	printSteps(&text, steps, "")
	return text.String()
}

func printSteps(text *strings.Builder, steps []Step, indent string) {
	for _, step := range steps {
		switch loop := step.Loop; {
		case step.Safepoint:
			fmt.Fprintf(text, "%ssafepoint\n", indent)
		case loop == nil:
			stores := len(step.Kernel.Stores)
			fmt.Fprintf(text, "%s%v: %v  %v <- %v\n", indent, step.Label, step.Kernel, step.Refs[:stores], step.Refs[stores:])
		default:
			fmt.Fprintf(text, "%s%v:\n", indent, loop)
			printSteps(text, loop.Body, indent+"  ")
		}
	}
}

func (l *Loop) String() string {
	if l.ID != nil {
		return fmt.Sprint("with the id at ", *l.ID)
	}
	return fmt.Sprintf("for %v, %d at a time", l.End.Minus(l.Start), l.Step)
}

func (r Ref) String() string {
	if r.Type != graph.Real {
		return fmt.Sprintf("%v(%v)+%v", r.Type, Ref{Array: r.Array}, r.Offset)
	}
	if r.Array.Numbers != nil {
		return fmt.Sprint("table+", r.Offset)
	}
	if r.Array.IsScratch() {
		return fmt.Sprint("scratch+", r.Offset.Shifted(r.Array.Offset))
	}
	return fmt.Sprintf("%s+%v", r.Array.Name, r.Offset.Shifted(r.Array.Offset))
}
