package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/graph"
)

// Words name what k does, most telling first: its reduction, then its costlier primitives.
func (k *Kernel) Words() (words []string) {
	var plain []string
	for _, e := range k.Exprs {
		switch {
		case e.Op == graph.Sum && k.Exprs[e.Args[0]].Op == graph.Mul:
			words = slices.Insert(words, 0, "matmul")
		case e.Op.Class() == graph.Reduction:
			words = slices.Insert(words, 0, e.Op.String())
		case effort(e.Op) > 2 && !slices.Contains(words, e.Op.String()):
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
	size := func(a Axis) string {
		if a == k.Dynamic {
			return "n"
		}
		return fmt.Sprint(k.Extent[a])
	}
	text := size(Lanes)
	for _, a := range []Axis{Rows, Planes} {
		if k.Extent[a] > 1 {
			text = size(a) + "×" + text
		}
	}
	if text = strings.Join(k.Words(), ", ") + ": " + text; k.Reduction() >= 0 {
		text += " from " + size(Depth) + " terms each"
	}
	if k.Form == Dot {
		text += ", as dot products"
	}
	return text
}

// String lists the steps of p, with the arrays that each writes and reads.
func (p *Program) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "scratch: %d values\n", p.Scratch)
	printSteps(&text, p.Steps, "")
	return text.String()
}

func printSteps(text *strings.Builder, steps []Step, indent string) {
	for _, step := range steps {
		switch loop := step.Loop; {
		case step.Pause:
			fmt.Fprintf(text, "%spause\n", indent)
		case loop == nil:
			stores := len(step.Kernel.Stores)
			fmt.Fprintf(text, "%s%v: %v  %v <- %v\n", indent, step.Label, step.Kernel, step.Refs[:stores], step.Refs[stores:])
		case loop.Counter == Sample:
			fmt.Fprintf(text, "%sfor samples, %d at a time:\n", indent, loop.Step)
			printSteps(text, loop.Body, indent+"  ")
		default:
			fmt.Fprintf(text, "%sfor %v below %d, %d at a time:\n", indent, loop.Counter, loop.End, loop.Step)
			printSteps(text, loop.Body, indent+"  ")
		}
	}
}

func (r Ref) String() string {
	if r.Array.Name == "" {
		return fmt.Sprint("scratch+", r.Array.Offset+r.Offset)
	}
	return fmt.Sprintf("%s%+d", r.Array.Name, r.Offset)
}
