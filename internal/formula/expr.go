// Package formula reads the expressions of formula nodes and losses, and gives each part its size.
package formula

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
