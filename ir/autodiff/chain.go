package autodiff

import "github.com/nngen-go/nngen/ir/graph"

// chain multiplies a derivative by the slope of v in its i-th variable. Zero times anything is zero.
func (s *sweep) chain(d, v *graph.Value, i int) *graph.Value {
	slope := s.Slope(v, i)
	// A layer's matrix is not searched for zeros, although the derivative that meets it may be infinite.
	isLayer := v.Op == graph.Mul && v.Label.Regular && len(v.Args[0].Shape)+len(v.Args[1].Shape) > 2
	if slope.Is(1) {
		return d
	}
	if !isSparse(d) {
		return s.times(d, slope, graph.Map{}, isLayer)
	}
	parts := d.Parts()
	for k, p := range parts {
		p = s.Apart(p, slope.Shape.Without(d.Over))
		parts[k] = graph.Part{Value: s.times(p.Value, slope, p.Map, isLayer), Map: p.Map}
	}
	return s.Place(d.Over, 0, parts...)
}

// times is d times a slope that is read through a map. It guards only where a factor may not be finite.
func (s *sweep) times(d, slope *graph.Value, at graph.Map, isLayer bool) *graph.Value {
	if slope.Is(0) {
		return slope
	}
	if args := slope.Args; (slope.Op == graph.IfLess || slope.Op == graph.IfEqual) && (args[2].Is(0) || args[3].Is(0)) {
		// A branch that is not taken has no product at all.
		return s.Apply(slope.Op, s.View(args[0], at), s.View(args[1], at), s.times(d, args[2], at, isLayer), s.times(d, args[3], at, isLayer))
	}
	slope = s.View(slope, at)
	product := s.Mul(d, slope)
	if slope.MayBeWild() && d.MayBeZero() {
		product = s.Guarded(d, product)
	}
	if d.MayBeWild() && slope.MayBeZero() && !isLayer {
		product = s.Guarded(slope, product)
	}
	return product
}
