package desc

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

func (n *pending) readParams() {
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
	inner.require("shape", "[2, 3]")
	shape, fixed := inner.shape(), inner.flag("fixed", false)
	inner.refuseUnknownKeys()
	switch {
	case shape.Varies():
		inner.faultf("shape", "weights cannot depend on a size; give the greatest length, and read a slice such as %s[:%s]", name, shape.Count().Sizes()[0].Name)
	case shape.Size() > MaxWeights:
		inner.faultf("shape", "the shape is over the limit of 400 million weights; use a smaller one")
	default:
		return Tensor{Shape: shape.Ints(), Start: randomParam(shape.Ints()), Frozen: fixed}
	}
	return Tensor{}
}

// startOf reads the start of the parameter name at key: a number, or lists that nest once for each axis.
func (t *table) startOf(key, name string) ([]int, Start) {
	shape, items := flatten(t.values[key], formula.MaxAxes)
	if len(shape) == 0 {
		shape = []int{1}
	}
	if len(items) == 0 {
		t.faultf(key, "parameter %s is empty, or its rows differ in length; write [1, 2] or [[1, 2], [3, 4]]", name)
		return nil, Start{}
	}
	values := make([]float64, len(items))
	for i, item := range items {
		var finite bool
		values[i], finite = asNumber(item)
		if !finite {
			t.faultf(key, "parameter %s holds %s; give finite numbers, or a shape as in { shape = [2, 3] }", name, describe(item))
			return nil, Start{}
		}
	}
	return shape, Start{Values: values}
}

// flatten joins the rows of lists that nest at most so deep. It returns nothing if their lengths differ.
func flatten(value any, depth int) (shape []int, items []any) {
	list, ok := value.([]any)
	if !ok || depth == 0 {
		return nil, []any{value}
	}
	var first []int
	for i, row := range list {
		inner, within := flatten(row, depth-1)
		if i == 0 {
			first = inner
		}
		if len(within) == 0 || !slices.Equal(inner, first) {
			return nil, nil
		}
		items = append(items, within...)
	}
	return append([]int{len(list)}, first...), items
}

// shape is nil if the key is missing or faulty.
func (t *table) shape() (shape Shape) {
	const wanted = "1 to 8 whole numbers from 1, as in [4] or [2, 3]"
	axes, ok := get[[]any](t, "shape", "a list of "+wanted)
	for _, axis := range axes {
		if length, ok := t.length(axis); ok {
			shape = append(shape, length)
		}
	}
	if ok && (len(shape) != len(axes) || len(shape) < 1 || len(shape) > formula.MaxAxes) {
		t.faultf("shape", "shape must hold "+wanted)
		return nil
	}
	return shape
}
