package vector

import (
	"math/bits"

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

// storeNarrowed writes the first n lanes of v as bytes, and perhaps some slack after them.
func (c *coder) storeNarrowed(t graph.Type, to Address, n, slack int, v *value) {
	if t == graph.Skewed {
		t, v = graph.Uint8, c.skew(bundle{v})[0]
		if c.SignedBytes {
			t = graph.Int8
		}
	}
	if whole := max(c.ElementBytes, 1<<bits.Len(uint(n-1))); whole <= n+slack {
		n = whole
	}
	v = c.add(operation{op: Narrow, args: [4]*value{c.apply(Index, v)}, element: t, fixed: c.widthFor(n)})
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

func (c *coder) dotBytes(args []bundle) bundle { return c.dotAdd(args[0], args[1], c.integer(0)) }

// dotAdd adds the products of the four bytes in each lane of a and b to sums. Without an instruction for that,
// it takes the even and the odd bytes as halves of 16 bits, in which no product saturates.
func (c *coder) dotAdd(a, b, sums bundle) bundle {
	if c.has(DotAdd) {
		return c.each(DotAdd, a, b, sums)
	}
	first := graph.Uint8
	if c.SignedBytes {
		first = graph.Int8
	}
	results := make(bundle, max(len(a), len(b), len(sums)))
	for i := range results {
		results[i] = sums.at(i)
		for _, op := range []Op{OddBytes, EvenBytes} {
			x := c.add(operation{op: op, args: [4]*value{a.at(i)}, element: first})
			y := c.add(operation{op: op, args: [4]*value{b.at(i)}, element: graph.Int8})
			results[i] = c.apply(DotHalvesAdd, x, y, results[i])
		}
	}
	return results
}

// splitsBytes reports whether each factor of the kernel's term takes two registers.
func (c *coder) splitsBytes() bool { return c.MultipliesBytes() && !c.has(DotAdd) }

// elementBytes is the size of an operand's elements.
func (f Facts) elementBytes(o kernel.Operand) int { return o.Type.Bytes(f.ElementBytes) }
