package algebra

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/graph"
)

// KeepNarrow returns the new form of each root, which reads tensors in the types that they are stored in, keeps what
// has been quantised in bytes, and sums the products of such values exactly. types has those of all tensors.
// It lists the products, whose ways do not depend on the trained weights. Those may be nil.
func KeepNarrow(g *graph.Graph, types map[string]desc.Type, trained map[string][]float64, roots ...*graph.Value) ([]*graph.Value, []Product) {
	n := &narrower{
		Graph: g, types: types, trained: trained,
		forms: map[*graph.Value]quantized{}, fixed: map[*graph.Value]bool{}, pairs: map[*graph.Value]pairs{},
	}
	roots = rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		v = n.Rebuild(v, args)
		if better := n.improved(v); better != nil {
			v = better
		}
		if _, known := n.forms[v]; !known {
			n.forms[v] = n.formOf(v)
		}
		return v
	})
	return roots, slices.Compact(n.products)
}

type narrower struct {
	*graph.Graph
	types    map[string]desc.Type
	trained  map[string][]float64
	products []Product
	forms    map[*graph.Value]quantized
	fixed    map[*graph.Value]bool
	pairs    map[*graph.Value]pairs // by the placement that takes them apart
}

// quantized says that a value is (levels − zero)·scale. The levels and the zero are whole, and fit a byte of one type.
// It is zero for any other value.
type quantized struct {
	levels, zero, scale *graph.Value
	signed              bool
}

func (q quantized) exists() bool { return q.levels != nil }

// isPlain reports whether the value is its levels.
func (q quantized) isPlain() bool { return q.exists() && q.zero.Is(0) && q.scale.Is(1) }

// isEvenAlong reports whether one zero and one scale serve all along some axes.
func (q quantized) isEvenAlong(axes graph.Shape) bool {
	return q.exists() && !variesAlong(q.zero, axes) && !variesAlong(q.scale, axes)
}

func (n *narrower) dequantized(q quantized) *graph.Value {
	v := n.Mul(n.Sub(q.levels, q.zero), q.scale)
	n.forms[v] = q
	return v
}

// isFixed reports whether v depends on the weights alone.
func (n *narrower) isFixed(v *graph.Value) bool {
	fixed, known := n.fixed[v]
	if !known {
		_, isTensor := n.types[v.Name]
		fixed = v.Op != graph.Carry && (v.Op != graph.Read || isTensor) &&
			!slices.ContainsFunc(v.Args, func(arg *graph.Value) bool { return !n.isFixed(arg) })
		n.fixed[v] = fixed
	}
	return fixed
}

// improved is nil if v is best left as it is.
func (n *narrower) improved(v *graph.Value) *graph.Value {
	switch v.Op {
	case graph.Read:
		return n.read(v)
	case graph.Gather:
		return n.gatheredPairs(v)
	case graph.Min:
		return n.inBytes(v)
	case graph.Round:
		return n.requantized(v)
	case graph.Maximum:
		return n.pooled(v)
	case graph.Sum:
		return n.product(v)
	default:
		return nil
	}
}

// TypeOf is the narrowest type that kernels load and that holds a stored type.
func TypeOf(stored desc.Type) graph.Type {
	return map[desc.Type]graph.Type{
		desc.Int8: graph.Int8, desc.Int4: graph.Int8, desc.Uint8: graph.Uint8, desc.Uint4: graph.Uint8, desc.Float16: graph.Float16,
	}[stored]
}

func (n *narrower) read(v *graph.Value) *graph.Value {
	stored := n.types[v.Name]
	if stored == "" {
		return nil
	}
	v = n.ReadAs(TypeOf(stored), v.Name, v.Shape)
	if stored.Bits() == 4 && v.Shape.Len() > fewElements {
		return n.inPairs(v, stored)
	}
	return v
}

// roundingRange gives the bounds of a value that quantize or dynamic_quantize has rounded and clipped. Those functions
// see to it that a NaN reaches the outputs by another way. The same written out does not, and is not Regular.
func roundingRange(v *graph.Value) (low, high float64, ok bool) {
	var isWhole func(v *graph.Value) bool
	isWhole = func(v *graph.Value) bool {
		return v.Op == graph.Round || v.Op == graph.Add && isWhole(v.Args[0]) && isWhole(v.Args[1])
	}
	low, high, ok = clipping(v)
	return low, high, ok && v.Label.Regular && isWhole(v.Args[0].Args[0]) && low == math.Trunc(low) && high == math.Trunc(high)
}

func clipping(v *graph.Value) (low, high float64, ok bool) {
	if v.Op != graph.Min || v.Args[0].Op != graph.Max || v.Args[1].Op != graph.Const || v.Args[0].Args[1].Op != graph.Const {
		return 0, 0, false
	}
	return v.Args[0].Args[1].Number, v.Args[1].Number, true
}

// inBytes keeps a rounded value in bytes, if those can hold it and 0, which padding needs.
func (n *narrower) inBytes(v *graph.Value) *graph.Value {
	low, high, ok := roundingRange(v)
	zero := max(0, -low)
	if !ok || high < low || max(high, 0)+zero > math.MaxUint8 {
		return nil
	}
	return n.dequantized(quantized{levels: n.Narrow(graph.Uint8, n.Add(v, n.Const(zero))), zero: n.Const(zero), scale: n.Const(1)})
}

// formOf finds that of v from those of its arguments.
func (n *narrower) formOf(v *graph.Value) (q quantized) {
	switch v.Op {
	case graph.Read:
		if v.Type == graph.Int8 || v.Type == graph.Uint8 {
			return quantized{v, n.Const(0), n.Const(1), v.Type == graph.Int8}
		}
	case graph.Sub:
		if q, zero := n.forms[v.Args[0]], v.Args[1]; q.isPlain() && n.isByte(zero, q.signed) {
			q.zero = zero
			return q
		}
	case graph.Mul:
		for i, factor := range v.Args {
			if q, scale := n.forms[factor], v.Args[1-i]; q.exists() && !n.forms[scale].exists() {
				q.scale = n.Mul(q.scale, scale)
				return q
			}
		}
	case graph.View:
		if q := n.forms[v.Args[0]]; q.exists() {
			return quantized{n.View(q.levels, v.Maps[0]), n.View(q.zero, v.Maps[0]), n.View(q.scale, v.Maps[0]), q.signed}
		}
	case graph.Place:
		return n.placed(v)
	}
	return quantized{}
}

func (n *narrower) isByte(v *graph.Value, signed bool) bool {
	if v.Op == graph.Round {
		low, high, ok := clipping(v.Args[0])
		return ok && !signed && 0 <= low && high <= math.MaxUint8
	}
	return n.forms[v].isPlain() && n.forms[v].signed == signed
}

// placed is the form of padding, a reshape or a join, if all parts have one zero and one scale.
func (n *narrower) placed(v *graph.Value) quantized {
	q, parts := n.forms[v.Args[0]], v.Parts()
	for i, p := range parts {
		own := n.forms[p.Value]
		if !own.isEvenAlong(p.Over) || own.signed || own.zero != q.zero || own.scale != q.scale {
			return quantized{}
		}
		parts[i].Value = own.levels
	}
	switch {
	case v.Number != 0 || !v.Disjoint() || !q.isEvenAlong(v.Over):
		return quantized{}
	case q.zero.Op == graph.Const || v.IsTiling():
		q.levels = n.Place(v.Over, q.zero.Number, parts...)
	default: // what fills a placement is a constant
		for i, p := range parts {
			parts[i].Value = n.Sub(p.Value, q.zero)
		}
		q.levels = n.Add(n.Place(v.Over, 0, parts...), q.zero)
	}
	q.levels = n.Narrow(graph.Uint8, q.levels)
	return q
}

// pooled takes the largest of some levels, rather than of what they stand for.
func (n *narrower) pooled(v *graph.Value) *graph.Value {
	windows := v.Args[0]
	image := tensorOf(windows)
	isPadded := image.Op == graph.Place && len(image.Args) == 1 && math.IsInf(image.Number, -1)
	q := n.forms[image]
	if isPadded {
		q = n.forms[image.Args[0]]
	}
	if !q.exists() || q.signed || q.zero.Op != graph.Const || q.scale.Op != graph.Const || !(q.scale.Number > 0) || windows.Op != graph.View {
		return nil
	}
	if isPadded {
		if !alwaysMeetsPart(windows.Maps[0], v.Over, image) {
			return nil
		}
		q.levels = n.Narrow(graph.Uint8, n.Place(image.Over, 0, graph.Part{Value: q.levels, Map: image.Maps[0]}))
	}
	q.levels = n.Reduce(graph.Maximum, v.Over, n.View(q.levels, windows.Maps[0]))
	return n.dequantized(q)
}

// alwaysMeetsPart reports whether no window over some taps lies wholly in the padding of an image.
func alwaysMeetsPart(windows graph.Map, taps graph.Shape, image *graph.Value) bool {
	part := image.Maps[0]
	return !slices.ContainsFunc(part.To, func(c graph.Coordinate) bool {
		at := windows.To.Of(c.Axis)
		first, last := c.Range(part.Over)
		low, high := at.Range(windows.Over)
		_, reach := graph.Index{Terms: at.Within(taps).Terms}.Range(taps)
		_, isRun := c.Run()
		_, isDense := at.Within(taps).Run()
		return !isRun || !isDense || !first.AtMost(low.Plus(reach)) || !high.Minus(reach).AtMost(last)
	})
}

// requantized spares the division of a rounded value by its scale, where that can join the scales that it has been made with.
func (n *narrower) requantized(v *graph.Value) *graph.Value {
	quotient := v.Args[0]
	if !v.Label.Regular || quotient.Op != graph.Div || quotient.Args[1].Op != graph.Const || !(quotient.Args[1].Number > 0) {
		return nil
	}
	if x := n.divided(quotient.Args[0], quotient.Args[1]); x != nil {
		return n.Apply(graph.Round, x)
	}
	return nil
}

// divided is v over a positive constant, or nil if that would be more work in a call than v is.
func (n *narrower) divided(v, by *graph.Value) *graph.Value {
	switch {
	case n.isFixed(v):
		return n.Div(v, by)
	case v.Op == graph.Mul:
		for i, factor := range v.Args {
			if n.isFixed(factor) {
				return n.Mul(v.Args[1-i], n.Div(factor, by))
			}
		}
	case slices.Contains([]graph.Op{graph.Add, graph.Sub, graph.Min, graph.Max}, v.Op):
		if a := n.divided(v.Args[0], by); a != nil {
			if b := n.divided(v.Args[1], by); b != nil {
				return n.Apply(v.Op, a, b)
			}
		}
	}
	return nil
}
