package sparse

import (
	"iter"
	"slices"
)

// Pattern is the places of a matrix that can be other than zero, row by row.
type Pattern struct {
	Width int
	// Row i has the columns Columns[Starts[i]:Starts[i+1]], in rising order.
	Starts, Columns []int32
}

func newPattern(width int) Pattern { return Pattern{Width: width, Starts: []int32{0}} }

// Height is the number of rows.
func (p Pattern) Height() int { return len(p.Starts) - 1 }

// Len is the number of places.
func (p Pattern) Len() int { return len(p.Columns) }

// Row lists the columns of one row.
func (p Pattern) Row(i int32) []int32 { return p.Columns[p.Starts[i]:p.Starts[i+1]] }

// Rows yields each row with its columns.
func (p Pattern) Rows() iter.Seq2[int32, []int32] {
	return func(yield func(int32, []int32) bool) {
		for i := range int32(p.Height()) {
			if !yield(i, p.Row(i)) {
				return
			}
		}
	}
}

// All yields the row and the column of each place, in order.
func (p Pattern) All() iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		for i, row := range p.Rows() {
			for _, k := range row {
				if !yield(i, k) {
					return
				}
			}
		}
	}
}

func (p *Pattern) endRow() { p.Starts = append(p.Starts, int32(len(p.Columns))) }

// find is the position of a place among all.
func (p Pattern) find(i, k int32) (position int32, ok bool) {
	at, ok := slices.BinarySearch(p.Row(i), k)
	return p.Starts[i] + int32(at), ok
}

// longestRow is the fewest colours that the columns can have.
func (p Pattern) longestRow() (longest int) {
	for _, row := range p.Rows() {
		longest = max(longest, len(row))
	}
	return longest
}

// patternOf collects places that come in any order, perhaps more than once. It goes through them twice.
func patternOf(height, width int, places iter.Seq2[int32, int32]) Pattern {
	p := newPattern(width)
	for _, row := range buckets(height, places) {
		slices.Sort(row)
		p.Columns = append(p.Columns, slices.Compact(row)...)
		p.endRow()
	}
	return p
}

// buckets sorts items by a key below n. It goes through them twice.
func buckets[T any](n int, items iter.Seq2[int32, T]) [][]T {
	counts, total := make([]int32, n), 0
	for key := range items {
		counts[key]++
		total++
	}
	all, lists := make([]T, total), make([][]T, n)
	for key, count := range counts {
		lists[key], all = all[:0:count], all[count:]
	}
	for key, item := range items {
		lists[key] = append(lists[key], item)
	}
	return lists
}

func (p Pattern) transposed() Pattern {
	return patternOf(p.Width, p.Height(), func(yield func(int32, int32) bool) {
		for i, k := range p.All() {
			if !yield(k, i) {
				return
			}
		}
	})
}

// where is the part of p that keep accepts.
func (p Pattern) where(keep func(i, k int32) bool) Pattern {
	part := newPattern(p.Width)
	for i, row := range p.Rows() {
		for _, k := range row {
			if keep(i, k) {
				part.Columns = append(part.Columns, k)
			}
		}
		part.endRow()
	}
	return part
}
