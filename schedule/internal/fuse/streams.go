package fuse

import (
	"cmp"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// A product with a lone row uses each weight once, and so waits for its matrix. A tile that went through all its terms would
// take a few lines from each row of that, and memory gives such pieces at half the pace of long runs. So the sums
// wait in a buffer instead, and the matrix goes by in the order in which it lies.

const (
	// streams are the runs that go by at once, each through its own part of the matrix.
	streams = 4
	// Of so many neighbouring terms after a ReLU, about as many are not zero as a processor can follow.
	sparseTerms = 16
	// Up to leastStreamedBytes of weights stay in the caches between their uses, and those give pieces as fast.
	leastStreamedBytes = 4 * kernel.FarBytes
	// leastStreamedRounds pay for two more kernels.
	leastStreamedRounds = 4
	// A tile takes rows of up to tileLines whole, and so in order.
	tileLines = 4
)

func (p *scheduler) streamLoneRows() {
	bytes := map[*block]int{}
	p.top.expand(func(n *nest, in *block) []step {
		matrix, ok := p.loneMatrix(n)
		if !ok {
			return nil
		}
		for in.parent != nil && (in.time.Size.Max() <= 1 || matrix.at.Uses(in.time.Axis) > 0) { // up to a loop that reads it again
			in = in.parent
		}
		if bytes[in] == 0 {
			bytes[in] = p.bytesReadIn(in)
		}
		if bytes[in] <= leastStreamedBytes {
			return nil
		}
		return p.streamed(n, matrix)
	})
}

// bytesReadIn counts those of the arguments that the sums within a block read.
func (p *scheduler) bytesReadIn(b *block) (bytes int) {
	met := map[*buffer]bool{}
	for n := range b.nests() {
		for _, r := range n.reads {
			if len(n.terms) > 0 && !r.isScratch() && !met[r.buffer] {
				met[r.buffer], bytes = true, bytes+r.shape.Len()*p.For(r.element).Bytes
			}
		}
	}
	return bytes
}

// streamed is n as three nests: one clears its sums, one adds all terms but the last few, and one does the rest.
// It is nil unless that gains.
func (p *scheduler) streamed(n *nest, matrix access) []step {
	at := p.address(matrix)
	along := slices.MaxFunc(n.terms, func(a, b graph.Dim) int { return cmp.Compare(at.Stride(a.Axis), at.Stride(b.Axis)) })
	inner := n.terms.Without(graph.Shape{along})
	call, _ := p.kernelOf(n)
	each, skipsZeros := streams, p.sparseFactor(n, call.Kernel) >= 0
	if skipsZeros {
		each = ceilDiv(sparseTerms, inner.Len())
	}
	rounds := (along.Size.Int() - 2) / each // two are left, so that the last nest still has a sum
	if rounds < leastStreamedRounds || skipsZeros && n.reached(matrix).Len() <= kernel.FarBytes/p.Bytes {
		return nil
	}

	sums := newBuffer(n.over, n.label).whole(n.over)
	sums.inner = n.lanes
	clearing, adding := filling(n.label, n.over, sums, 0), n.reduction()
	clearing.vectorization, clearing.unless = n.vectorization, n.unless
	adding.writes = []write{{access: sums, expr: len(adding.exprs) - 1, add: true}}
	adding.over = n.over.Union([]graph.Dim{{Axis: along.Axis, Size: shapes.Of(rounds)}})
	adding.terms = graph.NewShape(graph.Dim{Axis: inRound, Size: shapes.Of(each)})
	round, term := graph.Along(along.Axis), graph.Along(inRound).Within(adding.terms)
	if skipsZeros {
		adding.terms, round = adding.terms.Union(inner), round.Times(each)
	} else {
		adding.over, term = adding.over.Union(inner), term.Times(rounds)
	}
	adding.offRows = adding.over
	adding.substitute(along.Axis, round.Plus(term))

	rest := n.withSumFrom(sums)
	rest.terms = n.terms.Resized(along.Axis, along.Size.Shifted(-rounds*each))
	rest.substitute(along.Axis, graph.Along(along.Axis).Shifted(rounds*each))
	return []step{{nest: clearing}, {nest: adding}, {nest: rest}}
}

// isStreamed reports whether n is the second of those.
func (n *nest) isStreamed() bool { return n.terms.Has(inRound) }

// loneMatrix is the factor of which each term of each result has its own element, if that is wide and beyond the first-level cache.
func (p *scheduler) loneMatrix(n *nest) (matrix access, ok bool) {
	points := n.over.Union(n.terms)
	if len(n.terms) == 0 || !n.isPlainProduct() || n.exprs[n.reductionAt()].Op != graph.Sum || points.Varies() ||
		len(n.operands()) == kernel.MaxOperands || points.Len() <= kernel.CachedBytes/p.Bytes || n.over.Size(n.lanes).Int()*p.Bytes <= tileLines*lineBytes {
		return matrix, false
	}
	for i, a := range n.operands() {
		if n.effort().inTerm[i] && a.element == graph.Real && a.shape.Len() >= points.Len() && n.reached(a).Covers(points) {
			return a, true
		}
	}
	return matrix, false
}
