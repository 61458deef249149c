package tokens

import (
	"unicode"
)

// Added turns added tokens into marks: the first in the text, and of those the longest.
type Added struct {
	Spellings Trie  // to an index of Entries
	Entries   Table // an id times FlagValues, plus flags
	Longest   int   // in characters
	Kinds     Runes // of characters
}

// The flags of an added token.
const (
	SingleWord = 1 << iota // it counts only where no word goes on at either side
	TakesLeft              // it takes the white space before it
	TakesRight
	FlagValues
)

// The kinds of characters, as bits.
const (
	BeginsToken = 1 << iota
	InWord
)

func (a *Added) apply(st *stage, out, in []char, last bool) ([]char, int) {
	decided := len(in) // what follows cannot change a token that begins before this
	if !last {
		decided = beforeSpaces(in, 0, decided) - a.Longest
	}
	used, i := 0, 0
	for ; i < decided; i++ {
		if a.Kinds.of(in[i].r)&BeginsToken == 0 {
			continue
		}
		index, length := a.Spellings.longest(0, in[i:])
		if length == 0 {
			continue
		}
		token, from, to := a.Entries.at(int(index)), i, i+length
		if token&SingleWord != 0 && a.touchesWord(st, in, from, to) {
			out, used, i = append(out, in[used:to]...), to, to-1
			continue
		}
		if token&TakesLeft != 0 {
			from = beforeSpaces(in, used, from)
		}
		for token&TakesRight != 0 && to < len(in) && unicode.IsSpace(in[to].r) {
			to++
		}
		mark := char{markOf(int32(token / FlagValues)), uint32(in[to-1].end() - in[from].start), in[from].start}
		out, used, i = append(append(out, in[used:from]...), mark), to, to-1
	}
	if !last {
		i = beforeSpaces(in, used, i)
	}
	return append(out, in[used:i]...), i
}

func (a *Added) touchesWord(st *stage, in []char, from, to int) bool {
	before := st.previous
	if from > 0 {
		before = in[from-1].r
	}
	return before != cutMark && a.Kinds.of(before)&InWord != 0 || to < len(in) && a.Kinds.of(in[to].r)&InWord != 0
}
