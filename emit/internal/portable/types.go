package portable

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/routine"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

var goTypes = map[graph.Type]string{
	graph.Float16: "nnFloat16", graph.Int8: "int8", graph.Uint8: "uint8", graph.Skewed: "uint8", graph.Int32: "int32",
}

// element is the Go type in which t lies in memory.
func (p *Printer) element(t graph.Type) *jen.Statement {
	if t == graph.Real {
		return p.float()
	}
	return jen.Id(goTypes[t])
}

func (p *Printer) widened(t graph.Type, element jen.Code) jen.Code {
	switch {
	case t == graph.Float16:
		return jen.Add(element).Dot("widen").Call()
	case t.IsNarrow():
		return p.float().Call(element)
	default:
		return element
	}
}

func (p *Printer) narrowed(t graph.Type, value jen.Code) jen.Code {
	if t.IsNarrow() {
		return p.element(t).Call(value)
	}
	return value
}

func (n nest) sumType() *jen.Statement {
	if n.Exprs[n.Reduction()].Op == graph.IntSum {
		return n.element(graph.Int32)
	}
	return n.float()
}

// viewed prints the array of r, from its start, as one of r's type.
func (b *body) viewed(r kernel.Ref) string {
	array := b.Names.Array(r.Array) + "[:]"
	switch {
	case b.buffers[r.Array] != "":
		array = b.buffers[r.Array]
	case r.Array.IsScratch():
		array = fmt.Sprintf("%s[%d:]", routine.Scratch, r.Array.Offset)
	case r.Array.Name == kernel.Own:
		array = fmt.Sprintf("%s[%d:]", b.Names.Array(r.Array), r.Array.Offset)
	}
	return fmt.Sprintf("nnAs[%s](%s)", goTypes[r.Type], array)
}
