package tokens

// Replace puts a text in the place of each match of a pattern.
type Replace struct {
	Matches Pattern
	Text    string
}

func (p *Replace) apply(st *stage, out, in []char, last bool) ([]char, int) {
	for used := 0; ; {
		start, end := p.Matches.find(st, in, used, last)
		out, used = append(out, in[used:start]...), end
		if start == end {
			return out, used
		}
		for _, r := range p.Text {
			out = append(out, in[end-1].as(r))
		}
	}
}
