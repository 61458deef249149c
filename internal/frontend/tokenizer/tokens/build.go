package tokens

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// This file makes the tables. Generated packages do not get it.

// The limits of Pairs, and so of a Trie.
const (
	MaxValue = 1<<fieldBits - 2
	MaxPairs = 1<<fieldBits - 2 // so that a place fits in the first field, which has one more bit
)

// NewTable holds numbers that are not negative.
func NewTable[T int | int32](numbers []T) Table {
	bytes := make([]byte, 0, 4*len(numbers))
	for _, n := range numbers {
		bytes = binary.LittleEndian.AppendUint32(bytes, uint32(n))
	}
	return Table(bytes)
}

// NewScores holds a Unigram's scores.
func NewScores(scores []float64) Table {
	bytes := make([]byte, 0, 8*len(scores))
	for _, score := range scores {
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(score))
	}
	return Table(bytes)
}

// RunesBuilder collects the values of a Runes, which are 0 at first.
type RunesBuilder struct{ blocks []*[blockLength]int32 }

// Add adds n to the value of each character from first to last.
func (b *RunesBuilder) Add(first, last rune, n int) {
	for r := first; r <= last && n != 0; r++ {
		i := int(r / blockLength)
		for len(b.blocks) <= i {
			b.blocks = append(b.blocks, nil)
		}
		if b.blocks[i] == nil {
			b.blocks[i] = new([blockLength]int32)
		}
		b.blocks[i][r%blockLength] += int32(n)
	}
}

// Runes gives the table.
func (b *RunesBuilder) Runes() Runes {
	var starts, values []int32
	seen := map[[blockLength]int32]int32{}
	zeros := new([blockLength]int32)
	for i := range max(1, len(b.blocks)) {
		block := zeros
		if i < len(b.blocks) && b.blocks[i] != nil {
			block = b.blocks[i]
		}
		start, ok := seen[*block]
		if !ok {
			start, values = int32(len(values)), append(values, block[:]...)
			seen[*block] = start
		}
		starts = append(starts, start)
	}
	return Runes{NewTable(starts), NewTable(values)}
}

// PairsBuilder collects the entries of a Pairs. Those that are set first are found soonest.
type PairsBuilder struct{ entries []byte }

// NewPairs has room for so many pairs. Half of it stays empty, since most searches end at a pair that it lacks.
func NewPairs(pairs int) PairsBuilder { return PairsBuilder{make([]byte, 8*(2*pairs+1))} }

// Set gives a pair a value, and returns its place. The value -1 leaves the one that it has.
func (p PairsBuilder) Set(a, b, value int32) (place int32) {
	key, entries := keyOf(a, b), len(p.entries)/8
	for i := homeOf(key, entries); ; i = (i + 1) % entries {
		entry := binary.LittleEndian.Uint64(p.entries[8*i:])
		if entry != 0 && entry>>fieldBits != key {
			continue
		}
		if entry == 0 || value >= 0 {
			binary.LittleEndian.PutUint64(p.entries[8*i:], key<<fieldBits|uint64(value+1))
		}
		return int32(i + 1)
	}
}

// Pairs gives the table.
func (p PairsBuilder) Pairs() Pairs { return Pairs{Table(p.entries)} }

// Entry is a string of a Trie. With the value -1 it only makes a node.
type Entry struct {
	Text  string
	Value int32
}

// NewTrie holds the entries, and of equal strings the last. It is false if they need more than MaxPairs edges.
func NewTrie(entries []Entry) (Trie, bool) {
	count := countEdges(entries)
	if count > MaxPairs {
		return Trie{}, false
	}
	edges := NewPairs(count)
	for _, e := range entries {
		node, text := int32(0), []rune(e.Text)
		for i, r := range text {
			value := int32(-1)
			if i == len(text)-1 {
				value = e.Value
			}
			node = edges.Set(node, r, value)
		}
	}
	return Trie{edges.Pairs()}, true
}

func countEdges(entries []Entry) (count int) {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = e.Text
	}
	slices.Sort(texts)
	previous := ""
	for _, text := range texts {
		for i, r := range text {
			if !strings.HasPrefix(previous, text[:i+len(string(r))]) {
				count++
			}
		}
		previous = text
	}
	return count
}

// Node is where the text of an entry leads.
func (t Trie) Node(text string) (node int32) {
	for _, r := range text {
		_, node = t.Edges.find(node, r)
	}
	return node
}

// Normalize takes a text through steps that make no marks.
func Normalize(steps []Step, text string) string {
	chars, _ := joined{rest: text}.decode(nil, 0, len(text))
	for _, next := range steps {
		if len(chars) > 0 {
			chars, _ = next.apply(&stage{previous: cutMark}, nil, chars, true)
		}
	}
	var normal strings.Builder
	for _, c := range chars {
		normal.WriteRune(c.r)
	}
	return normal.String()
}

// Wholes gives those of the words that a model makes one token of, with that token.
func Wholes(model Model, words []Entry) (wholes []Entry) {
	var (
		chars []char
		parts []part
		at    progress
	)
	for _, word := range words {
		chars, _ = joined{rest: word.Text}.decode(chars[:0], 0, len(word.Text))
		parts = model.segment(parts[:0], chars, &at)
		if len(parts) == 1 && parts[0].from == 0 && parts[0].to == len(chars) {
			wholes = append(wholes, Entry{word.Text, parts[0].id})
		}
	}
	return wholes
}
