package formula

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

const (
	maxJoined = 1_000_000

	// unknown is the size of a part with a fault in it. What is built on it raises no further faults.
	unknown = 0
)

var constants = map[string]float64{"pi": math.Pi}

// Scope holds the names that a formula may read.
type Scope interface {
	// Shape has one axis for a vector and two for a matrix, or none if a fault elsewhere hides it.
	Shape(name string) (shape []int, ok bool)
	// Suggest is the mend for a name that is not in the scope.
	Suggest(name string) string
}

// Check gives every part of e its size, and turns the constants that scope does not hide into
// numbers. The size of e is 0 if there are faults, or if it depends on a hidden shape.
func Check(e *Expr, scope Scope) []*Fault {
	c := &checker{scope: scope}
	c.vector(e)
	return c.faults
}

type checker struct {
	scope  Scope
	faults []*Fault
}

// maxFaults bounds the work on a text that is no formula at all.
const maxFaults = 20

func (c *checker) fail(at *Expr, format string, args ...any) (size int) {
	c.faults = append(c.faults, faultf(at.Offset, format, args...))
	return unknown
}

func (c *checker) isMatrix(e *Expr) bool {
	shape, _ := c.scope.Shape(e.Name)
	return e.Form == Ref && len(shape) == 2
}

func (c *checker) vector(e *Expr) {
	if c.isMatrix(e) {
		e.Size = c.fail(e, "%s is a matrix, which only matvec can read; write matvec(%[1]s, v)", e.Name)
		return
	}
	e.Size = c.size(e)
}

func (c *checker) size(e *Expr) int {
	switch {
	case len(c.faults) >= maxFaults:
		return unknown
	case e.Form == Ref:
		return c.ref(e)
	case e.Form == Index:
		return c.index(e)
	case e.Form == Call:
		return c.call(e)
	}
	return 1
}

func (c *checker) ref(e *Expr) int {
	if shape, ok := c.scope.Shape(e.Name); ok {
		if len(shape) == 0 {
			return unknown
		}
		size := 1
		for _, axis := range shape {
			size *= axis
		}
		return size
	}
	if value, ok := constants[e.Name]; ok {
		*e = Expr{Form: Number, Value: value, Offset: e.Offset}
		return 1
	}
	if _, ok := functions[e.Name]; ok {
		return c.fail(e, "%s is a function; call it, as in %[1]s(x)", e.Name)
	}
	return c.fail(e, "unknown name %s; %s", diag.Quote(e.Name), c.scope.Suggest(e.Name))
}

func (c *checker) index(e *Expr) int {
	c.vector(e.Args[0])
	size := e.Args[0].Size
	if size == unknown {
		return unknown
	}
	if e.End == open {
		e.End = size
	}
	switch {
	case e.Start >= size || e.End > size:
		return c.fail(e, "the index goes past the end: the size is %d, so the last value is [%d] and the whole is [0:%[1]d]", size, size-1)
	case e.End <= e.Start:
		return c.fail(e, "the slice [%d:%d] is empty; its end is not included, and must be greater than its start", e.Start, e.End)
	}
	return e.End - e.Start
}

func (c *checker) call(e *Expr) int {
	for i, arg := range e.Args {
		if e.Name == "matvec" && i == 0 {
			arg.Size = c.size(arg)
		} else {
			c.vector(arg)
		}
	}
	f, ok := functions[e.Name]
	switch {
	case !ok:
		return c.fail(e, "unknown function %s; %s", diag.Quote(e.Name), suggestFunction(e.Name))
	case f.arity == 0 && len(e.Args) == 0:
		return c.fail(e, "%s needs at least one argument", e.Name)
	case f.arity != 0 && len(e.Args) != f.arity:
		return c.fail(e, "%s takes %s, but has %d", e.Name, [...]string{1: "one argument", 2: "two arguments"}[f.arity], len(e.Args))
	case slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Size == unknown }):
		return unknown
	}
	return f.size(c, e)
}

// rewrites are for functions of other languages, where the nearest spelling would mislead.
var rewrites = map[string]string{
	"ln":     "log(x)",
	"log2":   "log(x) / log(2)",
	"log10":  "log(x) / log(10)",
	"tan":    "sin(x) / cos(x)",
	"sinh":   "(exp(x) - exp(-x)) / 2",
	"cosh":   "(exp(x) + exp(-x)) / 2",
	"asin":   "atan(x / sqrt(1 - x*x))",
	"acos":   "pi/2 - atan(x / sqrt(1 - x*x))",
	"arctan": "atan(x)",
	"clip":   "min(max(x, low), high)",
	"clamp":  "min(max(x, low), high)",
	"norm":   "sqrt(dot(x, x))",
}

func suggestFunction(name string) string {
	if rewrite, ok := rewrites[name]; ok {
		return "write " + rewrite
	}
	return diag.Suggest(name, Functions())
}
