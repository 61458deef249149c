package portable

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// How tightly an expression binds.
const (
	additive = iota
	multiplicative
	unary
	atom
)

type expr struct {
	jen.Code
	binds int
}

// within is e as the operand of an operator that binds so tightly.
func (e expr) within(binds int) jen.Code {
	if e.binds < binds {
		return jen.Parens(e.Code)
	}
	return e.Code
}

var operators = map[graph.Op]struct {
	token string
	binds int
}{
	graph.Add: {"+", additive}, graph.Sub: {"-", additive},
	graph.Mul: {"*", multiplicative}, graph.Div: {"/", multiplicative},
	graph.IntAdd: {"+", additive},
}

// builtins are Go's own, or declared in every generated package.
var builtins = map[graph.Op]string{
	graph.Min: "min", graph.Max: "max", graph.IfLess: "nnIfLess", graph.IfEqual: "nnIfEqual",
	graph.DotBytes: "nnDotBytes", graph.DotSmall: "nnDotBytes", graph.IntProduct: "nnIntProduct", graph.Float: "nnScalar",
}

// tuned functions have a version for each precision in the generated package. All other primitives
// come from package math.
var tuned = map[graph.Op]string{
	graph.Exp: "nnExp", graph.Log: "nnLog", graph.Pow: "nnPow", graph.Tanh: "nnTanh", graph.Sigmoid: "nnSigmoid",
}

// exprPrinter prints a kernel's expressions at one point of its loops. Those with several uses become variables.
type exprPrinter struct {
	nest
	uses   []int
	place  func(operand int) index
	held   map[int]jen.Code // the elements of operands that have a shorter name than their place
	known  map[int]expr
	suffix string // keeps the variables of different points apart
	code   []jen.Code
}

func (s *exprPrinter) expr(i int) expr {
	if e, ok := s.known[i]; ok {
		return e
	}
	e := s.Exprs[i]
	switch e.Op {
	case graph.Const:
		return s.number(e.Number)
	case graph.Read:
		return expr{s.widened(s.Operands[e.Operand].Type, s.read(e.Operand)), atom}
	case graph.Skew: // the conversion gives a constant its type
		return expr{s.float().Call(s.expr(e.Args[0]).Code), atom}
	}
	result := s.compute(e)
	if s.uses[i] > 1 {
		name := fmt.Sprint("v", len(s.code), s.suffix)
		s.code = append(s.code, jen.Id(name).Op(":=").Add(result.Code))
		result = expr{jen.Id(name), atom}
		s.known[i] = result
	}
	return result
}

func (s *exprPrinter) read(operand int) jen.Code {
	if element, ok := s.held[operand]; ok {
		return element
	}
	return s.place(operand).of(s.operand(operand))
}

func (s *exprPrinter) compute(e kernel.Expr) expr {
	if e.Op == graph.Gather {
		table := s.Exprs[e.Args[0]].Operand
		return expr{s.place(table).after(s.operand(table), jen.Int().Call(s.expr(e.Args[1]).Code)), atom}
	}
	args := make([]expr, len(e.Args))
	for k, arg := range e.Args {
		args[k] = s.expr(arg)
	}
	return s.apply(e.Op, args)
}

func (p *Printer) apply(op graph.Op, args []expr) expr {
	if o, ok := operators[op]; ok {
		return expr{jen.Add(args[0].within(o.binds)).Op(o.token).Add(args[1].within(o.binds + 1)), o.binds}
	}
	if op == graph.Neg {
		return expr{jen.Op("-").Add(args[0].within(atom)), unary}
	}
	codes := make([]jen.Code, len(args))
	for i, arg := range args {
		codes[i] = arg.Code
	}
	switch {
	case builtins[op] != "":
		return expr{jen.Id(builtins[op]).Call(codes...), atom}
	case tuned[op] != "":
		return expr{jen.Id(fmt.Sprint(tuned[op], "F", 8*p.Precision.Bytes())).Call(codes...), atom}
	}
	if p.Precision != desc.Float64 {
		for i, code := range codes {
			codes[i] = jen.Float64().Call(code)
		}
	}
	return p.math(op.InMath(), codes...)
}

func (p *Printer) math(function string, args ...jen.Code) expr {
	call := jen.Qual("math", function).Call(args...)
	if p.Precision != desc.Float64 {
		call = p.float().Call(call)
	}
	return expr{call, atom}
}

// number prints c, by a call where Go has no constant for it.
func (p *Printer) number(c float64) expr {
	if p.Precision == desc.Float32 {
		c = float64(float32(c))
	}
	switch {
	case math.IsNaN(c):
		return p.math("NaN")
	case math.IsInf(c, 0):
		return p.math("Inf", jen.Lit(int(math.Copysign(1, c))))
	case c == 0 && math.Signbit(c):
		return p.math("Copysign", jen.Lit(0), jen.Lit(-1))
	default:
		return expr{jen.Id(strconv.FormatFloat(c, 'g', -1, 8*p.Precision.Bytes())), unary}
	}
}
