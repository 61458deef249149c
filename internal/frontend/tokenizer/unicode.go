package tokenizer

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// The libraries under tokenizers know Unicode 8, 9, 16 and 17. Go's tables are of yet another version,
// which also changes with Go's. So the classes of characters are recorded, a line for each.
//
//go:embed unicode.txt
var unicodeText string

var recorded = sync.OnceValue(func() map[string][]string {
	lines := map[string][]string{}
	for line := range strings.Lines(unicodeText) {
		fields := strings.Fields(line)
		lines[fields[0]] = fields[1:]
	}
	return lines
})

func hexRunes(text, separator string) (runes []rune) {
	for digits := range strings.SplitSeq(text, separator) {
		r, _ := strconv.ParseInt(digits, 16, 32)
		runes = append(runes, rune(r))
	}
	return runes
}

// A set of characters is ranges in order, none of which overlap.
type set []runeRange

type runeRange struct{ first, last rune }

// class is the union of some recorded classes.
func class(names ...string) set {
	var ranges []runeRange
	for _, name := range names {
		for _, field := range recorded()[name] {
			ends := hexRunes(field, "-")
			ranges = append(ranges, runeRange{ends[0], ends[len(ends)-1]})
		}
	}
	return setOf(ranges)
}

// category is a general category such as Lu, or a group such as L. It is empty for any other name.
func category(name string) set {
	if name == "C" || name == "Cn" {
		others := category("L").union(category("M"), category("N"), category("P"), category("S"), category("Z"))
		if name == "Cn" {
			others = others.union(category("Cc"), category("Cf"), category("Co"))
		}
		return others.complement()
	}
	var names []string
	for line := range recorded() {
		if line == `\p{`+name+`}` || len(name) == 1 && strings.HasPrefix(line, `\p{`+name) {
			names = append(names, line)
		}
	}
	return class(names...)
}

func setOf(ranges []runeRange) (s set) {
	slices.SortFunc(ranges, func(a, b runeRange) int { return cmp.Compare(a.first, b.first) })
	for _, r := range ranges {
		if len(s) > 0 && r.first <= s[len(s)-1].last+1 {
			s[len(s)-1].last = max(s[len(s)-1].last, r.last)
		} else {
			s = append(s, r)
		}
	}
	return s
}

func (s set) union(others ...set) set { return setOf(append(slices.Concat(others...), s...)) }

func (s set) complement() (rest set) {
	next := rune(0)
	for _, r := range append(slices.Clip(s), runeRange{unicode.MaxRune + 1, unicode.MaxRune}) {
		if next < r.first {
			rest = append(rest, runeRange{next, r.first - 1})
		}
		next = r.last + 1
	}
	return rest
}

func (s set) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(in runeRange, r rune) int { return cmp.Compare(in.last, r) })
	return i < len(s) && s[i].first <= r
}

// addTo adds n to the value of each character of s.
func (s set) addTo(table *tokens.RunesBuilder, n int) {
	for _, r := range s {
		table.Add(r.first, r.last, n)
	}
}

// String is s as a regular expression has it between brackets.
func (s set) String() string {
	var text []byte
	for _, r := range s {
		text = fmt.Appendf(text, `\x{%x}-\x{%x}`, r.first, r.last)
	}
	return string(text)
}
