package graph

import "iter"

// primitive is a row of the table in op.go. A test says which columns each class must fill.
type primitive struct {
	name   string
	class  Class
	arity  int
	result Type

	// effort estimates the vector instructions. Those of a Sum or a Product merge with their term's.
	effort int
	// exact marks results that eval has from operations which IEEE 754 fixes. Only those are folded, so that every machine
	// generates the same source.
	exact  bool
	eval   func(x []float64) float64
	inMath string // the function of Go's math package that computes it, if there is one

	step  Op      // what a reduction repeats
	start float64 // and what it starts from

	variables func(args []*Value) []*Value // those that a derivative flows through; nil for all
	partial   func(rule) *Value

	sign     func(*Value) sign
	singular func(*Value) bool // whether finite arguments may give an infinity or a NaN
}

// variadic is the arity of a primitive that takes any number of arguments.
const variadic = -1

// Class groups the primitives that passes treat alike.
type Class uint8

// The classes.
const (
	Leaf Class = iota + 1
	Elementwise
	Integer // elementwise too, but only in the integer sums of a prediction
	Reduction
	Movement
	Annotation // of use only to differentiation
)

// Ops yields the primitives of a class.
func (c Class) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for op := range numOps {
			if op.Class() == c && !yield(op) {
				return
			}
		}
	}
}

func unary(f func(float64) float64) func([]float64) float64 {
	return func(x []float64) float64 { return f(x[0]) }
}

func first(x []float64) float64 { return x[0] }

func pick(holds bool, x []float64) float64 {
	if holds {
		return x[2]
	}
	return x[3]
}

func (op Op) String() string { return ops[op].name }

// Class is the group that op belongs to.
func (op Op) Class() Class { return ops[op].class }

// IsElementwise reports whether op works element by element, on any type.
func (op Op) IsElementwise() bool { return op.Class() == Elementwise || op.Class() == Integer }

// Arity is the number of arguments, or −1 if any will do.
func (op Op) Arity() int { return ops[op].arity }

// Effort estimates the vector instructions that op takes in a kernel.
func (op Op) Effort() int { return ops[op].effort }

// IsExact reports whether every machine finds the same result of op.
func (op Op) IsExact() bool { return ops[op].exact || !op.IsElementwise() }

// Eval applies an elementwise primitive to numbers.
func (op Op) Eval(x ...float64) float64 { return ops[op].eval(x) }

// InMath names the function of Go's math package that computes op, if there is one.
func (op Op) InMath() string { return ops[op].inMath }

// Fold gives the elementwise primitive that a reduction repeats, and the value that it starts from.
func (op Op) Fold() (step Op, start float64) { return ops[op].step, ops[op].start }
