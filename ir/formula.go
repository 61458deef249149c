package ir

import (
	"cmp"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/ir/graph"
)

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
	args := make([]shaped, len(e.Args))
	for i, arg := range e.Args {
		args[i] = l.formula(arg, local)
	}
	result := shaped{shape: e.Shape}
	switch e.Form {
	case formula.Number:
		result.Value = l.Const(e.Value)
	case formula.Length:
		result.Value = l.Length(e.Extent)
	case formula.List:
		result.Value = l.Table(result.whole(), e.Values)
	case formula.Ref:
		result.Value = cmp.Or(local[e.Name], l.named[e.Name])
	case formula.Index:
		result = l.reshape(l.index(args[0], e.Ranges), e.Shape)
	default:
		result.Value = l.call(e.Name, call{e.Settings, args, e.Shape})
	}
	return result
}
