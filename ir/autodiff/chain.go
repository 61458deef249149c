package autodiff

import "github.com/nngen-go/nngen/ir/graph"

// chain multiplies a derivative by the partial derivative of v in its i-th variable. Zero times anything is zero.
func (s *sweep) chain(d, v *graph.Value, i int) *graph.Value {
	partial := s.Partial(v, i)
	// A layer's matrix is not searched for zeros, although the derivative that meets it may be infinite.
	isLayer := v.Op == graph.Mul && v.Label.Regular && len(v.Args[0].Shape)+len(v.Args[1].Shape) > 2
	return s.scaled(d, partial, isLayer)
}

// scaled is times for a derivative that may be mostly zeros.
func (s *sweep) scaled(d, partial *graph.Value, isLayer bool) *graph.Value {
	if partial.Is(1) {
		return d
	}
	if !isSparse(d) {
		return s.times(d, partial, graph.Map{}, isLayer)
	}
	parts := d.Parts()
	for k, p := range parts {
		p = s.Apart(p, partial.Shape.Without(d.Over))
		parts[k] = graph.Part{Value: s.times(p.Value, partial, p.Map, isLayer), Map: p.Map}
	}
	return s.Place(d.Over, 0, parts...)
}

// times is d times a partial derivative that is read through a map. It guards only where a factor may not be finite.
func (s *sweep) times(d, partial *graph.Value, at graph.Map, isLayer bool) *graph.Value {
	if partial.Is(0) {
		return partial
	}
	if args := partial.Args; (partial.Op == graph.IfLess || partial.Op == graph.IfEqual) && (args[2].Is(0) || args[3].Is(0)) {
		// A branch that is not taken has no product at all.
		return s.Apply(partial.Op, s.View(args[0], at), s.View(args[1], at), s.times(d, args[2], at, isLayer), s.times(d, args[3], at, isLayer))
	}
	partial = s.View(partial, at)
	product := s.Mul(d, partial)
	if partial.MayBeNonFinite() && d.MayBeZero() {
		product = s.Guarded(d, product)
	}
	if d.MayBeNonFinite() && partial.MayBeZero() && !isLayer {
		product = s.Guarded(partial, product)
	}
	return product
}
