package vector

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// This file has the narrow types and the products of bytes. Both exist only in float32, whose lanes are words.

// widened loads n elements of a narrow type, or one for all lanes.
func (c *coder) widened(t graph.Type, from Address, isBroadcast bool) *value {
	v := c.add(operation{op: Widen, at: from, element: t})
	if isBroadcast {
		return c.apply(Spread, v)
	}
	return v
}

// levels gives an expression for some cells, as the integers that stand for it in a narrow type.
func (e *evaluator) levels(t graph.Type, i int) bundle {
	r, isRounding := e.rounding(i)
	if !isRounding || t == graph.Int8 {
		return e.asLevels(t, e.expr(i))
	}
	x := e.expr(r.expr)
	if e.Clips != Below || r.low+r.zero != 0 {
		x = e.each(Max, x, e.number(r.low))
	}
	if e.Clips != Above || r.high+r.zero != math.MaxUint8 {
		x = e.each(Min, x, e.number(r.high))
	}
	return e.moved(t, e.each(Nearest, x), int32(r.zero))
}

// asLevels is the same for whole numbers that have been worked out.
func (c *coder) asLevels(t graph.Type, x bundle) bundle {
	if x = c.each(Index, x); t == graph.Int8 && c.Clips != Neither {
		return c.each(And, x, c.integer(math.MaxUint8))
	}
	return c.moved(t, x, 0)
}

// moved adds a number to integers, and skews them if the type asks for that.
func (c *coder) moved(t graph.Type, x bundle, by int32) bundle {
	if t == graph.Skewed && c.SignedBytes {
		by += math.MinInt8
	}
	if by == 0 {
		return x
	}
	return c.each(IntAdd, x, c.integer(uint64(uint32(by))))
}

// rounding is an expression that is rounded, kept between two whole numbers, and added to a third.
type rounding struct {
	expr            int
	low, high, zero float64
}

func (c *coder) rounding(i int) (r rounding, ok bool) {
	peel := func(op graph.Op, number *float64) bool {
		if x := c.Exprs[i]; x.Op == op {
			for k, arg := range x.Args {
				if c.isNumber(arg) {
					i, *number = x.Args[1-k], c.Exprs[arg].Number
					return *number == math.Trunc(*number)
				}
			}
		}
		return op == graph.Add
	}
	if !peel(graph.Add, &r.zero) || !peel(graph.Min, &r.high) || !peel(graph.Max, &r.low) || c.Exprs[i].Op != graph.Round {
		return r, false
	}
	r.expr = c.Exprs[i].Args[0]
	return r, true
}

// storeNarrowed writes the first n levels in v as bytes, and perhaps some slack after them.
func (c *coder) storeNarrowed(to Address, n, slack int, v *value) {
	if whole := max(c.ElementBytes, 1<<bits.Len(uint(n-1))); whole <= n+slack {
		n = whole
	}
	v = c.add(operation{op: Narrow, args: [4]*value{v}, fixed: c.widthFor(n)})
	words := n - n%c.ElementBytes
	if words > 0 {
		c.store(to, words, v)
	}
	for i := words; i < n; i++ {
		c.stored(operation{op: StoreByte, args: [4]*value{v}, at: to.plus(i), size: i, fixed: blockBytes})
	}
}

func (c *coder) skew(x bundle) bundle {
	if c.SignedBytes {
		return c.each(Sub, x, c.number(128))
	}
	return x
}

func (c *coder) intProduct(args []bundle) bundle {
	return c.each(IntMul, c.each(Index, args[0]), c.each(Index, args[1]))
}

// skewedType is that of the first factor of a product of bytes.
func (f Facts) skewedType() graph.Type {
	if f.SignedBytes {
		return graph.Int8
	}
	return graph.Uint8
}

// dotAdd adds the products of the four bytes in each lane of two factors to sums.
func (e *evaluator) dotAdd(product kernel.Expr, sums bundle) bundle {
	a, b := product.Args[0], product.Args[1]
	switch {
	case e.has(DotAddLane) && e.isBroadcast(e.Exprs[a]):
		return e.byLane(DotAddLane, e.expr(b), e.Exprs[a].Operand, sums)
	case e.has(DotAdd):
		return e.each(DotAdd, e.expr(a), e.expr(b), sums)
	case e.splitsBytes():
		return e.dotByHalves(e.expr(a), e.expr(b), sums)
	default:
		return e.each(DotPairsAdd, e.expr(a), e.expr(b), e.integer(1<<16|1), sums)
	}
}

// dotByHalves takes the even and the odd bytes as halves of 16 bits, in which no product saturates.
func (c *coder) dotByHalves(a, b, sums bundle) bundle {
	half := func(op Op, t graph.Type, word *value) *value {
		if op == EvenBytes && t == graph.Uint8 {
			return c.apply(And, word, c.integer(0x00ff00ff)[0])
		}
		return c.add(operation{op: op, args: [4]*value{word}, element: t})
	}
	results := make(bundle, max(len(a), len(b), len(sums)))
	for i := range results {
		results[i] = sums.at(i)
		for _, op := range []Op{OddBytes, EvenBytes} {
			results[i] = c.apply(DotHalvesAdd, half(op, c.skewedType(), a.at(i)), half(op, graph.Int8, b.at(i)), results[i])
		}
	}
	return results
}

// lacksDot reports whether the kernel has products of bytes, and the target takes several instructions for each.
func (c *coder) lacksDot() bool { return c.MultipliesBytes() && !c.has(DotAdd) }

// splitsBytes reports whether those go by halves, so that each factor takes two registers.
func (c *coder) splitsBytes() bool {
	return c.lacksDot() && (!c.has(DotPairsAdd) || slices.ContainsFunc(c.Exprs, func(e kernel.Expr) bool { return e.Op == graph.DotBytes }))
}

// narrowCost is what a term of a tile takes beyond its effort, in the time of multiply-adds.
func (c *coder) narrowCost(rows, vectors int) int {
	switch {
	case c.splitsBytes():
		return rows*vectors + rows + 3*vectors/2
	case c.lacksDot():
		return rows * vectors
	case c.widensImage():
		return c.imageLoads(rows, vectors)
	default:
		return 0
	}
}

// elementBytes is the size of an operand's elements.
func (f Facts) elementBytes(o kernel.Operand) int { return o.Type.Bytes(f.ElementBytes) }
