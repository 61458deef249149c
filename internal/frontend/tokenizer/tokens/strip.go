package tokens

import (
	"unicode"
)

// Strip removes the white space at the ends of a piece.
type Strip struct{ Left, Right bool }

func (s *Strip) apply(st *stage, out, in []char, _ bool) ([]char, int) {
	from, to := 0, len(in)
	for s.Left && st.previous == cutMark && from < to && unicode.IsSpace(in[from].r) {
		from++
	}
	if s.Right {
		to = beforeSpaces(in, from, to)
	}
	if from == to {
		return out, 0
	}
	return append(out, in[from:to]...), to
}
