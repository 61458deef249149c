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
		shape, start := params.param(name)
		n.params[name] = shape
		n.addTensor(name, start, shape...)
	}
}

// param reads a number, a list, a list of rows or a shape. The shape is nil after a fault.
func (t *table) param(name string) ([]int, Start) {
	var shape []int
	var items []any
	switch v := t.values[name].(type) {
	case map[string]any:
		shape = t.table(name, t.title+": parameter "+name).shape()
		return shape, randomParam(shape)
	case []any:
		shape, items = flatten(v)
	default:
		shape, items = []int{1}, []any{v}
	}
	if len(items) == 0 {
		t.faultf(name, "parameter %s is empty, or its rows differ in length; write [1, 2] or [[1, 2], [3, 4]]", name)
		return nil, Start{}
	}
	values := make([]float64, len(items))
	for i, item := range items {
		var finite bool
		if values[i], finite = asNumber(item); !finite {
			t.faultf(name, "parameter %s holds %s; give finite numbers, or a shape as in { shape = [2, 3] }", name, describe(item))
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
