package portable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule"
)

// names are identifiers made from the description's names. Each has an underscore, which keeps
// it apart from Go's own names and from all others that nngen prints.
type names map[string]bool

func (taken names) claim(name string) string {
	name = strings.ReplaceAll(name, ".", "_")
	for taken[name] {
		name += "_"
	}
	taken[name] = true
	return name
}

// buffer numbers the values of each node, and its derivatives, by themselves.
func (taken names) buffer(label graph.Label) string {
	stem := strings.ReplaceAll(cmp.Or(label.Node, "value"), ".", "_") + "_"
	if label.Derivative {
		stem += "d"
	}
	for i := 1; ; i++ {
		if name := fmt.Sprint(stem, i); !taken[name] {
			return taken.claim(name)
		}
	}
}

// tensor is the constant for where a tensor begins.
type tensor struct {
	name   string
	offset int
}

// Offsets prints a constant for each tensor. It comes before the routines, which use them.
func (p *Printer) Offsets(placements []schedule.Placement) {
	p.global = names{}
	for _, t := range placements {
		p.tensors = append(p.tensors, tensor{p.global.claim("nn_" + t.Name()), t.Offset})
	}
	if len(p.tensors) == 0 {
		return
	}
	slices.SortFunc(p.tensors, func(a, b tensor) int { return a.offset - b.offset })
	p.File.Comment("Where each tensor begins in a Weights.")
	p.File.Const().DefsFunc(func(constants *jen.Group) {
		for _, t := range p.tensors {
			constants.Id(t.name).Op("=").Lit(t.offset)
		}
	}).Line()
}

// inWeights is an offset into a Weights, counted from the tensor that it falls in.
func (p *Printer) inWeights(offset int) index {
	i, exact := slices.BinarySearchFunc(p.tensors, offset, func(t tensor, offset int) int { return t.offset - offset })
	if !exact {
		i--
	}
	return index{constant: offset - p.tensors[i].offset}.plus(p.tensors[i].name, 1)
}
