package cells

import (
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// FoldAny is the Folding of all Unicode.
func FoldAny(c rune) string {
	return norm.NFKD.String(cases.Fold().String(norm.NFKD.String(string(c))))
}

// Fold removes the differences of letter case, Unicode form and spacing.
func Fold(text string) string {
	return norm.NFC.String(string(Folding(FoldAny).appendFolded(nil, text, math.MaxInt)))
}

var allFoldings = sync.OnceValue(func() map[string]string {
	byPlain := map[string]string{}
	for c := rune(utf8.RuneSelf); c < 0x30000; c++ { // the later planes have neither cases nor decompositions
		if unicode.In(c, unicode.Lu, unicode.Ll, unicode.Lt) || unicode.SimpleFold(c) != c || !norm.NFKD.IsNormalString(string(c)) {
			if plain := FoldAny(c); plain != string(c) {
				byPlain[plain] += string(c)
			}
		}
	}
	return byPlain
})

// FoldingFor is the part of FoldAny by which a text may come to match one of names, as FoldingOf takes it.
// The standard library has no tables of Unicode's forms, so a generated package carries this part.
func FoldingFor(names []string) map[string]string {
	var all []byte
	for _, name := range names {
		all = append(Folding(FoldAny).appendFolded(all, name, math.MaxInt), ". "...)
	}
	if strings.ContainsAny(string(all), "0123456789") {
		all = append(all, "0123456789e+"...)
	}
	withoutAccents := func(text string) string {
		return strings.Map(func(c rune) rune {
			if unicode.Is(unicode.Mn, c) {
				return -1
			}
			return c
		}, text)
	}
	letters, occurs := withoutAccents(string(all)), map[rune]bool{}
	for _, c := range string(all) {
		occurs[c] = true
	}
	part := map[string]string{}
	for plain, characters := range allFoldings() {
		if !strings.ContainsFunc(plain, func(c rune) bool { return !occurs[c] }) && strings.Contains(letters, withoutAccents(plain)) {
			part[plain] = characters
		}
	}
	return part
}
