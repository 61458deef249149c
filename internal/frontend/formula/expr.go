// Package formula reads the expressions of formula nodes and losses, and gives each part its size.
package formula

import "iter"

// Form tells which fields of an Expr apply.
type Form int

// The forms of an expression.
const (
	Number Form = iota // a literal or a built-in constant: Value
	Ref                // an input, node or parameter: Name
	Call               // Name(Args...); the operators are named "+", "-", "*", "/" and "neg"
	Index              // Args[0][Start:End]; v[i] is v[i:i+1]
)

// Expr is one part of a formula.
type Expr struct {
	Form       Form
	Value      float64
	Name       string
	Args       []*Expr
	Start, End int

	Size   int // the number of values; a matrix is only ever the first argument of matvec
	Offset int // in bytes, into the formula's text
}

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
		if part.Form == Index || part.Form == Call && functions[part.Name].across {
			return false
		}
	}
	return true
}
