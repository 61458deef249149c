package ir

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// run is some neighbouring values along the last axis of another.
type run struct {
	of          *graph.Value
	start, size int
}

func (l *lowering) read(r run) shaped {
	return shaped{l.part(r.of, last, r.start, r.size), shapes.Fixed(r.size)}
}

func (l *lowering) source(s desc.Slice) shaped {
	switch {
	case s.Value != nil:
		return l.formula(s.Value, nil)
	case !s.IsRun():
		return shaped{l.named[s.Node.Name], s.Node.Shape}
	}
	return l.read(run{l.named[s.Node.Name], s.Start, s.Len()})
}

// joined is the sources of n, end to end along an axis that may count from the end.
func (l *lowering) joined(n *desc.Node, axis int) shaped {
	sources := make([]shaped, len(n.From))
	for i, s := range n.From {
		sources[i] = l.source(s)
	}
	rank := len(sources[0].shape)
	return l.concat((axis+rank)%rank, sources...)
}

// runs lists what n reads, flattened unless it is rowwise. Neighbours within one value, such as two
// inputs in their order, are one.
func (l *lowering) runs(n *desc.Node) (runs []run) {
	for _, s := range n.From {
		next, isInput := l.within[s.Node]
		switch {
		case n.Rowwise:
			next = run{l.source(s).Value, 0, s.Shape().Last().Int()}
		case s.Value == nil && isInput:
			next = run{next.of, next.start + s.Start, s.Len()}
		case s.IsRun():
			next = run{l.named[s.Node.Name], s.Start, s.Len()}
		default:
			next = run{l.flat(l.source(s)).Value, 0, s.Len()}
		}
		if i := len(runs) - 1; i >= 0 && runs[i].of == next.of && runs[i].start+runs[i].size == next.start {
			next = run{next.of, runs[i].start, runs[i].size + next.size}
			runs = slices.Delete(runs, i, i+1)
		}
		runs = append(runs, next)
	}
	return runs
}

// flattened is all that n reads, as one vector.
func (l *lowering) flattened(n *desc.Node) shaped {
	parts := make([]shaped, len(n.From))
	for i, s := range n.From {
		parts[i] = l.flat(l.source(s))
	}
	return l.concat(0, parts...)
}

// vector joins runs.
func (l *lowering) vector(runs []run) shaped {
	parts := make([]shaped, len(runs))
	for i, r := range runs {
		parts[i] = l.read(r)
	}
	return l.concat(0, parts...)
}
