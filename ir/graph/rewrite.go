package graph

// Substitute rebuilds what the roots depend on with some values replaced, and returns the new form
// of each. A replacement may have more axes, which then pass through all that depends on it: that is
// how one sample becomes a batch, and one step a sequence.
func (g *Graph) Substitute(replacements map[*Value]*Value, roots ...*Value) map[*Value]*Value {
	order := Order(roots...)
	affected := Dependents(order, Sources, func(v *Value) bool { return replacements[v] != nil })
	gained := map[*Value]Shape{}
	for grew := true; grew; { // a carry must know its axes before what it carries is made
		grew = false
		for _, v := range order {
			shape := gained[v]
			if r := replacements[v]; r != nil {
				shape = r.Shape.Without(v.Shape)
			} else {
				for _, from := range Sources(v) {
					shape = shape.Union(gained[from])
				}
			}
			grew, gained[v] = grew || len(shape) > len(gained[v]), shape
		}
	}
	return g.Rewrite(order, func(v *Value, args []*Value) *Value {
		switch {
		case replacements[v] != nil:
			return replacements[v]
		case !affected[v]:
			return v
		case v.Op == Carry:
			return g.Carry(v.Along, v.Backwards, v.Shape.Union(gained[v]), args[0]).SingularIf(v.Singular)
		default:
			return g.Rebuild(v, args)
		}
	})
}

// Optimized copies what the roots depend on to a new graph, and returns the copy of each. It leaves out
// what only differentiation needs, so the copy has no Custom, Variable or Guarded, and simplifies anew.
func (g *Graph) Optimized(roots ...*Value) (*Graph, map[*Value]*Value) {
	h := New()
	h.axes = g.axes
	order := OrderBy(func(v *Value) []*Value {
		if v.Op == Custom {
			return v.Args[:1]
		}
		return Sources(v)
	}, roots...)
	return h, h.Rewrite(order, func(v *Value, args []*Value) *Value {
		switch v.Op {
		case Custom, Variable:
			return args[0]
		case Guarded:
			return h.IfEqual(args[0], h.Const(0), h.Const(0), args[1])
		default:
			return h.Rebuild(v, args)
		}
	})
}

// Rewrite makes each value of an order anew, from the new forms of its arguments, and ties the new carries.
func (g *Graph) Rewrite(order []*Value, remake func(v *Value, args []*Value) *Value) map[*Value]*Value {
	defer func(label Label) { g.Label = label }(g.Label)
	made, first := make(map[*Value]*Value, len(order)), len(g.values)
	for _, v := range order {
		args := make([]*Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = made[arg]
		}
		g.Label = v.Label
		made[v] = remake(v, args)
	}
	for _, v := range order {
		if v.Next != nil && made[v].Op == Carry && made[v].ID >= first {
			made[v].Tie(made[v.Next])
		}
	}
	return made
}

// Rebuild applies the primitive of v to other arguments. A carry is left to be tied.
func (g *Graph) Rebuild(v *Value, args []*Value) *Value {
	switch v.Op {
	case View:
		return g.View(args[0], v.Maps[0])
	case Place:
		parts := v.Parts()
		for i := range parts {
			parts[i].Value = args[i]
		}
		return g.Place(v.Over, v.Number, parts...)
	case Gather:
		return g.GatherWithin(args[0], v.Along, args[1])
	case Scatter:
		return g.scatter(v.Attr, args[0], args[1])
	case Overwrite:
		return g.overwrite(v.Attr, args[0], args[1], args[2])
	case Carry:
		return g.Carry(v.Along, v.Backwards, v.Shape, args[0]).SingularIf(v.Singular)
	case Narrow:
		return g.Narrow(v.Type, args[0])
	case Pack:
		return g.Pack(v.Type, args[0], v.Along)
	case Custom:
		return g.Custom(args[0], args[1], args[2])
	case Variable:
		return g.NamedVariable(v.Name, args[0], v.Shape)
	case Guarded:
		return g.Guarded(args[0], args[1])
	}
	switch v.Op.Class() {
	case Reduction:
		return g.Reduce(v.Op, v.Over, args[0])
	case Elementwise, Integer:
		return g.Apply(v.Op, args...)
	default:
		return g.intern(v.Op, v.Shape, v.Attr)
	}
}
