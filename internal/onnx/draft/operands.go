package draft

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// picks reports whether each element of t is an element of operand i or of another such operand.
func (t *term) picks(i int) bool {
	switch t.op {
	case transpose, slice, concat, pad, repeat, unfold, view, row:
		return true
	case take, stepwise:
		return i == 0
	case scatter:
		return i != 1
	case call:
		return t.function == "where" && i > 0 || slices.Contains([]string{"min", "max", "clip", "relu"}, t.function)
	case reduce:
		return t.function == "amax" || t.function == "amin"
	case resize:
		return t.function == string(formula.Nearest)
	case layered:
		return t.layer.Sliding.By == desc.MaxPool
	}
	return false
}

// picked lists the operands that t picks from.
func (t *term) picked() (operands []Value) {
	for i, arg := range t.args {
		if t.picks(i) {
			operands = append(operands, arg)
		}
	}
	return operands
}

// computedOperand is the one operand of t that is not constant, or nil if there are more or none.
func (t *term) computedOperand() *term {
	i := slices.IndexFunc(t.args, Value.isComputed)
	if i < 0 || slices.ContainsFunc(t.args[i+1:], Value.isComputed) {
		return nil
	}
	return t.args[i].term
}

// length is the most values that a reduction, a cumulative sum or a product of matrices joins.
func (t *term) length() int {
	switch x := t.args[0]; t.op {
	case matmul:
		return x.Shape.Last().Max()
	case scatterAdd:
		return 1 + t.args[1].Count().Max()
	default:
		return Count(Pick(x.Shape, t.axes)).Max()
	}
}

// isSum reports whether t adds up length values.
func (t *term) isSum() bool {
	return t.op == matmul || t.op == scatterAdd || t.function == "sum" || t.function == "cumsum"
}
