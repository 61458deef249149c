// Package formula reads the expressions of formula nodes and losses, and gives each part its shape.
package formula

import (
	"iter"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Form tells which fields of an Expr apply.
type Form int

// The forms of an expression.
const (
	Number Form = iota // a literal or a built-in constant: Value
	Ref                // an input, node or parameter, or NODE.TENSOR: Name
	Call               // Name(Args...); an operator is named by its symbol, and the minus sign "neg"
	Index              // Args[0][Ranges...], with the Shape that is left once axes are dropped and added
	List               // a constant tensor: Values
	Length             // a size, as a number: Extent
	word               // text in quotes, which only an option can be: Name
)

// Expr is one part of a formula. Check fills in its Shape, Ranges and Settings, and leaves only
// operands in Args.
type Expr struct {
	Form   Form
	Value  float64
	Values []float64 // in row-major order
	Extent shapes.Extent
	Name   string
	Args   []*Expr

	Shape    Shape
	Ranges   []Range   // one for each axis of Args[0]
	Settings *Settings // nil for a function without options

	Offset int // in bytes, into the formula's text

	written *written
}

// written is what an index, a list or a call holds besides its operands, until Check resolves it.
type written struct {
	subscripts []subscript
	options    []option
	bound      int           // the pairs of operands that a scan has in place of options
	items      map[int]*Expr // those of a list that are not numbers, which only an option may have
}

func (w *written) item(i int) *Expr {
	if w == nil {
		return nil
	}
	return w.items[i]
}

// Range is the positions Start, Start + Step, ... along one axis.
type Range struct {
	Start shapes.Extent
	Step  int
	Count shapes.Extent
}

// Settings are the options of a call, with the defaults filled in and every axis counted from 0.
type Settings struct {
	Axes         []int              // those that the call works along, in rising order; for transpose, the new order
	Step         int                // unfold
	Padding      [][2]shapes.Extent // pad: before and after, for every axis
	Fill         float64            // pad
	Mode         Mode               // pad, resize
	AlignCorners bool               // resize
	Letters      []string           // einsum: those of each operand, and then of the result
}

// Axis is the axis of a call that has one.
func (s *Settings) Axis() int { return s.Axes[0] }

// Mode is a way to pad or to resize.
type Mode string

// The modes.
const (
	Constant Mode = "constant"
	Reflect  Mode = "reflect"
	Edge     Mode = "edge"
	Wrap     Mode = "wrap"
	Nearest  Mode = "nearest"
	Linear   Mode = "linear"
)

// All yields e and every part of it, from left to right and each before its arguments.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.walk(yield) }
}

func (e *Expr) walk(yield func(*Expr) bool) bool {
	if !yield(e) {
		return false
	}
	for _, arg := range e.Args {
		if !arg.walk(yield) {
			return false
		}
	}
	return true
}

// Names lists the names that e reads, once each, in the order in which they first appear.
func (e *Expr) Names() (names []string) {
	seen := map[string]bool{}
	for part := range e.All() {
		if part.Form == Ref && !seen[part.Name] {
			seen[part.Name] = true
			names = append(names, part.Name)
		}
	}
	return names
}

// ElementWise reports whether e has neither an index nor a call that works across elements.
func (e *Expr) ElementWise() bool {
	for part := range e.All() {
		if part.Form == Index || part.Form == Call && functions[part.Name].shape != nil {
			return false
		}
	}
	return true
}

// Variables lists the names by which e takes a derivative, or to which it gives other values.
func (e *Expr) Variables() []string {
	names := e.Rebound()
	for part := range e.All() {
		if part.Form == Call && functions[part.Name].derivative && len(part.Args) == 2 {
			names = append(names, part.Args[1].Name)
		}
	}
	return names
}

// Replace puts with(name) in the place of each name that e reads, unless that is nil.
func (e *Expr) Replace(with func(name string) *Expr) {
	for _, arg := range e.Args {
		arg.Replace(with)
	}
	if e.Form != Ref {
		return
	}
	if other := with(e.Name); other != nil {
		offset := e.Offset
		*e = *other
		for part := range e.All() {
			part.Offset = offset
		}
	}
}
