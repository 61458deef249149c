package cells

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Folding gives the plain form of a character beyond ASCII: in lower case, and decomposed as by Unicode's NFKD.
// It may give nothing for a character that is plain already.
type Folding func(rune) string

// FoldingOf takes the characters that have each plain form.
func FoldingOf(byPlain map[string]string) Folding {
	plainOf := map[rune]string{}
	for plain, characters := range byPlain {
		for _, c := range characters {
			plainOf[c] = plain
		}
	}
	return func(c rune) string { return plainOf[c] }
}

// appendFolded removes the differences of letter case, Unicode form and spacing. It gives up once dst is longer than limit.
func (f Folding) appendFolded(dst []byte, text string, limit int) []byte {
	for _, c := range text {
		if len(dst) > limit {
			return dst
		}
		plain := ""
		if c >= utf8.RuneSelf {
			plain = f(c)
		}
		if plain == "" {
			dst = appendPlainRune(dst, c)
		}
		for _, part := range plain {
			dst = appendPlainRune(dst, part)
		}
	}
	return bytes.TrimSuffix(dst, []byte(" "))
}

func appendPlainRune(dst []byte, c rune) []byte {
	switch {
	case 'A' <= c && c <= 'Z':
		return append(dst, byte(c)+'a'-'A')
	case unicode.IsSpace(c) && (len(dst) == 0 || dst[len(dst)-1] == ' '):
		return dst
	case unicode.IsSpace(c):
		return append(dst, ' ')
	case c < utf8.RuneSelf:
		return append(dst, byte(c))
	}
	const mostAccents = 64 // bytes
	at := len(dst)
	for unicode.Is(unicode.Mn, c) && len(dst)-at < mostAccents { // a letter's accents may come in any order
		last, size := utf8.DecodeLastRune(dst[:at])
		if last <= c || !unicode.Is(unicode.Mn, last) {
			break
		}
		at -= size
	}
	var encoded [utf8.UTFMax]byte
	return slices.Insert(dst, at, encoded[:utf8.EncodeRune(encoded[:], c)]...)
}
