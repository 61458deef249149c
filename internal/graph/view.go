package graph

// Slice is n elements of x along an axis. A value that is repeated along that axis stays as it is.
func (g *Graph) Slice(x *Value, axis Axis, start, n int) *Value {
	switch {
	case x.Shape[axis] == n || x.Shape[axis] == 1:
		return x
	case x.Op == Slice && x.Axis == axis:
		return g.Slice(x.Args[0], axis, x.Start+start, n)
	case x.Op == Broadcast:
		return g.Broadcast(g.Slice(x.Args[0], axis, start, n), x.Shape.With(axis, n))
	case x.Op == Permute:
		for _, from := range x.Args[0].Shape.Axes() {
			if x.To[from] == axis {
				return g.Permute(g.Slice(x.Args[0], from, start, n), x.To)
			}
		}
	case x.Op == Concat && axis == Unit:
		offset := 0
		for _, part := range x.Args {
			if offset <= start && start+n <= offset+part.Shape[Unit] {
				return g.Broadcast(g.Slice(part, Unit, start-offset, n), x.Shape.With(Unit, n))
			}
			offset += part.Shape[Unit]
		}
	}
	return g.intern(Slice, x.Shape.With(axis, n), Attr{Axis: axis, Start: start}, x)
}

// Transpose exchanges the Unit and Link axes. It turns a vector into what each unit of a layer reads.
func (g *Graph) Transpose(x *Value) *Value { return g.Permute(x, Swapping(Unit, Link)) }

// Permute moves the axes of x.
func (g *Graph) Permute(x *Value, to Mapping) *Value {
	if x.Op == Broadcast {
		return g.Broadcast(g.Permute(x.Args[0], to), to.Apply(x.Shape))
	}
	first := Unmoved
	if x.Op == Permute {
		x, first = x.Args[0], x.To
	}
	both := Unmoved // axes of extent 1 stay, so that equal views are spelled alike
	for _, a := range x.Shape.Axes() {
		both[a] = to[first[a]]
	}
	if both == Unmoved {
		return x
	}
	return g.intern(Permute, both.Apply(x.Shape), Attr{To: both}, x)
}

// Broadcast repeats x until it covers shape.
func (g *Graph) Broadcast(x *Value, shape Shape) *Value {
	if shape = shape.Union(x.Shape); shape == x.Shape {
		return x
	}
	if x.Op == Broadcast {
		x = x.Args[0]
	}
	return g.intern(Broadcast, shape, Attr{}, x)
}

// Concat joins vectors.
func (g *Graph) Concat(parts ...*Value) *Value {
	if len(parts) == 1 {
		return parts[0]
	}
	shape, n := Scalar, 0
	for _, part := range parts {
		shape, n = shape.Union(part.Shape), n+part.Shape[Unit]
	}
	return g.intern(Concat, shape.With(Unit, n), Attr{}, parts...)
}
