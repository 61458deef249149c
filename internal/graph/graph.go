// Package graph is nngen's intermediate representation: a graph of primitive operations on arrays
// with named axes. Its constructors fold constants and share common terms as they go.
package graph

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// Value is the result of one primitive. Values are immutable, and equal ones are the same pointer.
type Value struct {
	ID    int // above that of every argument
	Op    Op
	Args  []*Value
	Shape Shape
	Label Label
	Attr
}

// Attr holds the settings of a primitive; each Op says which it uses.
type Attr struct {
	Number  float64
	Name    string
	Axis    Axis
	Start   int
	To      Mapping
	Strides Strides
}

// Label tells which part of the description a value comes from, for names and comments.
type Label struct {
	Node       string
	Derivative bool
}

func (l Label) String() string {
	switch {
	case l.Derivative && l.Node == "":
		return "zero derivatives"
	case l.Derivative:
		return l.Node + " (derivative)"
	default:
		return l.Node
	}
}

// Is reports whether v is the constant c.
func (v *Value) Is(c float64) bool { return v.Op == Const && v.Number == c }

// Graph makes values.
type Graph struct {
	Label  Label             // given to the values made from now on
	values map[string]*Value // by all that makes two of them the same
}

// New returns an empty graph.
func New() *Graph { return &Graph{values: map[string]*Value{}} }

func (g *Graph) intern(op Op, shape Shape, attr Attr, args ...*Value) *Value {
	key := make([]byte, 0, 64)
	put := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendVarint(key, int64(n))
		}
	}
	put(int(op), int(attr.Axis), attr.Start, len(args))
	put(shape[:]...)
	put(attr.Strides[:]...)
	for _, to := range attr.To {
		put(int(to))
	}
	for _, arg := range args {
		put(arg.ID)
	}
	// By its bits, NaN equals itself and −0 differs from 0.
	key = append(binary.AppendUvarint(key, math.Float64bits(attr.Number)), attr.Name...)
	v, ok := g.values[string(key)]
	if !ok {
		v = &Value{ID: len(g.values), Op: op, Args: slices.Clone(args), Shape: shape, Label: g.Label, Attr: attr}
		g.values[string(key)] = v
	}
	return v
}

// Order lists the roots and all that they depend on, each value after its arguments.
func Order(roots ...*Value) []*Value {
	return OrderBy(func(v *Value) []*Value { return v.Args }, roots...)
}

// OrderBy is Order along the given edges only.
func OrderBy(edges func(*Value) []*Value, roots ...*Value) []*Value {
	var order []*Value
	seen := map[*Value]bool{}
	for todo := slices.Clone(roots); len(todo) > 0; {
		v := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if !seen[v] {
			seen[v] = true
			order = append(order, v)
			todo = append(todo, edges(v)...)
		}
	}
	slices.SortFunc(order, func(a, b *Value) int { return cmp.Compare(a.ID, b.ID) })
	return order
}

// Copy rebuilds values of another graph in g, simplifying anew, and returns the copy of each.
// It drops what Sloped says about derivatives, so it comes after differentiation.
// reshape gives the shape of each Read in the copy.
func (g *Graph) Copy(reshape func(read *Value) Shape, roots ...*Value) map[*Value]*Value {
	copies := map[*Value]*Value{}
	for _, v := range OrderBy(computedFrom, roots...) {
		g.Label = v.Label
		var args []*Value
		for _, arg := range computedFrom(v) {
			args = append(args, copies[arg])
		}
		switch {
		case v.Op == Read:
			copies[v] = g.Read(v.Name, reshape(v))
		case v.Op == Sloped:
			copies[v] = g.Broadcast(args[0], v.Shape)
		case v.Op == Slice:
			copies[v] = g.Slice(args[0], v.Axis, v.Start, v.Shape[v.Axis])
		case v.Op == Permute:
			copies[v] = g.Permute(args[0], v.To)
		case v.Op == Broadcast:
			copies[v] = g.Broadcast(args[0], v.Shape)
		case v.Op == Concat:
			copies[v] = g.Concat(args...)
		case v.Op.Class() == Reduction:
			copies[v] = g.Reduce(v.Op, v.Axis, args[0])
		case v.Op.Class() == Elementwise:
			copies[v] = g.Apply(v.Op, args...)
		default:
			copies[v] = g.intern(v.Op, v.Shape, v.Attr)
		}
	}
	return copies
}

func computedFrom(v *Value) []*Value {
	if v.Op == Sloped {
		return v.Args[:1]
	}
	return v.Args
}
