package ir

import (
	"math"

	"github.com/nngen-go/nngen/ir/graph"
)

// A norm and an absolute value have a kink at zero, but their squares do not. The chain rule cannot know that, and
// would give the square no curvature there. So such a square keeps its value, and differentiates as what is under the root.

// rooted is a value as root·rest, where root is a square root or an absolute value.
type rooted struct{ root, square, rest *graph.Value }

// rootDepth is how many operations deep a root is looked for.
const rootDepth = 6

// rootsOf lists the ways to write v as a multiple of a root.
func (l *lowering) rootsOf(v *graph.Value, depth int) (found []rooted) {
	if depth == 0 {
		return nil
	}
	within := func(arg int, change func(rooted) rooted) {
		for _, r := range l.rootsOf(v.Args[arg], depth-1) {
			found = append(found, change(r))
		}
	}
	switch v.Op {
	case graph.Sqrt:
		return []rooted{{v, v.Args[0], l.Const(1)}}
	case graph.Abs:
		return []rooted{{v, l.Square(v.Args[0]), l.Const(1)}}
	case graph.Neg:
		within(0, func(r rooted) rooted { return rooted{r.root, r.square, l.Neg(r.rest)} })
	case graph.Div:
		within(0, func(r rooted) rooted { return rooted{r.root, r.square, l.Div(r.rest, v.Args[1])} })
	case graph.Mul:
		for i := range v.Args {
			within(i, func(r rooted) rooted { return rooted{r.root, r.square, l.Mul(r.rest, v.Args[1-i])} })
		}
	case graph.View:
		m := v.Maps[0]
		within(0, func(r rooted) rooted { return rooted{l.View(r.root, m), l.View(r.square, m), l.View(r.rest, m)} })
	}
	return found
}

// smoothProduct is a·b without a root that both have, or nil if they share none.
func (l *lowering) smoothProduct(a, b *graph.Value) *graph.Value {
	others := l.rootsOf(b, rootDepth)
	if others == nil {
		return nil
	}
	for _, r := range l.rootsOf(a, rootDepth) {
		for _, other := range others {
			if r.root == other.root {
				return l.Mul(r.square, l.Mul(r.rest, other.rest))
			}
		}
	}
	return nil
}

func (l *lowering) multiply(a, b *graph.Value) *graph.Value {
	if smooth := l.smoothProduct(a, b); smooth != nil {
		return l.Custom(l.Mul(a, b), smooth, l.Const(1))
	}
	return l.Mul(a, b)
}

func (l *lowering) power(base, exponent *graph.Value) *graph.Value {
	var square *graph.Value
	switch n := exponent.Number; {
	case exponent.Op == graph.Const && n > 0 && math.Mod(n, 2) == 0:
		square = l.smoothProduct(base, base)
	case exponent.Op != graph.Const && base.Op == graph.Sqrt:
		square = base.Args[0]
	}
	value := l.Apply(graph.Pow, base, exponent)
	if square == nil {
		return value
	}
	return l.Custom(value, l.Apply(graph.Pow, square, l.Scale(0.5, exponent)), l.Const(1))
}
