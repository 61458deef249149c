package graph

import "math"

// maxProductPower is the largest whole exponent that becomes a chain of products.
const maxProductPower = 32

// simplify returns a cheaper form of an elementwise primitive, or nil. It keeps x·0 and x − x,
// which are NaN for some x.
func (g *Graph) simplify(op Op, args []*Value) *Value {
	if v := g.fold(op, args); v != nil {
		return v
	}
	a, b := args[0], args[len(args)-1]
	switch op {
	case Neg:
		if a.Op == Neg {
			return a.Args[0]
		}
	case Add:
		return either(g.simplifyAdd, a, b)
	case Sub:
		return g.simplifySub(a, b)
	case Mul:
		return either(g.simplifyMul, a, b)
	case Div:
		// The reciprocal of a power of two is exact, in float32 too within this range.
		if fraction, exponent := math.Frexp(b.Number); b.Op == Const && math.Abs(fraction) == 0.5 && max(exponent, -exponent) < 100 {
			return g.Scale(1/b.Number, a)
		}
	case IfLess, IfEqual:
		if args[2] == args[3] {
			return args[2]
		}
		if args[0].Op == Const && args[1].Op == Const {
			return args[int(op.Eval(args[0].Number, args[1].Number, 2, 3))]
		}
	case Pow:
		if b.Op == Const {
			return g.constantPower(a, b.Number)
		}
	}
	return nil
}

func (g *Graph) fold(op Op, args []*Value) *Value {
	numbers := make([]float64, len(args))
	for i, arg := range args {
		if arg.Op != Const || !ops[op].exact || ops[op].result != Real {
			return nil
		}
		numbers[i] = arg.Number
	}
	return g.Const(op.Eval(numbers...))
}

func either(rule func(a, b *Value) *Value, a, b *Value) *Value {
	if v := rule(a, b); v != nil {
		return v
	}
	return rule(b, a)
}

func (g *Graph) simplifyAdd(a, b *Value) *Value {
	switch {
	case b.Is(0):
		return a
	case a == b:
		return g.Scale(2, a)
	case b.Op == Neg:
		return g.Sub(a, b.Args[0])
	}
	return nil
}

func (g *Graph) simplifySub(a, b *Value) *Value {
	switch {
	case b.Is(0):
		return a
	case b.Op == Neg:
		return g.Add(a, b.Args[0])
	}
	return nil
}

func (g *Graph) simplifyMul(a, b *Value) *Value {
	switch {
	case b.Is(1):
		return a
	case b.Is(-1):
		return g.Neg(a)
	case b.Op == Neg && a.Op == Const:
		return g.Scale(-a.Number, b.Args[0])
	case b.Op == Neg: // signs move outwards, where they cancel or turn an addition into a subtraction
		return g.Neg(g.Mul(a, b.Args[0]))
	}
	return nil
}

func (g *Graph) constantPower(x *Value, exponent float64) *Value {
	switch {
	case exponent == 0.5:
		return g.Apply(Sqrt, x)
	case exponent != math.Trunc(exponent) || math.Abs(exponent) > maxProductPower:
		return nil
	case exponent < 0:
		return g.constantPower(g.Div(g.Const(1), x), -exponent)
	}
	power := g.Const(1)
	for n := int(exponent); n > 0; n /= 2 {
		if n%2 == 1 {
			power = g.Mul(power, x)
		}
		x = g.Square(x)
	}
	return power
}
