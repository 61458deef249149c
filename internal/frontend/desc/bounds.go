package desc

import (
	"math"
	"slices"
	"strings"
)

// Bounds is the range within which training keeps each value of a tensor. An open end is infinite.
type Bounds struct{ Min, Max float64 }

// constrainedParam reads a parameter that is written as a table with a start: { start = 0.3, min = 0 }.
func (t *table) constrainedParam(name string) (param Tensor) {
	if t.require("start", "0.5"); t.has("start") {
		param.Shape, param.Start = t.startOf("start", name)
	}
	param.Frozen = t.flag("fixed", false)
	bounds := Bounds{math.Inf(-1), math.Inf(1)}
	if least, ok := t.number("min"); ok {
		bounds.Min, param.Bounds = least, &bounds
	}
	if most, ok := t.number("max"); ok {
		bounds.Max, param.Bounds = most, &bounds
	}
	switch values := param.Start.Values; {
	case bounds.Min >= bounds.Max:
		t.faultf("min", "min is %v and max %v; make min the smaller, or hold the parameter with fixed = true", bounds.Min, bounds.Max)
	case len(values) > 0 && slices.Min(values) < bounds.Min:
		t.faultf("start", "it starts at %v, below its min of %v; start within the bounds", slices.Min(values), bounds.Min)
	case len(values) > 0 && slices.Max(values) > bounds.Max:
		t.faultf("start", "it starts at %v, above its max of %v; start within the bounds", slices.Max(values), bounds.Max)
	}
	t.asked = append(t.asked, "start")
	t.refuseUnknownKeys()
	return param
}

// formatConstrained spells a parameter of n with its bounds, and whether it alone is fixed.
func formatConstrained(n *Node, t Tensor) string {
	var keys []string
	if t.Bounds != nil && !math.IsInf(t.Bounds.Min, 0) {
		keys = append(keys, "min = "+formatNumber(t.Bounds.Min))
	}
	if t.Bounds != nil && !math.IsInf(t.Bounds.Max, 0) {
		keys = append(keys, "max = "+formatNumber(t.Bounds.Max))
	}
	if t.Frozen && !n.Frozen {
		keys = append(keys, "fixed = true")
	}
	if t.Frozen && !n.Frozen && t.Start.Values == nil {
		return "{ shape = " + FormatShape(t.Shape) + ", fixed = true }"
	}
	if keys == nil {
		return formatParam(t)
	}
	return "{ start = " + formatParam(t) + ", " + strings.Join(keys, ", ") + " }"
}
