package tokens

import (
	"unicode/utf8"
)

// Fallback spells what a vocabulary lacks by tokens for its bytes.
type Fallback struct {
	IDs Table // for each byte, an id plus 1 or else 0; empty if the model does not fall back
}

// spell appends the tokens of the bytes of word[from:to], if there is one for each.
func (f *Fallback) spell(parts []part, word []char, from, to int) (_ []part, ok bool) {
	if f.IDs == "" {
		return parts, false
	}
	first := len(parts)
	for _, c := range word[from:to] {
		var bytes [utf8.UTFMax]byte
		for _, b := range utf8.AppendRune(bytes[:0], c.r) {
			id := int32(f.IDs.at(int(b))) - 1
			if id < 0 {
				return parts[:first], false
			}
			parts = append(parts, part{id, from, to})
		}
	}
	return parts, true
}
