package graph

// Variables lists the arguments of v that a derivative flows through.
func Variables(v *Value) []*Value {
	if variables := ops[v.Op].variables; variables != nil {
		return variables(v.Args)
	}
	return Sources(v)
}

func only(from, to int) func([]*Value) []*Value {
	return func(args []*Value) []*Value { return args[from:to] }
}

// Partial is the derivative of v by its i-th variable, element by element. Both modes multiply by it.
func (g *Graph) Partial(v *Value, i int) *Value {
	return ops[v.Op].partial(rule{
		Graph: g, y: v, a: v.Args[0], b: v.Args[len(v.Args)-1], i: i,
		zero: g.Const(0), half: g.Const(0.5), one: g.Const(1),
	})
}

// rule is what a derivative rule works with: the result y, its first and last arguments a and b,
// and the number i of the variable.
type rule struct {
	*Graph
	y, a, b         *Value
	i               int
	zero, half, one *Value
}

// linear is the rule of what only moves or adds elements. The sweeps follow the movement.
func linear(r rule) *Value { return r.one }

// symmetric makes a rule for the first argument serve for the second too.
func symmetric(byFirst func(rule) *Value) func(rule) *Value {
	return func(r rule) *Value {
		if r.i == 1 {
			r.a, r.b = r.b, r.a
		}
		return byFirst(r)
	}
}

func (r rule) quotient() *Value {
	if r.i == 0 {
		return r.Div(r.one, r.b)
	}
	return r.Neg(r.Mul(r.y, r.Div(r.one, r.b)))
}

func (r rule) choice() *Value {
	return r.Apply(r.y.Op, r.y.Args[0], r.y.Args[1], r.Const(float64(1-r.i)), r.Const(float64(r.i)))
}

func (r rule) power() *Value {
	if r.i == 0 {
		return r.Guarded(r.b, r.Mul(r.b, r.Apply(Pow, r.a, r.Sub(r.b, r.one))))
	}
	derivative := r.Mul(r.y, r.Apply(Log, r.a))
	return r.IfEqual(r.a, r.zero, r.IfLess(r.b, r.zero, derivative, r.zero), derivative)
}

// shareOfLargest splits the derivative evenly among a tie.
func (r rule) shareOfLargest() *Value {
	return r.IfEqual(r.a, r.y, r.Div(r.one, r.Sum(r.y.Over, r.IfEqual(r.a, r.y, r.one, r.zero))), r.zero)
}

// productOfOthers leaves each factor out in turn. Dividing by a factor does that unless it is zero.
// The zeros are multiplied in as their sum, which for a single one has its derivative.
func (r rule) productOfOthers() *Value {
	x, over, zero, one := r.a, r.y.Over, r.zero, r.one
	ifZero := func(then, otherwise *Value) *Value { return r.IfEqual(x, zero, then, otherwise) }
	others := func(v *Value) *Value { return r.Sub(r.Sum(over, v), v) }
	count, safe := others(ifZero(one, zero)), ifZero(one, x)
	zeros := r.IfEqual(count, zero, one, r.IfEqual(count, one, others(ifZero(x, zero)), zero))
	return r.Mul(r.Div(r.Reduce(Product, over, safe), safe), zeros)
}
