package desc

import (
	"errors"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// valueOf finds the input, state or node whose value, or final state, has that name.
func (r *reader) valueOf(name string) *pending {
	owner, part, dotted := strings.Cut(name, ".")
	if n := r.byName[owner]; n != nil && (!dotted || slices.Contains(n.Kind.CellStates(), part)) {
		return n
	}
	return nil
}

// scope holds what a node's formula and sources may name.
type scope struct{ *pending }

func (s scope) Shape(name string) (Shape, bool) {
	if shape, ok := s.params[name]; ok {
		return shapes.Fixed(shape...), true
	}
	owner, part, dotted := strings.Cut(name, ".")
	other, ok := s.r.byName[owner]
	switch {
	case !ok:
		_, isSize := s.r.size(name)
		return nil, s.r.misnamed && !isSize
	case !dotted || other.isStatistic(part):
		if other.Shape == nil {
			s.await(other, name)
		}
		if dotted {
			return shapes.Fixed(other.statisticShape()...), true
		}
		return other.Shape, true
	case s.r.valueOf(name) != nil:
		if s.await(other, name); other.Shape == nil {
			return nil, true
		}
		return other.CellShape(), true
	}
	if other.Like != nil {
		other = s.r.byName[other.Like.Name]
	}
	if _, known := other.Tensor(part); !known && other.Kind != Formula {
		s.await(other, name)
	}
	t, ok := other.Tensor(part)
	return shapes.Fixed(t.Shape...), ok || other.hidden || other.resolving == onPath && other.Kind != Formula
}

func (s scope) Length(name string) (shapes.Extent, bool) { return s.r.size(name) }

// await resolves other, for the shape of name.
func (s scope) await(other *pending, name string) {
	if other.resolving == onPath && !s.r.cyclic {
		s.faultf(s.sourceKey(), "the shape of %s depends on this node's, and %s reads a tensor whose shape depends on that; "+
			"give the tensor to the earlier node, and read it from the later one", name, other.Name)
	}
	other.resolve()
}

func (s scope) Variable(name string) error {
	other := s.r.byName[name]
	switch {
	case other == nil:
		return errors.New("it is not an input or node; name one of those")
	case other.Standardize:
		return errors.New("it is standardised, so the result would not be in your units; remove standardize, and scale it in a formula")
	}
	return nil
}

func (s scope) Suggest(name string) string {
	if s.r.faults.Full() {
		return ""
	}
	owner, _, dotted := strings.Cut(name, ".")
	if other, ok := s.r.byName[owner]; ok && dotted {
		var names []string
		if other.Like != nil {
			other = s.r.byName[other.Like.Name]
		}
		for _, t := range other.Tensors {
			names = append(names, owner+"."+t.Param)
		}
		for _, part := range other.Kind.CellStates() {
			names = append(names, owner+"."+part)
		}
		if len(names) == 0 {
			return owner + " has no tensors; remove the dot and what follows it"
		}
		return diag.Suggest(name, names)
	}
	names := s.otherNames()
	for _, t := range s.Tensors {
		names = append(names, t.Param)
	}
	for _, size := range s.r.Sizes {
		names = append(names, size.Name)
	}
	if _, near := diag.Closest(owner, names); !near && !dotted {
		return "add it to params, or name an input or node"
	}
	return diag.Suggest(owner, names)
}

// suggestValue is the mend for a source that does not exist.
func (s scope) suggestValue(name string) string {
	if owner, _, _ := strings.Cut(name, "."); s.r.byName[owner] != nil {
		return "only a formula can read a tensor"
	}
	if s.r.faults.Full() {
		return ""
	}
	return diag.Suggest(name, s.otherNames())
}

func (s scope) otherNames() (names []string) {
	for _, other := range s.r.pending {
		if other != s.pending {
			names = append(names, other.Name)
		}
	}
	return names
}

// findShared notes the tensors that each formula reads by their full names.
func (r *reader) findShared() {
	named := func(e *formula.Expr, reader string) (shared []Tensor) {
		if e == nil {
			return nil
		}
		for _, name := range e.Names() {
			owner, param, _ := strings.Cut(name, ".")
			if other, ok := r.byName[owner]; ok {
				if t, ok := other.Tensor(param); ok && t.Node != reader {
					shared = append(append(shared, t), t.Companions()...)
				}
			}
		}
		return shared
	}
	for _, n := range r.pending {
		n.Shared = append(n.Shared, named(n.Value, n.Name)...)
	}
	r.Loss.Shared = named(r.Loss.Value, "")
}
