package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Reorder returns the new form of each root, in which the work around each reduction is done where it has the fewest elements.
func Reorder(g *graph.Graph, weights Weights, roots ...*graph.Value) []*graph.Value {
	order, r := graph.Order(roots...), reorderer{g, weights, map[*graph.Value]int{}, map[*graph.Value]bool{}}
	for _, v := range order {
		for _, from := range graph.Sources(v) {
			r.uses[from]++
		}
		if v.Op == graph.Exp {
			r.findScores(v.Args[0], 0)
		}
	}
	for _, root := range roots {
		r.uses[root]++
	}
	if !slices.ContainsFunc(order, func(v *graph.Value) bool { return r.reordered(v) != v }) {
		return roots
	}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		made := g.Rebuild(v, args)
		r.scores[made] = r.scores[v] && made.Op == graph.Div
		made = r.reordered(made)
		r.uses[made] = max(r.uses[made], r.uses[v])
		return made
	})
}

type reorderer struct {
	*graph.Graph
	weights Weights
	uses    map[*graph.Value]int
	scores  map[*graph.Value]bool
}

func (r reorderer) reordered(v *graph.Value) *graph.Value {
	defer func(label graph.Label) { r.Label = label }(r.Label)
	switch r.Label = v.Label; {
	case v.Op == graph.Maximum:
		return r.maximumFirst(v)
	case isSumOfProducts(v):
		if total := r.byParts(v); total != nil {
			return total
		}
		if mean := r.normalizeLast(v); mean != nil {
			return mean
		}
		return r.scaleLast(r.largestFactorLast(v))
	case r.scores[v]:
		return r.Mul(v.Args[0], r.Const(1/v.Args[1].Number))
	default:
		return v
	}
}

// byParts is the sum over each part of a join by itself, if one of those is the same for many rows, as a context
// that is appended to each token is. Its share is then worked out once. Else it is nil.
func (r reorderer) byParts(sum *graph.Value) *graph.Value {
	for i, x := range sum.Args[0].Args {
		join, other := tensorOf(x), sum.Args[0].Args[1-i]
		if !repeatsPart(join) {
			continue
		}
		at := graph.Along(join.Over[0].Axis)
		if x.Op == graph.View {
			at = x.Maps[0].To.Of(join.Over[0].Axis)
		}
		terms, isRun := at.Run()
		if !isRun || !at.Offset.Is(0) || sum.Over.Size(terms) != join.Over[0].Size {
			continue
		}
		total := r.Const(0)
		for _, m := range join.Maps {
			start, size := m.To[0].Offset, m.Over.Count()
			total = r.Add(total, r.Sum(sum.Over.Resized(terms, size), r.Mul(r.Slice(x, terms, start, size), r.Slice(other, terms, start, size))))
		}
		return total
	}
	return nil
}

// repeatsPart reports whether v joins a few values end to end along one axis, and is much larger than they are together.
func repeatsPart(v *graph.Value) bool {
	const mostParts, worthwhile = 8, 0.85
	if v.Op != graph.Place || len(v.Over) != 1 || v.Over.Varies() || len(v.Args) > mostParts || !v.IsTiling() {
		return false
	}
	elements := 0
	for _, p := range v.Parts() {
		if _, isRun := p.To[0].Run(); !isRun && len(p.Over) > 0 {
			return false
		}
		elements += p.Value.Shape.Union(p.Over).Len()
	}
	return float64(elements) < worthwhile*float64(v.Shape.Len())
}

// largestFactorLast has a sum of three or more factors multiply the small ones first, if together they are much smaller than the largest.
// A gate of a picture's channels then scales the next layer's matrix. A Jacobian of two layers is A·diag(s)·B, and
// whichever mode made it, s scales the smaller matrix.
func (r reorderer) largestFactorLast(sum *graph.Value) *graph.Value {
	product := sum.Args[0]
	factors := r.factorsOf(product)
	slices.SortStableFunc(factors, func(a, b *graph.Value) int { return a.Shape.Len() - b.Shape.Len() })
	largest, others := factors[len(factors)-1], graph.Shape(nil)
	for _, f := range factors[:len(factors)-1] {
		others = others.Union(f.Shape)
	}
	if len(factors) < 3 || slices.Contains(product.Args, largest) || sum.Label.Derivative && tensorOf(largest).Op != graph.Read ||
		2*others.Len() > min(largest.Shape.Count().Min(), tensorOf(largest).Shape.Count().Min()) {
		return sum
	}
	product = r.Const(1)
	for _, f := range factors {
		product = r.Mul(product, f)
	}
	return r.Sum(sum.Over, product)
}

// factorsOf takes apart the products that nothing else needs.
func (r reorderer) factorsOf(v *graph.Value) (factors []*graph.Value) {
	switch {
	case r.uses[v] > 1:
	case v.Op == graph.Mul:
		return append(r.factorsOf(v.Args[0]), r.factorsOf(v.Args[1])...)
	case v.Op == graph.View:
		for _, f := range r.factorsOf(v.Args[0]) {
			factors = append(factors, r.View(f, v.Maps[0]))
		}
		return factors
	}
	return []*graph.Value{v}
}

// scaleLast has a tensor that all terms share scale their sum, as that of a quantised matrix can. A call then does not go through the weights twice.
func (r reorderer) scaleLast(sum *graph.Value) *graph.Value {
	if !isSumOfProducts(sum) { // its factors may have simplified in their new order
		return sum
	}
	for i, scaled := range sum.Args[0].Args {
		for k, scale := range scaled.Args {
			if scaled.Op == graph.Mul && r.isTensor(scale) && !variesAlong(scale, sum.Over) {
				return r.Mul(r.Sum(sum.Over, r.Mul(scaled.Args[1-k], sum.Args[0].Args[1-i])), scale)
			}
		}
	}
	return sum
}

func (r reorderer) isTensor(v *graph.Value) bool { return r.weights.Values[tensorOf(v).Name] != nil }

// maximumFirst pools before a bias, a ReLU or a rounding. Those keep the order of their arguments, so the result is the same.
func (r reorderer) maximumFirst(pool *graph.Value) *graph.Value {
	windows := pool.Args[0]
	f, seen := tensorOf(windows), func(v *graph.Value) *graph.Value { return v }
	if windows.Op == graph.View {
		seen = func(v *graph.Value) *graph.Value { return r.View(v, windows.Maps[0]) }
	}
	if r.uses[windows] > 1 || r.uses[f] > 1 || pool.Over.Count().Min() < 1 || pool.Shape.Len() >= f.Shape.Len() {
		return pool
	}
	for i, x := range f.Args {
		if !r.risesWith(f, i) || len(x.Shape) < len(f.Shape) {
			continue
		}
		args := slices.Clone(f.Args)
		for k := range args {
			if args[k] = seen(args[k]); k != i && variesAlong(args[k], pool.Over) {
				return pool
			}
		}
		args[i] = r.reordered(r.Reduce(graph.Maximum, pool.Over, args[i]))
		r.Label = f.Label
		return r.Apply(f.Op, args...)
	}
	return pool
}

// risesWith reports whether v never falls as one of its arguments rises, and any other is a constant or a tensor.
func (r reorderer) risesWith(v *graph.Value, arg int) bool {
	other := v.Args[len(v.Args)-1-arg]
	isPositive := other.Op == graph.Const && other.Number > 0
	switch v.Op {
	case graph.Round:
		return true
	case graph.Add, graph.Min, graph.Max:
		return other.Op == graph.Const || r.isTensor(other)
	case graph.Mul:
		return isPositive
	case graph.Div:
		return isPositive && arg == 0
	default:
		return false
	}
}
