package tokens

// Split cuts text at the matches of a pattern. The arrays have 0 for the text between matches, and 1 for a match.
type Split struct {
	Matches Pattern
	Cuts    [2][2]bool // whether a cut comes between the one and the other
	Drops   [2]bool
}

func (s *Split) apply(st *stage, out, in []char, last bool) ([]char, int) {
	for used := 0; ; {
		start, end := s.Matches.find(st, in, used, last)
		if used < start {
			out = s.pass(st, out, in[used:start], 0)
		}
		if start == end {
			return out, end
		}
		out, used = s.pass(st, out, in[start:end], 1), end
	}
}

func (s *Split) pass(st *stage, out, chars []char, matched uint8) []char {
	cuts := s.Cuts[st.matched][matched]
	st.matched = matched
	if s.Drops[matched] {
		return out
	}
	if cuts {
		out = append(out, char{r: cutMark})
	}
	return append(out, chars...)
}
