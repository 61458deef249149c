package draft

import (
	"math"
	"slices"
	"sync"

	"github.com/nngen-go/nngen/internal/frontend/formula"
)

var parsed sync.Map

// parse reads a formula that is part of this program.
func parse(text string) *formula.Expr {
	if e, ok := parsed.Load(text); ok {
		return e.(*formula.Expr)
	}
	e, fault := formula.Parse(text)
	if fault != nil {
		panic(text)
	}
	parsed.Store(text, e)
	return e
}

// Operands lists the names of a formula in the order in which Compute binds them.
func Operands(text string) []string {
	return slices.DeleteFunc(parse(text).Names(), func(name string) bool { return name == "inf" })
}

// Compute evaluates a formula of element-wise functions. args stand for its names, in the order in
// which these first appear.
func Compute(text string, args ...Value) Value {
	d, names := args[0].term.draft, Operands(text)
	var walk func(*formula.Expr) Value
	walk = func(e *formula.Expr) Value {
		switch {
		case e.Form == formula.Number:
			return d.Number(e.Value)
		case e.Form == formula.Ref && e.Name == "inf":
			return d.Number(math.Inf(1))
		case e.Form == formula.Ref:
			return args[slices.Index(names, e.Name)]
		}
		operands := make([]Value, len(e.Args))
		for i, arg := range e.Args {
			operands[i] = walk(arg)
		}
		return Call(e.Name, operands...)
	}
	return walk(parse(text))
}

// Call applies an element-wise function or an operator of the formula language. The operands broadcast.
func Call(function string, args ...Value) Value {
	shape := jointOf(args)
	if Count(shape).Is(0) {
		return args[0].term.draft.Full(shape, 0)
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = arg.Unrepeated().Ranked(len(shape))
	}
	if v := shortcut(function, args); v.Exists() {
		return v.Broadcast(shape)
	}
	return atHome(function, args).Broadcast(shape)
}

// atHome makes a call in the shape and the order of axes in which its main operand was computed.
// So a bias or an activation comes next to its layer, whatever views the model has between them.
func atHome(function string, args []Value) Value {
	shape := jointOf(args)
	isWhole := func(v Value) bool { return v.isComputed() && v.Count() == Count(shape) }
	main := slices.IndexFunc(args, func(v Value) bool { fine, _ := v.unmerged(); return fine != nil && isWhole(v) })
	if main < 0 {
		main = slices.IndexFunc(args, isWhole)
	}
	regrouped, _ := regroupAll(args, shape, squeezed(shape))
	if main >= 0 {
		t := args[main].term
		if home, ok := regroupAll(args, shape, squeezed(t.shape)); ok {
			if regrouped = home; t.op == transpose && !slices.ContainsFunc(home, t.hindersTransposing) {
				for i, arg := range home {
					home[i] = arg.Transpose(inverse(t.axes)...)
				}
				return Call(function, home...).Transpose(t.axes...).Reshape(shape...)
			}
		} else if fine, _ := args[main].unmerged(); fine != nil {
			if near, ok := regroupAll(args, shape, fine); ok {
				regrouped = near
			}
		}
	}
	v := add(term{
		op: call, function: function, shape: jointOf(regrouped), args: regrouped,
		redo: func(args ...Value) Value { return Call(function, args...) },
	})
	return recognize(v).Reshape(shape...)
}

func regroupAll(args []Value, from, to Shape) ([]Value, bool) {
	regrouped := make([]Value, len(args))
	for i, arg := range args {
		shape, ok := regroup(arg.Shape, from, to)
		if !ok {
			return nil, false
		}
		regrouped[i] = arg.Reshape(shape...)
	}
	return regrouped, true
}

// hindersTransposing reports whether undoing the transposition t would cost work for v.
func (t *term) hindersTransposing(v Value) bool {
	alike := v.term.op == transpose && slices.Equal(v.term.axes, t.axes) && slices.Equal(v.term.shape, v.Shape)
	return !alike && v.isComputed() && len(squeezed(v.Shape)) > 1
}

// neutral is the second operand that leaves the first as it is.
var neutral = map[string]float64{"+": 0, "-": 0, "*": 1, "/": 1, "pow": 1, "max": math.Inf(-1), "min": math.Inf(1)}

func commutes(function string) bool {
	return slices.Contains([]string{"+", "*", "min", "max", "=="}, function)
}

// shortcut gives the result of a call that needs no work, or less.
func shortcut(function string, args []Value) Value {
	is := func(i int, x float64) bool {
		number, ok := args[i].term.number()
		return ok && number == x
	}
	if x, ok := neutral[function]; ok {
		switch {
		case function == "+" && (args[0].isZeroBias(args[1]) || args[1].isZeroBias(args[0])):
		case is(1, x):
			return args[0]
		case is(0, x) && commutes(function):
			return args[1]
		}
	}
	switch function {
	case "+":
		return selected(args[0], args[1])
	case "quotient", "mod", "fmod":
		return digit(function, args[0], args[1])
	case "*", "/":
		return rescaled(function, args)
	case "where":
		switch {
		case args[0].Is(0):
			return args[2]
		case args[0].All(func(x float64) bool { return x != 0 }):
			return args[1]
		case is(1, 1) && is(2, 0) && args[0].term.isComparison():
			return args[0]
		}
	case "!=":
		if is(1, 0) && args[0].term.isComparison() {
			return args[0]
		}
	case "clip":
		switch {
		case is(1, math.Inf(-1)):
			return Call("min", args[0], args[2])
		case is(2, math.Inf(1)):
			return Call("max", args[0], args[1])
		}
	}
	return Value{}
}

// isZeroBias reports whether v is the bias of a layer of one unit, which must stay even if it is 0.
func (v Value) isZeroBias(sum Value) bool {
	return v.IsConstant() && v.term.source != "" && sum.term.op == layered && sum.term.layer.Units == 1
}

func (t *term) isComparison() bool { return t.op == call && precedence[t.function] == comparison }

// Ranking strips from v the last steps that keep the order of its elements.
func (v Value) Ranking() Value {
	t := v.term
	switch {
	case v.IsConstant():
	case t.op == call && (t.function == "sigmoid" || t.function == "exp"),
		t.op == call && t.function == "-" && t.args[1].IsLone(),
		t.op == along && t.function != "cumsum" && len(t.shape) == 1,
		t.op == call && t.function == "/" && t.args[1].IsLone() && t.args[1].NonNegative():
		return t.args[0].Ranking()
	}
	return v
}

// Compared gives the constant that v compares x with, if it is such a comparison.
func (v Value) Compared(x Value) (float64, bool) {
	if t := v.term; v.isComputed() && t.op == call && t.function == "==" {
		for i, arg := range t.args {
			if arg.Same(x) {
				return t.args[1-i].term.number()
			}
		}
	}
	return 0, false
}

// Reads reports whether v is computed from x.
func (v Value) Reads(x Value) bool {
	order, uses := inOrder([]Value{v})
	v.term.draft.Spend(len(order))
	return uses[x.term] > 0
}

// ReadsInputs reports whether v is computed from more than constants and sizes.
func (v Value) ReadsInputs() bool {
	order, _ := inOrder([]Value{v})
	return slices.ContainsFunc(order, func(t *term) bool { return t.op == input })
}

// Computes reports whether v is more than constants and inputs moved about.
func (v Value) Computes() bool {
	order, _ := inOrder([]Value{v})
	return slices.ContainsFunc(order, func(t *term) bool {
		return t.elements == nil && (t.op == call || t.op >= reduce)
	})
}
