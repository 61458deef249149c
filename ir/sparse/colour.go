package sparse

import (
	"cmp"
	"math/bits"
	"slices"
)

// uncoloured is the colour of a column that no sweep needs.
const uncoloured = -1

// colouring gives each column a colour, so that no row has two of one. Those of a colour can share a direction.
type colouring struct {
	of    []int32
	count int
}

// colourColumns is greedy. The order of the columns finds the fewest colours for blocks and bands,
// and the longest columns first often find fewer for the rest.
func colourColumns(p Pattern) colouring {
	columns, order := p.transposed(), make([]int32, p.Width)
	for k := range order {
		order[k] = int32(k)
	}
	best := greedy(columns, order)
	if best.count > p.longestRow() {
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(len(columns.Row(b)), len(columns.Row(a))) })
		if other := greedy(columns, order); other.count < best.count {
			return other
		}
	}
	return best
}

// greedy gives each column in turn the first colour that none of its rows has.
func greedy(columns Pattern, order []int32) colouring {
	c := colouring{of: slices.Repeat([]int32{uncoloured}, len(order))}
	inRow := make([][]uint64, columns.Width) // a bit for each colour
	for _, k := range order {
		rows, word, taken := columns.Row(k), -1, ^uint64(0)
		for len(rows) > 0 && taken == ^uint64(0) {
			word, taken = word+1, 0
			for _, i := range rows {
				if word < len(inRow[i]) {
					taken |= inRow[i][word]
				}
			}
		}
		bit := bits.TrailingZeros64(^taken)
		for _, i := range rows {
			inRow[i] = append(inRow[i], make([]uint64, max(0, word+1-len(inRow[i])))...)
			inRow[i][word] |= 1 << bit
			c.of[k], c.count = int32(64*word+bit), max(c.count, 64*word+bit+1)
		}
	}
	return c
}

// then is c and other as one colouring, of columns of which at most one has coloured each.
func (c colouring) then(other colouring) colouring {
	both := colouring{slices.Clone(c.of), c.count + other.count}
	for k, colour := range other.of {
		if colour != uncoloured {
			both.of[k] = int32(c.count) + colour
		}
	}
	return both
}

// denseRows picks the rows that had better be coloured apart, as rows, and says how many colours both parts need at least.
// It picks none where that does not lower the number.
func denseRows(p Pattern) (dense []bool, colours int) {
	order := make([]int32, p.Height())
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(len(p.Row(b)), len(p.Row(a))) })
	inColumn, longestColumn, picked := make([]int, p.Width), 0, 0
	colours = p.longestRow()
	for n, i := range order {
		if rest := len(p.Row(i)); longestColumn+rest < colours && rest > 0 {
			picked, colours = n, longestColumn+rest
		}
		for _, k := range p.Row(i) {
			inColumn[k]++
			longestColumn = max(longestColumn, inColumn[k])
		}
	}
	if picked == 0 {
		return nil, colours
	}
	dense = make([]bool, p.Height())
	for _, i := range order[:picked] {
		dense[i] = true
	}
	return dense, colours
}
