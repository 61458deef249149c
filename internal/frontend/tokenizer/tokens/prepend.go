package tokens

// Prepend puts a text before each piece.
type Prepend struct {
	Text        string
	IfMissing   bool // not before one that begins with it; the text is then one character
	OnlyAtStart bool // only before one that begins at the first byte
}

func (p *Prepend) apply(st *stage, out, in []char, _ bool) ([]char, int) {
	if st.previous == cutMark && (!p.OnlyAtStart || in[0].start == 0) {
		for _, r := range p.Text {
			if !p.IfMissing || r != in[0].r {
				out = append(out, in[0].as(r))
			}
		}
	}
	return append(out, in...), len(in)
}
