package algebra

import (
	"fmt"
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// The sum of the products of two quantised values is a sum of whole numbers, times both scales.
// Where four terms can lie side by side in both, the machine multiplies those as bytes, and sums them in integers.
// Where they cannot, as in a depthwise convolution, the sum is short enough for floats to hold it exactly.

const (
	largestProduct = math.MaxUint8 * math.MaxUint8
	// These are the most terms whose sum an Int32 and a float32 are sure to hold.
	mostIntegerTerms = math.MaxInt32 / largestProduct
	mostFloatTerms   = 1 << 24 / largestProduct

	// With fewer terms, or fewer of them side by side, floats are as fast.
	leastIntegerTerms, leastInWord = 8, 3
	wordBytes                      = 4
)

// Product says how the sum of some products in a node is taken.
type Product struct {
	Node string `json:"node"`
	// Floats is why it is not taken in integers, or empty if it is.
	Floats string `json:"floats,omitempty"`
}

// product is nil unless v sums products of which at least one factor is quantised.
func (n *narrower) product(v *graph.Value) *graph.Value {
	if v.Args[0].Op != graph.Mul || n.isFixed(v) {
		return nil
	}
	x, w := n.factors(v)
	data, weights := n.forms[x], n.forms[w]
	sum, floats := n.wholeSum(v.Over, data, weights)
	if isMatrixProduct := x != w && len(x.Shape) > 0 && len(w.Shape) > 0; isMatrixProduct && v.Label.Node != "" {
		n.products = append(n.products, Product{v.Label.Node, floats})
	}
	if sum != nil {
		return n.Mul(n.smallSum(v).or(n.Graph, sum), n.Mul(data.scale, weights.scale))
	}
	if !n.isFixed(w) {
		return nil
	}
	scale := n.Const(1)
	if weights.isEvenAlong(v.Over) && !weights.scale.Is(1) {
		w, scale = n.Sub(weights.levels, weights.zero), weights.scale
	}
	return n.Mul(n.sumByPairs(v.Over, x, w), scale)
}

// factors are those of a sum of products, with the weights second.
func (n *narrower) factors(sum *graph.Value) (x, w *graph.Value) {
	if x, w = sum.Args[0].Args[0], sum.Args[0].Args[1]; n.isFixed(x) {
		return w, x
	}
	return x, w
}

// smallSum is the whole sum of a convolution, without the taps that meet only padding in a small call.
func (n *narrower) smallSum(v *graph.Value) smallForm {
	c := correlationOf(v)
	if c == nil {
		return smallForm{}
	}
	small := c.smallForm(n.Graph, nil)
	if small.value != nil {
		x, w := n.factors(small.value)
		small.value, _ = n.wholeSum(small.value.Over, n.formOf(x), n.formOf(w))
	}
	return small
}

// wholeSum is that of the products without their scales, or nil. Unless it is in integers, it says why.
func (n *narrower) wholeSum(over graph.Shape, data, weights quantized) (sum *graph.Value, floats string) {
	switch {
	case !data.exists() && !weights.exists():
		return nil, "neither factor is in 8 bits"
	case !data.exists() || data.signed:
		return nil, "what the weights multiply is not quantised"
	case !weights.exists():
		return nil, "one factor is not in 8 bits"
	case !data.isEvenAlong(over) || !weights.isEvenAlong(over):
		return nil, "a scale or a zero point changes within a sum"
	}
	terms := over.Len()
	along, inPlace := wordAxis(over, data.levels, weights.levels, n.isFixed(weights.levels))
	switch canPack := along.Size.Max() > 0 && terms >= leastIntegerTerms; {
	case terms > mostIntegerTerms:
		return nil, fmt.Sprintf("a sum of more than %d terms could overflow", mostIntegerTerms)
	case canPack && (inPlace || terms > mostFloatTerms):
		return n.integerSum(over, along, data, weights), ""
	case terms <= mostFloatTerms && n.isFixed(weights.levels):
		w := n.Narrow(graph.Real, n.Sub(weights.levels, weights.zero)) // widened once, and not for each place
		sum = n.Sum(over, n.Mul(data.levels, w))
		if !data.zero.Is(0) {
			sum = n.Add(sum, n.Mul(data.zero, n.Sum(over, n.Neg(w))))
		}
		return sum, "few of its terms lie side by side; it reads bytes, and its sums are exact"
	default:
		return nil, "its terms do not come in fours"
	}
}

// wordAxis picks the axis of the terms that fills words best, and tells whether the data's words can be read where they
// lie. It is zero if there is none. Only weights that are known can be filled up with zeros.
func wordAxis(over graph.Shape, data, weights *graph.Value, isKnown bool) (best graph.Dim, inPlace bool) {
	var bestFilling float64
	for _, d := range over {
		size := d.Size.Max()
		if d.Size.Varies() || size < leastInWord || !data.Shape.Has(d.Axis) || !weights.Shape.Has(d.Axis) || size%wordBytes != 0 && !isKnown {
			continue
		}
		_, isAligned := sourceAxis(data, d.Axis)
		filling := float64(size) / float64(wordBytes*d.Size.CeilDiv(wordBytes).Int())
		if isAligned && !inPlace || isAligned == inPlace && (filling > bestFilling || filling == bestFilling && size > best.Size.Max()) {
			best, inPlace, bestFilling = d, isAligned, filling
		}
	}
	return best, inPlace
}

// sourceAxis is the axis of what v is a view of, that one of v's own goes along from the start of a word.
func sourceAxis(v *graph.Value, axis graph.Axis) (source graph.Dim, ok bool) {
	if v.Op != graph.View || !v.Maps[0].Over.Has(axis) {
		return graph.Dim{Axis: axis, Size: v.Shape.Size(axis)}, true
	}
	to := v.Maps[0].To
	c := to[slices.IndexFunc(to, func(c graph.Coordinate) bool { return c.Stride(axis) != 0 })]
	source = graph.Dim{Axis: c.Axis, Size: v.Args[0].Shape.Size(c.Axis)}
	return source, to.Uses(axis) == 1 && !source.Size.Varies() && beginsGroups(c.Index, axis, wordBytes)
}

// beginsGroups reports whether x is a multiple of so many, plus the position along an axis.
func beginsGroups(x graph.Index, axis graph.Axis, size int) bool {
	start := x.Minus(graph.Along(axis))
	return start.Stride(axis) == 0 && start.Offset.Mod(size).Is(0) &&
		!slices.ContainsFunc(start.Terms, func(t graph.Term) bool { return t.Stride%size != 0 })
}

// integerSum is Σ(a − za)(w − zw) = Σ(a − k)·w + (k − za)·Σw − zw·Σ(a − za), where k is what Skew subtracts.
func (n *narrower) integerSum(over graph.Shape, along graph.Dim, data, weights quantized) *graph.Value {
	dot, origin := n.dotWith(weights)
	total := func(levels, zero *graph.Value) *graph.Value {
		return n.Sub(n.sumOfLevels(over, levels), n.Mul(zero, n.Length(over.Count())))
	}
	term := n.Apply(dot, n.words(graph.Skewed, data.levels, n.Const(0), along), n.words(graph.Int8, weights.levels, origin, along))
	sum := n.Reduce(graph.IntSum, over.Resized(along.Axis, along.Size.CeilDiv(wordBytes)), term)
	sum = n.Apply(graph.IntAdd, sum, n.Apply(graph.IntProduct, n.Neg(n.Apply(graph.Skew, data.zero)), total(weights.levels, origin)))
	if zero := n.Sub(origin, weights.zero); !zero.Is(0) {
		sum = n.Apply(graph.IntAdd, sum, n.Apply(graph.IntProduct, zero, total(data.levels, data.zero)))
	}
	return n.Apply(graph.Float, sum)
}

// sumOfLevels first sums the axes that a view takes whole. If the taps vary, most of the work on the weights can then still be folded.
func (n *narrower) sumOfLevels(over graph.Shape, levels *graph.Value) *graph.Value {
	if !over.Varies() || levels.Op != graph.View {
		return n.Sum(over, levels)
	}
	source, m := levels.Args[0], levels.Maps[0]
	var whole, viewed graph.Shape
	rest := slices.DeleteFunc(slices.Clone(m.To), func(c graph.Coordinate) bool {
		axis, isRun := c.Run()
		size := source.Shape.Size(c.Axis)
		if !isRun || !over.Has(axis) || m.To.Uses(axis) > 1 || over.Size(axis) != size {
			return false
		}
		whole, viewed = whole.Union([]graph.Dim{{Axis: c.Axis, Size: size}}), viewed.Union([]graph.Dim{{Axis: axis, Size: size}})
		return true
	})
	return n.Sum(over.Without(viewed), n.View(n.Sum(whole, source), graph.Map{Over: m.Over.Without(viewed), To: rest}))
}

// dotWith picks the product for some weights, and what to subtract from their levels to make them signed.
func (n *narrower) dotWith(weights quantized) (dot graph.Op, origin *graph.Value) {
	usual, small := 0.0, 0.0
	if !weights.signed {
		usual, small = -math.MinInt8, graph.SmallByte
	}
	levels := n.trained[tensorOf(weights.levels).Name]
	if levels != nil && !slices.ContainsFunc(levels, func(level float64) bool { return math.Abs(level-small) > graph.SmallByte }) {
		return graph.DotSmall, n.Const(small)
	}
	return graph.DotBytes, n.Const(usual)
}

// words packs levels − origin along an axis. If they are a view, it packs what they are a view of where it can, so that
// windows share their words. The last word of the data may then reach beyond the view: the weights have zeros there.
func (n *narrower) words(t graph.Type, levels, origin *graph.Value, along graph.Dim) *graph.Value {
	pack := func(v *graph.Value, along graph.Dim) *graph.Value {
		if v.Op == graph.Narrow && v.Args[0].Op == graph.Place {
			v = v.Args[0]
		}
		return n.Pack(t, n.Sub(v, origin), along)
	}
	source, isAligned := sourceAxis(levels, along.Axis)
	takesOthers := along.Size.Int()%wordBytes != 0 && source.Size != along.Size
	if levels.Op != graph.View || !isAligned || t == graph.Int8 && takesOthers {
		return pack(levels, along)
	}
	m := levels.Maps[0]
	if m.Over.Has(along.Axis) {
		m = graph.Map{Over: m.Over.Resized(along.Axis, along.Size.CeilDiv(wordBytes)), To: slices.Clone(m.To)}
		for i, c := range m.To {
			if c.Axis == source.Axis {
				m.To[i].Index = c.Minus(graph.Along(along.Axis)).Over(wordBytes).Plus(graph.Along(along.Axis))
			}
		}
	}
	return n.View(pack(levels.Args[0], source), m)
}
