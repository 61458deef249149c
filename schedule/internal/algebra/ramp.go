package algebra

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// ramp is a value whose elements are whole numbers, and an affine function of their places and the sizes.
type ramp struct {
	graph.Index
	negativeZero bool // its zeros may have that sign
}

// exactFloat is the greatest magnitude up to which float32 has all whole numbers.
const exactFloat = 1 << 24

// rampsIn finds them among the values of an order.
func rampsIn(order []*graph.Value) map[*graph.Value]ramp {
	ramps := map[*graph.Value]ramp{}
	for _, v := range order {
		var args []ramp
		for _, arg := range v.Args {
			if r, ok := ramps[arg]; ok {
				args = append(args, r)
			}
		}
		if len(args) < len(v.Args) {
			continue
		}
		r, ok := rampOf(v, args)
		if !ok {
			continue
		}
		if low, high := r.Range(v.Shape); -exactFloat <= low.Min() && high.Max() <= exactFloat {
			ramps[v] = r
		}
	}
	return ramps
}

// rampOf is v, if that is one when its arguments are.
func rampOf(v *graph.Value, args []ramp) (_ ramp, ok bool) {
	switch v.Op {
	case graph.Const:
		isWhole := v.Number == math.Trunc(v.Number) && math.Abs(v.Number) <= exactFloat
		return ramp{graph.At(int(v.Number)), v.Number == 0 && math.Signbit(v.Number)}, isWhole
	case graph.Read:
		return ramp{Index: graph.From(v.Extent)}, v.Extent.Varies()
	case graph.Table:
		place := -1.0
		return ramp{Index: v.Shape.Flat()}, !slices.ContainsFunc(v.Numbers, func(x float64) bool { place++; return x != place || math.Signbit(x) })
	case graph.View:
		return ramp{v.Maps[0].To.Substitute(args[0].Index), args[0].negativeZero}, true
	case graph.Place: // a long count is made of two digits
		m := v.Maps[0]
		isCount := len(args) == 1 && len(m.To) == 1 && m.To[0].Equal(args[0].Index) && m.IsInjective() && m.Over.Count() == v.Over.Count()
		return ramp{v.Over.Flat(), args[0].negativeZero}, isCount
	case graph.Neg:
		return ramp{args[0].Times(-1), true}, true
	case graph.Add:
		return ramp{args[0].Plus(args[1].Index), args[0].negativeZero && args[1].negativeZero}, true
	case graph.Sub:
		return ramp{args[0].Minus(args[1].Index), args[0].negativeZero}, true
	case graph.Mul:
		for i, factor := range v.Args {
			if other := args[1-i]; factor.Op == graph.Const && factor.Number != 0 {
				return ramp{other.Times(int(factor.Number)), other.negativeZero || factor.Number < 0}, true
			}
		}
	}
	return ramp{}, false
}
