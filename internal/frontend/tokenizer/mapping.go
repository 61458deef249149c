package tokenizer

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// A mapping replaces each character of its domain by what it appends for it.
type mapping struct {
	domain  set
	replace func(out []rune, r rune) []rune
}

// replacing gives all of a set one replacement, in which tokens.Itself may stand.
func replacing(domain set, with ...rune) mapping {
	return mapping{domain, func(out []rune, r rune) []rune {
		for _, next := range with {
			if next == tokens.Itself {
				next = r
			}
			out = append(out, next)
		}
		return out
	}}
}

func mappingOf(lists map[rune][]rune) mapping {
	var domain []runeRange
	for r := range lists {
		domain = append(domain, runeRange{r, r})
	}
	return mapping{setOf(domain), func(out []rune, r rune) []rune { return append(out, lists[r]...) }}
}

func lowercase() mapping {
	lists := map[rune][]rune{}
	for _, field := range recorded()["lowercase"] {
		runes := hexRunes(field, ":")
		lists[runes[0]] = runes[1:]
	}
	return mappingOf(lists)
}

// tabulate makes one step of some mappings that follow each other.
func tabulate(chain []mapping) *tokens.Mapping {
	var (
		domain     set
		places     tokens.RunesBuilder
		lists      listTable
		text, next []rune
	)
	for _, m := range chain {
		domain = domain.union(m.domain)
	}
	for _, in := range domain {
		for r := in.first; r <= in.last; r++ {
			text = append(text[:0], r)
			for _, m := range chain {
				text, next = m.apply(next[:0], text), text
			}
			if len(text) == 1 && text[0] == r {
				continue
			}
			i := slices.Index(text, r)
			if i >= 0 {
				text[i] = tokens.Itself
			}
			places.Add(r, r, lists.place(text))
		}
	}
	return &tokens.Mapping{Places: places.Runes(), Lists: tokens.NewTable(lists.numbers)}
}

func (m mapping) apply(out, text []rune) []rune {
	for _, r := range text {
		if m.domain.has(r) {
			out = m.replace(out, r)
		} else {
			out = append(out, r)
		}
	}
	return out
}

// listTable collects the lists of a tokens.Mapping.
type listTable struct {
	numbers []int32
	last    int // the place of the latest list
}

// place adds a list, unless it is the latest again, as it is for most of a range.
func (t *listTable) place(list []rune) int {
	if t.last == 0 {
		t.numbers = []int32{0}
	} else if slices.Equal(t.numbers[t.last+1:], list) {
		return t.last
	}
	t.last = len(t.numbers)
	t.numbers = append(append(t.numbers, int32(len(list))), list...)
	return t.last
}
