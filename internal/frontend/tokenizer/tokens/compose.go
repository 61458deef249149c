package tokens

// Compose joins decomposed characters to the marks that follow them, as NFC does.
type Compose struct {
	Classes    Runes // combining classes, with Joins for a character that can be the second of a pair
	Composites Pairs
}

// Joins is a bit above every combining class.
const Joins = 1 << 8

func (c *Compose) apply(_ *stage, out, in []char, last bool) ([]char, int) {
	used, starter := 0, len(out) // where the last starter is, in in and in out
	blocking := -1               // the class of the last character that is left after it
	for i, next := range in {
		class := c.Classes.of(next.r)
		if i > 0 && class >= Joins && blocking < class-Joins {
			composite, _ := c.Composites.find(out[starter].r, next.r)
			if composite >= 0 {
				out[starter].r = composite
				continue
			}
		}
		blocking = class % Joins
		if blocking == 0 {
			used, starter, blocking = i, len(out), -1
		}
		out = append(out, next)
	}
	if last {
		return out, len(in)
	}
	return out[:starter], used
}
