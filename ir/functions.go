package ir

import (
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir/graph"
)

// call is a checked call with its operands lowered.
type call struct {
	*formula.Settings
	args  []shaped
	shape formula.Shape // of the result
}

func (c call) values() []*graph.Value {
	values := make([]*graph.Value, len(c.args))
	for i, arg := range c.args {
		values[i] = arg.Value
	}
	return values
}

// function lowers a call.
type function func(*lowering, call) *graph.Value

// functions has a row for each function of package formula, unless that has a definition there
// or is just the primitive of its name. A test holds the two tables together.
var functions = map[string]function{
	"+":    primitive(graph.Add),
	"-":    primitive(graph.Sub),
	"*":    binary((*lowering).multiply),
	"/":    primitive(graph.Div),
	"fmod": primitive(graph.Mod),
	"pow":  binary((*lowering).power),

	"<":  binary((*lowering).less),
	"<=": binary((*lowering).lessOrEqual),
	">":  binary((*lowering).greater),
	">=": binary((*lowering).greaterOrEqual),
	"==": binary((*lowering).equal),
	"!=": binary((*lowering).unequal),
	"where": func(l *lowering, c call) *graph.Value {
		return l.where(c.args[0].Value, c.args[1].Value, c.args[2].Value)
	},

	"floor":      unary((*lowering).floor),
	"log":        unary((*lowering).log),
	"sigmoid":    unary((*lowering).sigmoid),
	"relu":       unary((*lowering).relu),
	"leaky_relu": unary((*lowering).leakyRelu),
	"elu":        unary((*lowering).elu),
	"gelu":       unary((*lowering).gelu),
	"silu":       unary((*lowering).silu),
	"softplus":   unary((*lowering).softplus),

	"sum":       reduction((*lowering).sum),
	"mean":      reduction((*lowering).mean),
	"prod":      reduction((*lowering).product),
	"amax":      reduction((*lowering).largest),
	"amin":      reduction((*lowering).smallest),
	"norm":      reduction((*lowering).norm),
	"logsumexp": reduction((*lowering).logSumExp),
	"argmax":    reduction((*lowering).argmax),
	"argmin":    reduction((*lowering).argmin),

	"softmax":     alongAxis((*lowering).softmax),
	"log_softmax": alongAxis((*lowering).logSoftmax),
	"cumsum":      (*lowering).cumsum,

	"fft":  fourier((*lowering).fft),
	"ifft": fourier((*lowering).ifft),

	"quantize": (*lowering).quantize,
	"dynamic_quantize": func(l *lowering, c call) *graph.Value {
		return l.dynamicQuantize(c.args[0].Value, c.args[0].over(c.Axes...))
	},

	"dot":    (*lowering).dot,
	"matvec": (*lowering).matmul,
	"matmul": (*lowering).matmul,
	"einsum": (*lowering).einsum,

	"reshape":      func(l *lowering, c call) *graph.Value { return l.reshape(c.args[0], c.shape).Value },
	"broadcast_to": func(_ *lowering, c call) *graph.Value { return c.args[0].Value },
	"concat":       func(l *lowering, c call) *graph.Value { return l.concat(c.Axis(), c.args...).Value },
	"arange":       func(l *lowering, c call) *graph.Value { return l.Iota(graph.Dims(c.shape...)[0]) },
	"transpose":    (*lowering).transpose,
	"tile":         (*lowering).tile,
	"resize":       (*lowering).resize,
	"pad":          (*lowering).pad,
	"unfold":       (*lowering).unfold,

	"take":            (*lowering).take,
	"take_along_axis": (*lowering).takeAlongAxis,
	"scatter":         (*lowering).scatter,
	"scatter_add":     (*lowering).scatterAdd,

	"grad":      derivative((*lowering).grad),
	"jacobian":  derivative((*lowering).jacobian),
	"laplacian": derivative((*lowering).laplacian),

	"rk4":  limited((*lowering).rk4, copying),
	"scan": limited((*lowering).scan, copying),
}

func primitive(op graph.Op) function {
	return func(l *lowering, c call) *graph.Value { return l.Apply(op, c.values()...) }
}

func unary(f func(*lowering, *graph.Value) *graph.Value) function {
	return func(l *lowering, c call) *graph.Value { return f(l, c.args[0].Value) }
}

func binary(f func(l *lowering, a, b *graph.Value) *graph.Value) function {
	return func(l *lowering, c call) *graph.Value { return f(l, c.args[0].Value, c.args[1].Value) }
}

// lookUp returns the lowering of a function or an operator, or nil.
func lookUp(name string) function {
	if f, ok := functions[name]; ok {
		return f
	}
	if definition := formula.Defined(name); definition != nil {
		return func(l *lowering, c call) *graph.Value { return l.expand(definition, c.values()) }
	}
	for op := range graph.Elementwise.Ops() {
		if op.String() == name {
			return primitive(op)
		}
	}
	return nil
}

func (l *lowering) call(name string, c call) *graph.Value {
	if formula.IsActivation(name) {
		defer l.assumeFinite(true)()
	}
	return lookUp(name)(l, c)
}

func (l *lowering) expand(d *formula.Definition, args []*graph.Value) *graph.Value {
	params := map[string]*graph.Value{}
	for i, name := range d.Params {
		params[name] = args[i]
	}
	value := l.formula(d.Value, params).Value
	if d.Derivative == nil {
		return value
	}
	return l.Custom(value, args[0], l.formula(d.Derivative, params).Value)
}
