package autodiff

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
)

// A derivative that is mostly zeros is a placement. The functions here do their work on its parts
// alone, and give another placement. So the first product of a Jacobian is a view of the weights,
// and a slice's derivative costs no more than the slice.

// maxParts bounds the code, since each part takes a way of its own through the graph.
const maxParts = 8

func isPlaced(v *graph.Value) bool { return v.Op == graph.Place && v.Number == 0 }

func isSparse(v *graph.Value) bool {
	return isPlaced(v) && len(v.Args) <= maxParts && 2*v.Written() <= v.Over.Len() && v.Disjoint()
}

// explicitParts lists the parts of a placement, with coordinates for some axes that pass through it too.
func (s *sweep) explicitParts(d *graph.Value, axes graph.Shape) []graph.Part {
	parts, passing := d.Parts(), axes.Without(d.Over)
	for i, p := range parts {
		p = s.Apart(p, passing)
		p.Over, p.To = p.Over.Union(passing), slices.Clone(p.To)
		for _, dim := range passing {
			p.To = append(p.To, graph.Coordinate{Axis: dim.Axis, Index: graph.Along(dim.Axis)})
		}
		slices.SortFunc(p.To, func(a, b graph.Coordinate) int { return int(b.Axis) - int(a.Axis) })
		parts[i] = p
	}
	return parts
}

func (s *sweep) sum(over graph.Shape, d *graph.Value) *graph.Value {
	if !isSparse(d) || len(over) == 0 {
		return s.Sum(over, d)
	}
	return s.Place(d.Over.Without(over), 0, s.explicitParts(d, over)...)
}

// place writes d into the axes of a shape.
func (s *sweep) place(shape graph.Shape, d *graph.Value, m graph.Map) *graph.Value {
	if !isSparse(d) {
		return s.Place(shape, 0, graph.Part{Value: d, Map: m})
	}
	parts := s.explicitParts(d, m.Over)
	for i, p := range parts {
		parts[i].To = append(m.To.Then(p.To), slices.DeleteFunc(p.To, func(c graph.Coordinate) bool { return m.Over.Has(c.Axis) })...)
	}
	return s.Place(shape.Union(d.Over.Without(m.Over)), 0, parts...)
}

// total adds up derivatives. Placements become one, but for those that differ in whether they place
// steps of time: one of them may be on a cycle, which must not meet all steps at once.
func (s *sweep) total(addends []*graph.Value) *graph.Value {
	if len(addends) == 1 {
		return addends[0]
	}
	times := func(d *graph.Value) graph.Shape {
		return d.Over.Where(func(a graph.Axis) bool { return a.Role() >= graph.Time })
	}
	var placed, rest []*graph.Value
	var shape graph.Shape
	for _, d := range addends {
		if isPlaced(d) && (placed == nil || slices.Equal(times(d), times(placed[0]))) {
			placed, shape = append(placed, d), shape.Union(d.Over)
		} else {
			rest = append(rest, d)
		}
	}
	var parts []graph.Part
	byMap := map[string]int{}
	for _, d := range placed {
		for _, p := range s.explicitParts(d, shape) {
			key := fmt.Sprint(p.Map)
			if i, seen := byMap[key]; seen {
				parts[i].Value = s.Add(parts[i].Value, p.Value)
			} else {
				byMap[key], parts = len(parts), append(parts, p)
			}
		}
	}
	slices.SortStableFunc(parts, func(p, q graph.Part) int {
		return slices.CompareFunc(p.To, q.To, func(a, b graph.Coordinate) int { return a.Offset.Max() - b.Offset.Max() })
	})
	return s.Total(append(rest, s.Place(shape, 0, parts...))...)
}

// view reads d through a map.
func (s *sweep) view(d *graph.Value, m graph.Map) *graph.Value {
	if !isSparse(d) || len(d.Shape.Where(func(a graph.Axis) bool { return m.Over.Has(a) && !m.To.Has(a) })) > 0 {
		return s.View(d, m)
	}
	seen := slices.DeleteFunc(slices.Clone(m.To), func(c graph.Coordinate) bool { return !d.Shape.Has(c.Axis) })
	m = graph.Map{Over: m.Over.Where(func(a graph.Axis) bool { return seen.Uses(a) > 0 }), To: seen}
	var parts []graph.Part
	for _, p := range s.explicitParts(d, d.Shape.Where(m.To.Has)) {
		if p.Misses(m) {
			continue
		}
		p, ok := s.restrict(s.Apart(p, m.Over), m)
		if !ok {
			return s.View(d, m)
		}
		parts = append(parts, p)
	}
	return s.Place(d.Over.Where(func(a graph.Axis) bool { return !m.To.Has(a) }).Union(m.Over), 0, parts...)
}

// restrict is what a view sees of a part, placed on the view's axes. It fails where that is no
// affine map, as for a sliding window.
func (s *sweep) restrict(p graph.Part, m graph.Map) (seen graph.Part, ok bool) {
	var found graph.Coordinates
	substitute := func(own graph.Axis, x graph.Index, over graph.Shape) {
		with := graph.Coordinates{{Axis: own, Index: x}}
		p.Value = s.View(p.Value, graph.Map{Over: over, To: with})
		p.Over = p.Over.Where(func(a graph.Axis) bool { return a != own }).Union(over)
		p.To, found = p.To.Then(with), found.Then(with)
	}
	for _, c := range m.To {
		axes := m.Over.Where(func(a graph.Axis) bool { return c.Stride(a) != 0 })
		if !c.IsInjective(axes) || slices.ContainsFunc(axes, func(d graph.Dim) bool { return m.To.Uses(d.Axis) > 1 }) {
			return p, false
		}
		at := p.To.Of(c.Axis).Within(p.Over)
		low, high := c.Range(axes)
		first, last := at.Range(p.Over)
		own, isRun := at.Run()
		_, isSlice := c.Run()
		_, start, startIsKnown := shapes.Ordered(low, first)
		end, _, endIsKnown := shapes.Ordered(high, last)
		switch isSlice = isSlice || len(axes) == 0; {
		case high.Below(first) || last.Below(low):
			return graph.Part{Value: s.Const(0)}, true
		case isSlice && (isRun && startIsKnown && endIsKnown && start.AtMost(end) || !isRun && low.AtMost(first) && last.AtMost(high)):
			if isRun {
				kept := graph.NewShape(graph.Dim{Axis: own, Size: end.Minus(start).Shifted(1)})
				substitute(own, graph.Along(own).Plus(graph.From(start.Minus(first))).Within(kept), kept)
			}
			for _, d := range axes {
				found = append(found, graph.Coordinate{Axis: d.Axis, Index: p.To.Of(c.Axis).Minus(graph.From(low))})
			}
		case isRun && first.AtMost(low) && high.AtMost(last):
			substitute(own, c.Minus(graph.From(first)), axes)
			for _, d := range axes {
				found = append(found, graph.Coordinate{Axis: d.Axis, Index: graph.Along(d.Axis)})
			}
		default:
			return p, false
		}
	}
	p.To = slices.Concat(found, slices.DeleteFunc(slices.Clone(p.To), func(c graph.Coordinate) bool { return m.To.Has(c.Axis) }))
	return p, true
}
