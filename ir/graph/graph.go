// Package graph is nngen's intermediate representation: a graph of primitive operations on arrays
// with named axes. Its constructors fold constants and share common terms as they go.
//
// A value is the same at every position along an axis that it lacks. Nothing spells out a
// broadcast, so whoever sums or places a value says over which axes.
package graph

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
)

// Value is the result of one primitive. Equal values are the same pointer.
type Value struct {
	ID    int // above that of every argument
	Op    Op
	Args  []*Value
	Next  *Value // what a Carry carries
	Shape Shape
	Label Label
	Attr

	sign sign
	// Singular is set if the value may be infinite or NaN although all that the graph reads is finite.
	Singular bool
}

// Attr holds the settings of a primitive; each Op says which it uses.
type Attr struct {
	Number    float64
	Numbers   []float64
	Name      string
	Extent    shapes.Extent // of a Read that is a length
	RowLength shapes.Extent // of a Scatter whose ids are the multiples of that, each once
	Over      Shape
	Along     Dim
	Backwards bool
	Maps      []Map
	Type      Type

	serial int // tells apart what looks the same
}

// Label tells which part of the description a value comes from.
type Label struct {
	Node       string
	Derivative bool
	// Regular promises that this work and its derivatives are finite wherever its sources are, as a softmax
	// is in spite of its division. Its products in the chain rule then need no guard.
	Regular bool
}

func (l Label) String() string {
	if l.Derivative && l.Node != "" {
		return l.Node + " (derivative)"
	}
	return l.Node
}

// Is reports whether v is the constant c.
func (v *Value) Is(c float64) bool { return v.Op == Const && v.Number == c }

// Graph makes values.
type Graph struct {
	Label  Label             // given to the values made from now on
	values map[string]*Value // by all that makes two of them the same
	axes   Axis              // how many NewAxis has made
}

// New returns an empty graph.
func New() *Graph { return &Graph{values: map[string]*Value{}} }

// Len is the number of values that g has made.
func (g *Graph) Len() int { return len(g.values) }

func (g *Graph) intern(op Op, shape Shape, attr Attr, args ...*Value) *Value {
	k := make(key, 0, 64).ints(int(op), int(attr.Type), attr.serial, int(attr.Along.Axis), len(args)).extent(attr.Along.Size).shape(shape).shape(attr.Over)
	for _, arg := range args {
		k = k.ints(arg.ID)
	}
	for _, m := range attr.Maps {
		k = k.shape(m.Over).ints(len(m.To))
		for _, c := range m.To {
			k = k.ints(int(c.Axis), len(c.Terms)).extent(c.Offset)
			for _, t := range c.Terms {
				k = k.ints(int(t.Axis), t.Stride)
			}
		}
	}
	k = append(k.floats(attr.Number).floats(attr.Numbers...), attr.Name...)
	v, ok := g.values[string(k)]
	if !ok {
		v = &Value{ID: len(g.values), Op: op, Args: slices.Clone(args), Shape: shape, Label: g.Label, Attr: attr}
		v.sign, v.Singular = ops[op].sign(v), isSingular(v)
		g.values[string(k)] = v
	}
	return v
}

type key []byte

func (k key) ints(numbers ...int) key {
	for _, n := range numbers {
		k = binary.AppendVarint(k, int64(n))
	}
	return k
}

// floats goes by the bits, so that NaN equals itself and −0 differs from 0.
func (k key) floats(numbers ...float64) key {
	for _, x := range numbers {
		k = binary.LittleEndian.AppendUint64(k, math.Float64bits(x))
	}
	return k
}

func (k key) extent(e shapes.Extent) key {
	if !e.Varies() {
		return k.ints(0, e.Int())
	}
	return append(k.ints(len(e.Key())), e.Key()...)
}

func (k key) shape(s Shape) key {
	k = k.ints(len(s))
	for _, d := range s {
		k = k.ints(int(d.Axis)).extent(d.Size)
	}
	return k
}
