package graph

import "math"

// Variables lists the arguments of v that a derivative flows through.
func Variables(v *Value) []*Value {
	switch v.Op {
	case IfLess, IfEqual:
		return v.Args[2:]
	case Custom, Guarded:
		return v.Args[1:2]
	case Gather, Scatter:
		return v.Args[:1]
	case Round:
		return nil
	default:
		return Sources(v)
	}
}

// Partial is the one derivative rule of each primitive: the derivative of v by its i-th variable,
// element by element. Both modes multiply by it. Primitives that only move or add elements have
// derivative 1; the sweeps follow the movement.
func (g *Graph) Partial(v *Value, i int) *Value {
	zero, half, one := g.Const(0), g.Const(0.5), g.Const(1)
	a, b := v.Args[0], v.Args[len(v.Args)-1]
	if i == 1 && (v.Op == Mul || v.Op == Min || v.Op == Max) {
		a, b = b, a
	}
	switch v.Op {
	case Sub:
		return g.Const([]float64{1, -1}[i])
	case Mul:
		return b
	case Div:
		if i == 0 {
			return g.Div(one, b)
		}
		return g.Neg(g.Mul(v, g.Div(one, b)))
	case Neg:
		return g.Const(-1)
	case Abs:
		return g.IfLess(zero, a, one, g.IfLess(a, zero, g.Const(-1), zero))
	case Min:
		return g.IfLess(b, a, zero, g.IfEqual(a, b, half, one))
	case Max:
		return g.IfLess(a, b, zero, g.IfEqual(a, b, half, one))
	case IfLess, IfEqual:
		return g.Apply(v.Op, v.Args[0], v.Args[1], g.Const(float64(1-i)), g.Const(float64(i)))
	case Sqrt:
		return g.Div(half, v)
	case Exp:
		return v
	case Log:
		return g.Div(one, a)
	case Tanh:
		return g.Sub(one, g.Square(v))
	case Sigmoid:
		return g.Mul(v, g.Sub(one, v))
	case Sin:
		return g.Apply(Cos, a)
	case Cos:
		return g.Neg(g.Apply(Sin, a))
	case Atan:
		return g.Div(one, g.Add(one, g.Square(a)))
	case Erf:
		return g.Scale(2/math.SqrtPi, g.Apply(Exp, g.Neg(g.Square(a))))
	case Pow:
		if i == 0 {
			return g.Guarded(b, g.Mul(b, g.Apply(Pow, a, g.Sub(b, one))))
		}
		derivative := g.Mul(v, g.Apply(Log, a))
		return g.IfEqual(a, zero, g.IfLess(b, zero, derivative, zero), derivative)
	case Mod:
		return []*Value{one, g.Apply(Round, g.Div(g.Sub(v, a), b))}[i]
	case Product:
		return g.productOfOthers(a, v.Over)
	case Maximum: // a tie splits the derivative evenly
		return g.IfEqual(a, v, g.Div(one, g.Sum(v.Over, g.IfEqual(a, v, one, zero))), zero)
	case Custom:
		return b
	default:
		return one
	}
}

// productOfOthers leaves each factor out in turn. Dividing by a factor does that unless it is zero.
// The zeros are multiplied in as their sum, which for a single one has its derivative.
func (g *Graph) productOfOthers(x *Value, over Shape) *Value {
	zero, one := g.Const(0), g.Const(1)
	ifZero := func(then, otherwise *Value) *Value { return g.IfEqual(x, zero, then, otherwise) }
	others := func(v *Value) *Value { return g.Sub(g.Sum(over, v), v) }
	count, safe := others(ifZero(one, zero)), ifZero(one, x)
	zeros := g.IfEqual(count, zero, one, g.IfEqual(count, one, others(ifZero(x, zero)), zero))
	return g.Mul(g.Div(g.Reduce(Product, over, safe), safe), zeros)
}
