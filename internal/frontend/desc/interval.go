package desc

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// Interval holds all values of something. Its ends may be infinite.
type Interval struct{ Low, High float64 }

var (
	anyNumber = Interval{math.Inf(-1), math.Inf(1)}
	positive  = Interval{0, math.Inf(1)}
	unit      = Interval{0, 1}
	signed    = Interval{-1, 1}
)

// reaches gives the intervals of the functions that have their own. All rectifiers count as ending at 0,
// as none gets far below it.
var reaches = map[string]Interval{
	"sigmoid": unit, "hard_sigmoid": unit, "softmax": unit, "isnan": unit, "isinf": unit,
	"<": unit, "<=": unit, ">": unit, ">=": unit, "==": unit, "!=": unit,
	"tanh": signed, "softsign": signed, "sin": signed, "cos": signed, "erf": signed, "sign": signed,
	"exp": positive, "sqrt": positive, "abs": positive, "norm": positive, "selu": positive,
	"relu6": {0, 6}, "atan": {-math.Pi / 2, math.Pi / 2}, "cosh": {1, math.Inf(1)}, "expm1": {-1, math.Inf(1)},
	"log_softmax": {math.Inf(-1), 0},
}

// Reach is an interval that holds n's values before any standardising, whatever the inputs and weights.
func (n *Node) Reach() Interval { return intervals{}.ofNode(n) }

// IsRamp reports whether n is a dense node that is about 0 on one side, and linear on the other.
func (n *Node) IsRamp() bool {
	return n.Kind == Dense && n.Activation.rectifies() && n.Activation.reach() == positive
}

type intervals map[*Node]Interval

func (known intervals) ofNode(n *Node) Interval {
	reach, ok := known[n]
	if ok {
		return reach
	}
	switch {
	case n.Kind == Formula && n.Value != nil:
		reach = ofFormula(n.Value, func(name string) Interval { return known.ofName(n, name) })
	case n.Kind == Pool && len(n.From) == 1:
		reach = known.ofNode(n.From[0].Node)
	case n.Kind == RBF:
		reach = unit
	case n.Kind == Wavelet:
		reach = signed
	default:
		reach = n.Activation.reach()
	}
	known[n] = reach
	return reach
}

func (known intervals) ofName(reader *Node, name string) Interval {
	if at := slices.IndexFunc(reader.From, func(s Slice) bool { return s.Node.Name == name }); at >= 0 {
		return known.ofNode(reader.From[at].Node)
	}
	if t, ok := reader.Tensor(name); ok && t.Bounds != nil {
		return Interval{t.Bounds.Min, t.Bounds.Max}
	}
	return anyNumber
}

func (a Activation) reach() Interval {
	if e := a.Formula(); e != nil {
		return ofFormula(e, func(string) Interval { return anyNumber })
	}
	if reach, ok := reaches[string(a)]; ok {
		return reach
	}
	if a.rectifies() {
		return positive
	}
	return anyNumber
}

func ofFormula(e *formula.Expr, named func(string) Interval) Interval {
	var args []Interval
	for _, arg := range e.Args {
		args = append(args, ofFormula(arg, named))
	}
	switch e.Form {
	case formula.Number:
		return Interval{e.Value, e.Value}
	case formula.List:
		return hull(e.Values...)
	case formula.Ref:
		return named(e.Name)
	case formula.Index:
		return args[0]
	}
	switch e.Name {
	case "reshape", "transpose", "broadcast_to", "tile", "unfold", "take", "take_along_axis", "mean", "amax", "amin":
		return args[0]
	case "concat":
		return union(args)
	case "where":
		return union(args[1:])
	case "sum", "cumsum":
		return args[0].times(Interval{1, float64(e.Args[0].Shape.Size())})
	case "neg":
		return args[0].negated()
	case "+":
		return args[0].plus(args[1])
	case "-":
		return args[0].plus(args[1].negated())
	case "*":
		if a, b := e.Args[0], e.Args[1]; a.Form == formula.Ref && b.Form == formula.Ref && a.Name == b.Name {
			return args[0].times(args[1]).atLeast(positive)
		}
		return args[0].times(args[1])
	case "/":
		if by := args[1]; by.Low >= 0 {
			return args[0].times(Interval{1 / by.High, 1 / math.Abs(by.Low)})
		}
	case "pow":
		if power := args[1]; args[0].Low >= 0 || power.Low == power.High && math.Mod(power.Low, 2) == 0 {
			return positive
		}
	case "log1p":
		return Interval{math.Log1p(max(args[0].Low, -1)), math.Log1p(max(args[0].High, -1))}
	case "log":
		return Interval{math.Log(max(args[0].Low, 0)), math.Log(max(args[0].High, 0))}
	case "max":
		return args[0].atLeast(args[1])
	case "min":
		return args[0].atMost(args[1])
	case "clip":
		return args[0].atLeast(args[1]).atMost(args[2])
	default:
		return Activation(e.Name).reach()
	}
	return anyNumber
}

// hull spans some values. One that is NaN, as inf − inf is, could be anything.
func hull(values ...float64) Interval {
	if slices.ContainsFunc(values, math.IsNaN) || len(values) == 0 {
		return anyNumber
	}
	return Interval{slices.Min(values), slices.Max(values)}
}

func union(all []Interval) Interval {
	var ends []float64
	for _, a := range all {
		ends = append(ends, a.Low, a.High)
	}
	return hull(ends...)
}

func (a Interval) negated() Interval        { return Interval{-a.High, -a.Low} }
func (a Interval) plus(b Interval) Interval { return hull(a.Low+b.Low, a.High+b.High) }
func (a Interval) atLeast(b Interval) Interval {
	return Interval{max(a.Low, b.Low), max(a.High, b.High)}
}
func (a Interval) atMost(b Interval) Interval {
	return Interval{min(a.Low, b.Low), min(a.High, b.High)}
}

func (a Interval) times(b Interval) Interval {
	product := func(x, y float64) float64 {
		if x == 0 || y == 0 { // an infinite end is never reached
			return 0
		}
		return x * y
	}
	return hull(product(a.Low, b.Low), product(a.Low, b.High), product(a.High, b.Low), product(a.High, b.High))
}
