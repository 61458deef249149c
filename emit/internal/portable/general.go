package portable

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Thousands of functions would take Go gigabytes to compile. So in a package with very many kernels,
// the small ones that differ only in their sizes are one function, which takes those as arguments.

// general is a kernel's form with its sizes left open.
type general struct {
	nest
	key    string
	params []string
	args   []int
}

// generalOf is nil for a kernel that keeps a function of its own.
func (p *Printer) generalOf(k *kernel.Kernel) *general {
	isBackwards := func(o kernel.Operand) bool { return slices.Min(o.Strides) < 0 }
	if k.Work() > p.CompactWork || k.HasTypes() || k.Pitches != nil || slices.ContainsFunc(k.Operands, isBackwards) {
		return nil
	}
	const open = 2 // stands for any number above 1
	g := &general{nest: nest{p, k}}
	form := &kernel.Kernel{Folds: k.Folds, Varying: k.Varying, Exprs: k.Exprs, Stores: slices.Clone(k.Stores)}
	leave := func(name string, value int) int {
		if value >= open {
			g.params, g.args = append(g.params, name), append(g.args, value)
		}
		return min(value, open)
	}
	for a, extent := range k.Extent {
		if !k.Varies(kernel.Axis(a)) {
			extent = leave(g.end(kernel.Axis(a)), extent)
		}
		form.Extent = append(form.Extent, extent)
	}
	for i, o := range k.Operands {
		strides := make([]int, len(o.Strides))
		for a, stride := range o.Strides {
			strides[a] = leave(g.stride(i, kernel.Axis(a)), stride)
		}
		form.Operands = append(form.Operands, kernel.Operand{Strides: strides})
	}
	for i, store := range k.Stores {
		form.Stores[i].Pad = leave(g.padding(i), store.Pad)
	}
	g.key = form.Key()
	return g
}

func (g *general) end(a kernel.Axis) string {
	if g.Varies(a) {
		return g.length(a)
	}
	return g.counter(a) + "End"
}

func (g *general) stride(operand int, a kernel.Axis) string {
	return g.operand(operand) + "_" + g.counter(a)
}

func (g *general) padding(store int) string { return g.operand(store) + "Padding" }

// parameter is the one that stands for a number, or else the number.
func (g *general) parameter(name string, value int) string {
	if value > 1 {
		return name
	}
	return fmt.Sprint(value)
}

func (g *general) at(operand int, axes ...kernel.Axis) (x index) {
	for _, a := range axes {
		if stride := g.Operands[operand].Strides[a]; g.Extent[a] > 1 && stride > 1 {
			x = x.plus(g.counter(a)+"*"+g.stride(operand, a), 1)
		} else if g.Extent[a] > 1 {
			x = x.plus(g.counter(a), stride)
		}
	}
	return x
}

func (g *general) over(axes []kernel.Axis, code []jen.Code) []jen.Code {
	for _, a := range axes {
		if g.Extent[a] > 1 {
			code = []jen.Code{jen.For(stepping(g.counter(a), jen.Id(g.end(a)), 1)...).Block(code...)}
		}
	}
	return code
}

func (g *general) body() (code []jen.Code) {
	outer := append([]kernel.Axis{kernel.Rows}, g.Planes()...)
	reading := func(axes ...kernel.Axis) *exprPrinter {
		return g.exprPrinter(func(i int) index { return g.at(i, slices.Concat(outer, axes)...) })
	}
	s := reading(kernel.Lanes)
	if r := g.Reduction(); r >= 0 {
		sum, term := jen.Id("sum"), reading(append(g.Terms(), kernel.Lanes)...)
		folded := g.folded(sum, term.expr(g.Exprs[r].Args[0]))
		code = append(append(code, g.declared(sum)), g.over(g.Terms(), append(term.code, folded))...)
		s.known[r] = (expr{sum, atom})
		if len(g.Exprs[r].Args) > 1 {
			s.known[r] = g.apply(graph.Add, []expr{s.known[r], s.expr(g.Exprs[r].Args[1])})
		}
	}
	code = g.over([]kernel.Axis{kernel.Lanes}, append(code, g.stores(s)...))
	for i, store := range g.Stores {
		if store.Pad > 0 {
			end := g.at(i, outer...).plus(g.parameter(g.end(kernel.Lanes), g.Extent[kernel.Lanes]), 1)
			code = append(code, jen.Id("clear").Call(end.from(g.operand(i)).Index(jen.Empty(), jen.Id(g.parameter(g.padding(i), store.Pad)))))
		}
	}
	return g.over(outer, code)
}
