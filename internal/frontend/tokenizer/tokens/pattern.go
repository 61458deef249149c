package tokens

// Pattern is a regular expression that matches no empty text, as a deterministic automaton.
// It learns of a match one character late, and so can look that far ahead.
type Pattern struct {
	Columns Runes // of Moves, for each character
	Width   int   // of Moves; the last column is for the end of a piece
	// Moves has a row for each state, from one that is dead and then the first. An entry is twice
	// the place of the next row, plus 1 if a match ends before the character.
	Moves Table
}

// find gives the first match in in[from:]. If start equals end, there is none that begins before there,
// and of the rest it is too early to say.
func (p *Pattern) find(st *stage, in []char, from int, last bool) (start, end int) {
	for start = from; start < len(in); start++ {
		end = start
		row := p.Width
		for i := start; row != 0; i++ {
			column := p.Width - 1
			if i < len(in) {
				column = p.Columns.of(in[i].r)
			} else if !last {
				return start, start
			}
			move := p.Moves.at(row + column)
			if move&1 != 0 {
				end = i
			}
			row = move >> 1
			if i-start >= checkpointGap && i%checkpointGap == 0 && p.wasHere(st, i, row) {
				break
			}
		}
		if end > start {
			return start, end
		}
	}
	return start, start
}

const checkpointGap = 64

// wasHere records a state at a checkpoint, and reports whether an earlier attempt had it there. That one found
// no match further on, or this would have begun after it. To give up then keeps the time linear.
func (p *Pattern) wasHere(st *stage, at, row int) bool {
	states := len(p.Moves) / 4 / p.Width
	bit := at/checkpointGap*states + row/p.Width
	for len(st.numbers) <= bit/64 {
		st.numbers = append(st.numbers, 0)
	}
	word, mask := &st.numbers[bit/64], uint64(1)<<(bit%64)
	seen := *word&mask != 0
	*word |= mask
	return seen
}
