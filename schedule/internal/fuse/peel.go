package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A recurrence that starts from zeros multiplies them by its weights in the first step. In a short sequence that is much
// of the work. So that step is peeled off the loop, and goes without such products.

// shortSequence is the most steps of which one counts.
const shortSequence = 32

func (p *scheduler) peelFirstSteps() { p.peelIn(&p.top) }

func (p *scheduler) peelIn(b *block) {
	var steps []step
	for _, s := range b.steps {
		if s.loop != nil {
			p.peelIn(s.loop)
			steps = append(steps, p.peel(s.loop)...)
		}
		steps = append(steps, s)
	}
	b.steps = steps
}

// peel takes the first step out of a loop and returns it, if that spares a large product.
func (p *scheduler) peel(loop *block) (first []step) {
	time, at, gains := loop.time, shapes.Of(0), false
	if time.Axis.Role() != graph.Time || time.Size.Min() < 1 || time.Size.Min() > shortSequence || time.Size.Max() <= 2 {
		return nil
	}
	if loop.backwards {
		at = time.Size.Shifted(-1)
	}
	for _, s := range loop.steps {
		if s.loop != nil || s.lookup != nil {
			return nil
		}
		n := s.except(shapes.Of(0))
		if n.substitute(time.Axis, graph.From(at)); n.multipliesZeros() && n.over.Union(n.terms).Len() > kernel.ResidentBytes/p.Bytes {
			n, gains = n.withoutTerms(), true
		}
		first = append(first, step{nest: n})
	}
	if !gains {
		return nil
	}
	if loop.time.Size = time.Size.Shifted(-1); !loop.backwards {
		for n := range loop.nests() {
			n.substitute(time.Axis, graph.Along(time.Axis).Shifted(1))
		}
	}
	return first
}

// multipliesZeros reports whether each term of n is a finite weight times the zero that a carry starts from.
func (n *nest) multipliesZeros() bool {
	factors := n.factors()
	return slices.ContainsFunc(factors, func(i int) bool { return n.reads[i].region.Finite }) &&
		slices.ContainsFunc(factors, func(i int) bool {
			zeros := n.reads[i].zeroStart
			return zeros != nil && n.reads[i].at.Of(zeros.Axis).Equal(zeros.Index)
		})
}
