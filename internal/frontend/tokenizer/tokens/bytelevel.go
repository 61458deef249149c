package tokens

import (
	"unicode/utf8"
)

// ByteLevel spells each byte of UTF-8 as a visible character, as GPT-2's vocabulary does.
type ByteLevel struct{}

func (*ByteLevel) apply(_ *stage, out, in []char, _ bool) ([]char, int) {
	for _, c := range in {
		if c.r < utf8.RuneSelf {
			out = append(out, c.as(visible(c.r)))
			continue
		}
		var bytes [utf8.UTFMax]byte
		for _, b := range utf8.AppendRune(bytes[:0], c.r) {
			out = append(out, c.as(visible(rune(b))))
		}
	}
	return out, len(in)
}

// visible numbers the bytes that Latin-1 does not print from 256, and leaves the others.
func visible(b rune) rune {
	switch {
	case b <= ' ':
		return 256 + b
	case b >= 0x7f && b <= 0xa0:
		return 256 + 33 + b - 0x7f
	case b == 0xad:
		return 256 + 33 + 34
	}
	return b
}
