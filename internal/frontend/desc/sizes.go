package desc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// This file reads what makes Input and Output structs of slices: sizes that each call gives, and types of inputs.

// Type is that of the values of an input or a tensor, where that is not the precision.
type Type string

// The types.
const (
	Int32 Type = "int32"
	Uint8 Type = "uint8"
)

// Types lists the choices of an input's key type.
var Types = []Type{Int32, Uint8}

// MaxSizes is the most sizes that a description may have.
const MaxSizes = 8

// TakesSlices reports whether Input and Output are structs of slices, and not arrays.
func (d *Description) TakesSlices() bool {
	return len(d.Sizes) > 0 || slices.ContainsFunc(d.Inputs, func(n *Node) bool { return n.Type != "" })
}

// At is the network that d is at some sizes, with arrays of floats for Input and Output. A size that is not given has its max.
func (d *Description) At(values map[string]int) (*Description, error) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(d.Sizes, func(s shapes.Size) bool { return s.Name == name })
		if i < 0 {
			return nil, diag.Errorf(d.Path, d.Line("sizes"), "there is no size %s; name one that stands under [sizes]", diag.Quote(name))
		}
		if s, n := d.Sizes[i], values[name]; n < s.Min || n > s.Max || n%s.Multiple != 0 {
			return nil, diag.Errorf(d.Path, d.Line("sizes", name), "%s cannot be %d; give %s", name, n, Choices(s))
		}
	}
	if !d.TakesSlices() {
		return d, nil
	}
	fixed, err := parse(d.Path, d.Source, d.Columns, func(s shapes.Size) shapes.Size {
		s.Min = cmp.Or(values[s.Name], s.Max)
		s.Max = s.Min
		return s
	})
	if err != nil {
		return nil, err
	}
	fixed.Sizes, fixed.Precision, fixed.Mode, fixed.Generate, fixed.Backends = nil, d.Precision, d.Mode, d.Generate, d.Backends
	fixed.Text = nil
	for _, n := range fixed.Inputs {
		n.Type = ""
	}
	return fixed, nil
}

// Choices says in words which values a size may have.
func Choices(s shapes.Size) string {
	if s.Multiple > 1 {
		return fmt.Sprintf("a multiple of %d from %d to %d", s.Multiple, s.Min, s.Max)
	}
	return fmt.Sprintf("a number from %d to %d", s.Min, s.Max)
}

func (r *reader) readSizes(t *table, narrow func(shapes.Size) shapes.Size) {
	for _, name := range t.keys() {
		inner := t.table(name, "size "+name)
		inner.require("max", "256")
		s := shapes.Size{Name: name, Min: 1, Max: 1, Multiple: 1}
		for i, field := range []*int{&s.Min, &s.Max, &s.Multiple} {
			if n, ok := inner.integer([]string{"min", "max", "multiple"}[i], 1, MaxCount); ok {
				*field = int(n)
			}
		}
		inner.refuseUnknownKeys()
		s.Min, s.Max = (s.Min+s.Multiple-1)/s.Multiple*s.Multiple, s.Max/s.Multiple*s.Multiple
		switch {
		case !formula.IsName(name):
			t.faultf(name, notAName, diag.Quote(name))
		case len(r.Sizes) == MaxSizes:
			t.faultf(name, "there are more than the limit of %d sizes; fix some of them", MaxSizes)
			return
		case s.Min > s.Max && inner.has("max"):
			t.faultf(name, "no value of %s lies from its min to its max and fits its multiple; raise the max", name)
		}
		s.Max = max(s.Min, s.Max)
		r.Sizes = append(r.Sizes, narrow(s))
	}
}

// size is the value of the size with a name.
func (d *Description) size(name string) (value shapes.Extent, ok bool) {
	i := slices.IndexFunc(d.Sizes, func(s shapes.Size) bool { return s.Name == name })
	if i < 0 {
		return value, false
	}
	return d.Sizes[i].Extent(), true
}

// length reads one axis of a shape: a whole number from 1, or the name of a size.
func (t *table) length(axis any) (length shapes.Extent, ok bool) {
	name, isName := axis.(string)
	if !isName {
		n, _ := axis.(int64)
		return shapes.Of(int(min(n, maxInteger))), n > 0
	}
	if length, ok = t.r.size(name); !ok && formula.IsName(name) {
		t.faultf("shape", "there is no size %s; add the table [sizes] with a line such as %s = { max = 256 }", diag.Quote(name), name)
		return shapes.Of(1), true
	}
	return length, ok
}

func (n *pending) readType() {
	if name, _ := n.values["type"].(string); Precision(name) == n.r.Precision {
		n.text("type")
	} else if t, known := choice(n.table, "type", Types); known && n.has("type") {
		n.Type = t
	}
}

// fixed gives the lengths of some axes on which the shapes of n's tensors depend, and which so cannot have a size.
func (n *pending) fixed(axes Shape, what, mend string) ([]int, bool) {
	if axes.Varies() {
		n.faultf(n.sourceKey(), "kind %q has weights for each of %s, whose number depends on the size %s; %s", n.Kind, what, axes.Count().Sizes()[0].Name, mend)
		return nil, false
	}
	return axes.Ints(), true
}

// flattens reports whether n can take all that it reads as one vector.
func (n *pending) flattens() bool {
	mend := "reduce that axis first, as with mean(v, axis=0) in a formula"
	if n.Kind == Dense || n.Kind == LayerNorm {
		mend = "set rowwise = true, or " + mend
	}
	_, ok := n.fixed(Shape{n.sourceCount()}, "the values that it reads", mend)
	return ok
}

// width is the length of an axis for each of whose places n has weights, or 0 after a fault.
func (n *pending) width(axis shapes.Extent, what string) int {
	if lengths, ok := n.fixed(Shape{axis}, what, "put the size on another axis, with transpose in a formula"); ok {
		return lengths[0]
	}
	return 0
}

// sourceCount is the number of values that n reads.
func (n *Node) sourceCount() (count shapes.Extent) {
	for _, from := range n.From {
		count = count.Plus(from.Shape().Count())
	}
	return count
}

var productsWithSlices = []Product{GenForward, GenGradient, GenVJP, GenCodec, GenTest, GenTeam}

func (d *Description) checkProductWithSlices(p Product) error {
	switch {
	case !d.TakesSlices():
	case !slices.Contains(productsWithSlices, p):
		return fmt.Errorf("a network with [sizes] or a type has no %q; remove it, or fix the sizes and remove the types", p)
	case p == GenGradient && d.HasState():
		return errors.New("a network with state has no gradient if it has [sizes] or a type; remove it, or fix the sizes and remove the types")
	}
	return nil
}

// checkSlices refuses what needs one length for every call.
func (r *reader) checkSlices(top *table) {
	if r.TakesSlices() && len(r.Columns) > 0 {
		top.faultf("column", "columns fill an array of floats, and a network with [sizes] or a type takes slices; remove one or the other")
	}
	if len(r.Labels) > 0 && r.outputCount().Varies() {
		top.faultf("labels", "labels name the output's values, whose number depends on a size; reduce that axis, or remove them")
	}
	for _, n := range r.pending {
		if n.Kind == State && n.Shape.Varies() {
			n.faultf("shape", "a state lasts from call to call, so its shape cannot have a size; give its greatest length")
		}
	}
}

// outputCount is the number of output values, or 0 if a fault hides it.
func (r *reader) outputCount() (count shapes.Extent) {
	for _, n := range r.Outputs {
		if n.Shape == nil {
			return shapes.Of(0)
		}
		count = count.Plus(n.Shape.Count())
	}
	return count
}

func (w *writer) sizes(sizes []shapes.Size) {
	for i, s := range sizes {
		if i == 0 {
			w.table("[sizes]", "sizes")
		}
		keys := fmt.Sprint("max = ", s.Max)
		if s.Min > s.Multiple {
			keys = fmt.Sprintf("min = %d, %s", s.Min, keys)
		}
		if s.Multiple > 1 {
			keys += fmt.Sprint(", multiple = ", s.Multiple)
		}
		w.key(bareKey(s.Name), "{ "+keys+" }")
	}
}

// formatShape quotes the sizes in the shape of an input.
func formatShape(shape Shape) string {
	return formatList(spell(shape, func(e shapes.Extent) string {
		if e.Varies() {
			return quote(e.String())
		}
		return e.String()
	}))
}
