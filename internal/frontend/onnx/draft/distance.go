package draft

import "maps"

// linear is a sum of multiples of terms. The number that is added to them stands under nil.
type linear map[*term]float64

// maxLinear is the most steps that are followed to find one.
const maxLinear = 64

// Beyond tells by how much v exceeds other, if these are whole numbers that always lie so far apart.
func (v Value) Beyond(other Value) (distance float64, ok bool) {
	sum, steps := linear{}, 0
	var add func(v Value, times float64)
	add = func(v Value, times float64) {
		t := v.term
		if steps++; v.IsConstant() {
			sum[nil] += times * t.at(0)
			return
		}
		switch {
		case steps > maxLinear || t.op != call || !t.integer.exists() || t.wrapsToSmall():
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
	if v.Len() != 1 || other.Len() != 1 {
		return 0, false
	}
	add(v, 1)
	add(other, -1)
	distance = sum[nil]
	maps.DeleteFunc(sum, func(t *term, times float64) bool { return t == nil || times == 0 })
	return distance, len(sum) == 0
}
