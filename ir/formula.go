package ir

import (
	"cmp"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir/graph"
)

// call is a checked call with its operands lowered.
type call struct {
	*formula.Settings
	args  []shaped
	shape formula.Shape // of the result
}

// functions lowers those that work across elements.
var functions = map[string]func(*lowering, call) *graph.Value{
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
	"scatter_add":     (*lowering).scatterAdd,

	"grad":     limited((*lowering).grad),
	"jacobian": limited((*lowering).jacobian),
}

func (l *lowering) formulaNode(n *desc.Node) *graph.Value {
	params := map[string]*graph.Value{}
	for _, t := range n.Tensors {
		if l.named[t.Param] == nil { // standardize adds "mean" and "scale", which may name nodes
			params[t.Param] = l.named[t.Name()]
		}
	}
	return l.usersFormula(n.Value, params)
}

// usersFormula may be singular anywhere, so that the chain rule must guard its products.
func (l *lowering) usersFormula(e *formula.Expr, local map[string]*graph.Value) *graph.Value {
	defer l.assumeFinite(false)()
	return l.formula(e, local).Value
}

// formula looks a name up in local, and then in the network.
func (l *lowering) formula(e *formula.Expr, local map[string]*graph.Value) shaped {
	if e.Form == formula.Call && e.Name == "where" {
		l.choices++
		defer func() { l.choices-- }()
	}
	args, values := make([]shaped, len(e.Args)), make([]*graph.Value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = l.formula(arg, local)
		values[i] = args[i].Value
	}
	result := shaped{shape: e.Shape}
	switch across := functions[e.Name]; {
	case e.Form == formula.Number:
		result.Value = l.Const(e.Value)
	case e.Form == formula.Length:
		result.Value = l.Length(e.Extent)
	case e.Form == formula.List:
		result.Value = l.Table(result.whole(), e.Values)
	case e.Form == formula.Ref:
		result.Value = cmp.Or(local[e.Name], l.named[e.Name])
	case e.Form == formula.Index:
		result = l.reshape(l.index(args[0], e.Ranges), e.Shape)
	case across != nil:
		result.Value = across(l, call{e.Settings, args, e.Shape})
	default:
		result.Value = l.elementwise(e.Name, values...)
	}
	return result
}
