package desc

import (
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

func (n *draft) readParams() {
	params := n.table.table("params", n.title)
	n.params = map[string][]int{}
	for _, name := range params.keys() {
		if !formula.IsName(name) {
			params.faultf(name, notAName, diag.Quote(name))
			continue
		}
		t := params.param(name)
		t.Node, t.Param, t.Frozen = n.Name, name, t.Frozen || n.Frozen
		n.params[name], n.Tensors = t.Shape, append(n.Tensors, t)
	}
}

// param reads a parameter's start, or a table with its shape or its constraints. The shape is nil after a fault.
func (t *table) param(name string) (param Tensor) {
	if _, isTable := t.values[name].(map[string]any); !isTable {
		param.Shape, param.Start = t.startOf(name, name)
		return param
	}
	inner := t.table(name, t.title+": parameter "+name)
	if inner.lacks("shape") && len(inner.values) > 0 {
		return inner.constrainedParam(name)
	}
	shape := inner.shape()
	return Tensor{Shape: shape, Start: randomParam(shape)}
}

// startOf reads the start of the parameter name at key: a number, a list or a list of rows.
func (t *table) startOf(key, name string) ([]int, Start) {
	var shape []int
	var items []any
	switch v := t.values[key].(type) {
	case []any:
		shape, items = flatten(v)
	default:
		shape, items = []int{1}, []any{v}
	}
	if len(items) == 0 {
		t.faultf(key, "parameter %s is empty, or its rows differ in length; write [1, 2] or [[1, 2], [3, 4]]", name)
		return nil, Start{}
	}
	values := make([]float64, len(items))
	for i, item := range items {
		var finite bool
		if values[i], finite = asNumber(item); !finite {
			t.faultf(key, "parameter %s holds %s; give finite numbers, or a shape as in { shape = [2, 3] }", name, describe(item))
			return nil, Start{}
		}
	}
	return shape, Start{Values: values}
}

// flatten joins the rows of a matrix. It returns nothing if their lengths differ.
func flatten(list []any) (shape []int, items []any) {
	if len(list) == 0 {
		return nil, nil
	}
	first, isMatrix := list[0].([]any)
	if !isMatrix {
		return []int{len(list)}, list
	}
	for _, item := range list {
		row, _ := item.([]any)
		if len(row) != len(first) {
			return nil, nil
		}
		items = append(items, row...)
	}
	return []int{len(list), len(first)}, items
}

func (t *table) shape() (shape []int) {
	const wanted = "one or two whole numbers from 1, as in [4] or [2, 3]"
	t.require("shape", "[2, 3]")
	axes, ok := get[[]any](t, "shape", "a list of "+wanted)
	t.refuseUnknownKeys()
	for _, axis := range axes {
		if size, _ := axis.(int64); size > 0 {
			shape = append(shape, int(min(size, MaxWeights+1)))
		}
	}
	switch {
	case !ok:
	case len(shape) != len(axes) || len(shape) < 1 || len(shape) > 2:
		t.faultf("shape", "shape must hold "+wanted)
	case count(shape) > MaxWeights:
		t.faultf("shape", "the shape is over the limit of 50 million weights; use a smaller one")
	default:
		return shape
	}
	return nil
}
