package desc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// Slice is a source: the whole of a node, or the values [Start, End) of one that has a single axis.
// Any other source, such as a row or a cell's final state, has a Text and a Value, and its Start
// and End span the whole node.
type Slice struct {
	Node       *Node
	Start, End int
	Text       string
	Value      *formula.Expr
}

// Whole is all values of n.
func (n *Node) Whole() Slice { return Slice{Node: n, End: n.Size} }

// Len is the number of values in s, or the most if that depends on a size.
func (s Slice) Len() int {
	if s.Value != nil {
		return s.Value.Shape.Size()
	}
	return s.End - s.Start
}

// Shape is that of the values in s.
func (s Slice) Shape() Shape {
	switch {
	case s.Value != nil:
		return s.Value.Shape
	case !s.IsRun():
		return s.Node.Shape
	}
	return shapes.Fixed(s.Len())
}

// IsRun reports whether s is the values [Start, End) of a vector of a fixed length.
func (s Slice) IsRun() bool {
	return s.Value == nil && len(s.Node.Shape) <= 1 && !s.Node.Shape.Varies()
}

// String spells s as the from key does.
func (s Slice) String() string {
	switch {
	case s.Text != "":
		return s.Text
	case s.Len() == s.Node.Size:
		return s.Node.Name
	case s.Len() == 1:
		return fmt.Sprintf("%s[%d]", s.Node.Name, s.Start)
	}
	return fmt.Sprintf("%s[%d:%d]", s.Node.Name, s.Start, s.End)
}

// source is a name, indexed or not, as it is written.
type source struct {
	text string
	expr *formula.Expr
}

// name is empty for a formula that is no source.
func (s source) name() string {
	e := s.expr
	for e.Form == formula.Index {
		e = e.Args[0]
	}
	if e.Form != formula.Ref {
		return ""
	}
	return e.Name
}

func (n *pending) readFrom() {
	n.require("from", `"x"`)
	n.sources = n.readSources("from")
	n.unresolved = n.unresolved || len(n.sources) == 0
}

func (n *pending) readSources(key string) (sources []source) {
	texts, ok := n.list(key)
	if ok && len(texts) == 0 {
		n.faultf(key, "%s is empty; name at least one input or node", key)
	}
	for _, text := range texts {
		e, fault := formula.Parse(text)
		if s := (source{strings.TrimSpace(text), e}); fault == nil && s.name() != "" {
			sources = append(sources, s)
			continue
		}
		n.faultf(key, `cannot read from %s; write a name, a value or a slice, or a list of them: ["h", "x[7]", "x[0:3]"]`, diag.Quote(text))
		n.unresolved = true
	}
	return sources
}

// resolveSources reports whether it has found the shape of every source.
func (n *pending) resolveSources(key string, sources []source) (resolved []Slice, complete bool) {
	for _, s := range sources {
		other := n.r.valueOf(s.name())
		if other == nil {
			if !n.r.misnamed {
				n.faultf(key, "there is no input or node %q; %s", s.name(), scope{n}.suggestValue(s.name()))
			}
			n.unresolved = true
			continue
		}
		for _, fault := range formula.Check(s.expr, scope{n}) {
			n.faultf(key, "%s %s: %s", key, s.name(), fault.Message)
		}
		if s.expr.Shape != nil {
			resolved = append(resolved, s.of(other.Node))
		}
	}
	return resolved, len(resolved) == len(sources)
}

func (s source) of(n *Node) Slice {
	switch e := s.expr; {
	case e.Form == formula.Ref && e.Name == n.Name:
		return n.Whole()
	case e.Form == formula.Index && e.Args[0].Name == n.Name && len(n.Shape) == 1 && len(e.Shape) == 1 && e.Ranges[0].Step == 1 &&
		!(Shape{n.Shape[0], e.Ranges[0].Start, e.Ranges[0].Count}).Varies():
		return Slice{Node: n, Start: e.Ranges[0].Start.Int(), End: e.Ranges[0].Start.Int() + e.Ranges[0].Count.Int()}
	}
	return Slice{Node: n, End: n.Size, Text: s.text, Value: s.expr}
}

// joined is the shape of n's sources, end to end along an axis that may count from the end. It is
// nil after a fault. They must have from least to most axes, and one more if n is batched.
func (n *pending) joined(axis, least, most int, wanted string) Shape {
	if n.Batched {
		least, most, wanted = least+1, most+1, strings.ReplaceAll(wanted, "[", "[batch, ")
	}
	var shape Shape
	for _, from := range n.From {
		next := from.Shape()
		if len(next) < least || len(next) > most {
			n.faultf("from", "kind %q reads %s, but %s has the shape %s; give it such a shape, in its own table or by reshape in a formula", n.Kind, wanted, from, next)
			return nil
		}
		along := (axis + len(next)) % len(next)
		switch {
		case shape == nil:
			shape = slices.Clone(next)
		case len(next) != len(shape) || !slices.Equal(next.With(along), shape.With(along)):
			n.faultf("from", "from has the shapes %s and %s; they must be equal but for axis %d, along which they are joined", n.From[0].Shape(), next, along)
			return nil
		default:
			shape[along] = shape[along].Plus(next[along])
		}
	}
	return shape
}

// Reads lists every source of n, those of a cell's first states included.
func (n *Node) Reads() []Slice { return slices.Concat(n.From, n.Cell.Initial) }
