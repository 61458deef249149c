package tokens

// Mapping replaces each character by any number of others.
type Mapping struct {
	Places Runes // in Lists, or 0 for a character that stays
	Lists  Table // each is a length, and so many characters
}

// Itself stands in a list for the character that is replaced, so that many can share the list.
const Itself = 1 << 21

func (m *Mapping) apply(_ *stage, out, in []char, _ bool) ([]char, int) {
	for i, c := range in {
		place := m.Places.of(c.r)
		if place == 0 {
			out = append(out, c)
		} else {
			out = m.replace(out, in[i:i+1], place)
		}
	}
	return out, len(in)
}

// replace appends a list. Its characters take the offsets of the old ones in turn, and then those of the last.
func (m *Mapping) replace(out, old []char, place int) []char {
	for i := range m.Lists.at(place) {
		c := old[min(i, len(old)-1)]
		r := m.Lists.at(place + 1 + i)
		if r != Itself {
			c.r = rune(r)
		}
		out = append(out, c)
	}
	return out
}
