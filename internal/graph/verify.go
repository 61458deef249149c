package graph

import (
	"fmt"
	"slices"
	"strings"
)

// Verify checks the invariants that passes rely on. A fault is a bug in nngen, not in a description.
func Verify(roots ...*Value) error {
	for _, v := range Order(roots...) {
		if fault := check(v); fault != "" {
			return fmt.Errorf("%v: %s", v, fault)
		}
	}
	return nil
}

func check(v *Value) (fault string) {
	if n := ops[v.Op].arity; n != 0 && n != len(v.Args) {
		return "wrong number of arguments"
	}
	if slices.Min(v.Shape[:]) < 1 {
		return "empty shape"
	}
	for _, arg := range v.Args {
		if arg.ID >= v.ID {
			return "comes before its argument"
		}
	}
	if !shapesAgree(v) {
		return "its shape does not follow from its arguments"
	}
	if v.Shape.IsMatrix() && (v.Op == Concat || v.Op.Class() == Reduction) {
		return "a matrix would have to be stored"
	}
	return ""
}

func shapesAgree(v *Value) bool {
	switch {
	case v.Op == Slice:
		of := v.Args[0].Shape
		return v.Start >= 0 && v.Start+v.Shape[v.Axis] <= of[v.Axis] && v.Shape.With(v.Axis, of[v.Axis]) == of
	case v.Op == Permute:
		return v.To.Apply(v.Args[0].Shape) == v.Shape && v.Shape.Len() == v.Args[0].Shape.Len()
	case v.Op.Class() == Reduction:
		return v.Args[0].Shape.With(v.Axis, 1) == v.Shape
	}
	total := 0
	for _, arg := range v.Args {
		shape := arg.Shape
		if total += shape[Unit]; v.Op == Concat {
			shape[Unit] = 1
		}
		if !v.Shape.Covers(shape) {
			return false
		}
	}
	return v.Op != Concat || total == v.Shape[Unit]
}

// String is v as a line of a program.
func (v *Value) String() string {
	words := []string{fmt.Sprintf("v%d = %v", v.ID, v.Op)}
	for _, arg := range v.Args {
		words = append(words, fmt.Sprint("v", arg.ID))
	}
	switch {
	case v.Op == Const:
		words = append(words, fmt.Sprint(v.Number))
	case v.Op == Read:
		words = append(words, v.Name)
	case v.Op == Slice:
		words = append(words, fmt.Sprintf("%v %d:%d", v.Axis, v.Start, v.Start+v.Shape[v.Axis]))
	case v.Op.Class() == Reduction:
		words = append(words, "over "+v.Axis.String())
	}
	if v.Shape != Scalar {
		words = append(words, v.Shape.String())
	}
	return strings.Join(words, " ")
}
