package draft

import (
	"maps"
	"math"
)

// linear is a sum of multiples of terms.
type linear map[*term]float64

// maxLinear is the most steps that are followed to find one.
const maxLinear = 64

// Beyond tells by how much v exceeds other, if these are whole numbers that always lie so far apart.
func (v Value) Beyond(other Value) (distance Extent, ok bool) {
	sum, steps := linear{}, 0
	var add func(v Value, times float64)
	add = func(v Value, times float64) {
		t := v.term
		if steps++; v.isKnown() && v.symbols()[0].below == 1 && math.Abs(times) < maxLength {
			distance = distance.Plus(v.Lengths()[0].Scaled(int(times)))
			return
		}
		switch {
		case steps > maxLinear || t.op != call || t.elements != nil || !t.integer.exists() || t.wrapsToSmall():
			sum[t] += times
		case t.function == "cast":
			add(t.args[0], times)
		case t.function == "neg":
			add(t.args[0], -times)
		case t.function == "+":
			add(t.args[0], times)
			add(t.args[1], times)
		case t.function == "-":
			add(t.args[0], times)
			add(t.args[1], -times)
		case t.function == "*" && t.args[0].IsConstant():
			add(t.args[1], times*t.args[0].term.at(0))
		case t.function == "*" && t.args[1].IsConstant():
			add(t.args[0], times*t.args[1].term.at(0))
		default:
			sum[t] += times
		}
	}
	if !v.IsLone() || !other.IsLone() {
		return Zero, false
	}
	add(v, 1)
	add(other, -1)
	maps.DeleteFunc(sum, func(_ *term, times float64) bool { return times == 0 })
	return distance, len(sum) == 0
}
