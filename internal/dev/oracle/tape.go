package oracle

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// scalar is a place on a tape.
type scalar int32

// entry is one number, and how it follows from up to two earlier ones.
type entry struct {
	value float64
	op    graph.Op
	args  [2]scalar // those that it lacks are the tape's zero
	ruled *partials // what the primitive's own rule gives here, once that is known
}

// tape records a computation number by number. Its first entry is a zero that nothing moves.
type tape []entry

func (t *tape) record(value float64, op graph.Op, a, b scalar) scalar {
	*t = append(*t, entry{value: value, op: op, args: [2]scalar{a, b}})
	return scalar(len(*t) - 1)
}

func (t *tape) constant(value float64) scalar { return t.record(value, graph.Const, 0, 0) }

func (t *tape) constants(values []float64) []scalar {
	scalars := make([]scalar, len(values))
	for i, value := range values {
		scalars[i] = t.constant(value)
	}
	return scalars
}

func (t *tape) apply(op graph.Op, a, b scalar) scalar {
	return t.record(op.Eval((*t)[a].value, (*t)[b].value), op, a, b)
}

// derivatives gives the derivative of e by each argument, and that of each of those by each argument.
// Those with kinks and poles are stated here anew, since differences cannot check a rule at such a point.
func (t tape) derivatives(e *entry) (first [2]float64, second [2][2]float64) {
	a, b, y := t[e.args[0]].value, t[e.args[1]].value, e.value
	unary := func(derivative, curvature float64) ([2]float64, [2][2]float64) {
		return [2]float64{derivative}, [2][2]float64{{curvature}}
	}
	switch e.op {
	case graph.Add:
		first = [2]float64{1, 1}
	case graph.Sub:
		first = [2]float64{1, -1}
	case graph.Mod:
		first = [2]float64{1, math.Round((y - a) / b)}
	case graph.Mul:
		return [2]float64{b, a}, [2][2]float64{{0, 1}, {1, 0}}
	case graph.Div:
		return [2]float64{1 / b, -y / b}, [2][2]float64{{0, -1 / (b * b)}, {-1 / (b * b), 2 * y / (b * b)}}
	case graph.Pow:
		across := math.Pow(a, b-1) + times(b*math.Pow(a, b-1), math.Log(a))
		return [2]float64{times(b, math.Pow(a, b-1)), times(y, math.Log(a))},
			[2][2]float64{{times(b*(b-1), math.Pow(a, b-2)), across}, {across, times(y, math.Log(a)*math.Log(a))}}
	case graph.Custom: // of the first argument, with the second as its derivative
		return [2]float64{b}, [2][2]float64{{0, 1}}
	case graph.Variable:
		return unary(1, 0)
	case graph.Neg:
		return unary(-1, 0)
	case graph.Abs:
		return unary(times(a, 1/y), 0)
	case graph.Sqrt:
		return unary(0.5/y, -0.25/(a*y))
	case graph.Log:
		return unary(1/a, -1/(a*a))
	default:
		if e.ruled == nil {
			e.ruled = rules[e.op].at(a, b)
		}
		return e.ruled.first, e.ruled.second
	}
	return first, second
}

// times is a product in the chain rule, where zero times anything is zero.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// forward turns the changes of some constants into those of every entry.
func (t tape) forward(changes []float64) {
	for i, e := range t {
		if da, db := changes[e.args[0]], changes[e.args[1]]; da != 0 || db != 0 {
			first, _ := t.derivatives(&t[i])
			changes[i] = times(first[0], da) + times(first[1], db)
		}
	}
}

// reverse turns weights on some entries into the derivative of their weighted sum by every entry.
// Given the change of every entry, it also returns the change of each of those derivatives.
func (t tape) reverse(derivatives, changes []float64) (curvatures []float64) {
	curvatures = make([]float64, len(t))
	for i, e := range slices.Backward(t) {
		if e.op == graph.Const || derivatives[i] == 0 && curvatures[i] == 0 {
			continue
		}
		first, second := t.derivatives(&t[i])
		for k, arg := range e.args {
			derivatives[arg] += times(derivatives[i], first[k])
			if changes != nil {
				turn := times(second[k][0], changes[e.args[0]]) + times(second[k][1], changes[e.args[1]])
				curvatures[arg] += times(curvatures[i], first[k]) + times(derivatives[i], turn)
			}
		}
	}
	return curvatures
}
