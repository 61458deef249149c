package tokenizer

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// charsmap reads SentencePiece's precompiled normaliser: the length of a trie, the trie as a double
// array of darts-clone, and the texts that its leaves point to, each of which ends in a zero byte.
type charsmap struct {
	units, texts []byte
	visits       int

	singles  tokens.RunesBuilder
	clusters []tokens.Entry
	lists    listTable
	longest  int // of the texts, in characters
}

const (
	maxCharsmapVisits = 1 << 16
	maxCharsmapText   = 256
)

func (c *compiler) precompiled(encoded string) error {
	fault := damaged("the precompiled_charsmap of the Precompiled normalizer is damaged")
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) < 8 {
		return fault
	}
	size, data := binary.LittleEndian.Uint32(data)&^3, data[4:]
	if size == 0 || int64(size) > int64(len(data)) {
		return fault
	}
	m := charsmap{units: data[:size], texts: data[size:]}
	if !m.walk(childrenOf(0, m.unit(0)), nil) {
		return fault
	}
	clusters, _ := tokens.NewTrie(m.clusters) // there are too few visits to overfill it
	c.add(&tokens.Precompiled{
		Singles:  tokens.Mapping{Places: m.singles.Runes(), Lists: tokens.NewTable(m.lists.numbers)},
		Clusters: clusters,
		Breaks:   graphemeClasses(),
	})
	return c.grow(m.longest)
}

const valueFlag = 1 << 31 // of a unit that holds a value, and so is no node

func (m *charsmap) unit(at uint32) uint32 {
	if int64(at) >= int64(len(m.units)/4) {
		return ^uint32(0)
	}
	return binary.LittleEndian.Uint32(m.units[4*at:])
}

// childrenOf is what a byte is combined with to give the child of the unit at a place. With 0 it gives the unit's value.
func childrenOf(at, unit uint32) uint32 { return at ^ unit>>10<<(unit&(1<<9)>>6) }

// walk takes in the keys that begin with a prefix. The tokenizers library finds only the short ones,
// and none that begins with another.
func (m *charsmap) walk(children uint32, prefix []byte) bool {
	const labelMask, leafFlag = valueFlag | 0xff, 1 << 8
	m.visits++
	for b := uint32(1); b < 256 && len(prefix) < tokens.MaxClusterBytes; b++ {
		unit := m.unit(children ^ b)
		if unit&labelMask != b {
			continue
		}
		key, next := slices.Concat(prefix, []byte{byte(b)}), childrenOf(children^b, unit)
		var ok bool
		if unit&leafFlag != 0 {
			ok = m.take(key, m.unit(next)&^valueFlag)
		} else {
			ok = m.walk(next, key)
		}
		if !ok || m.visits > maxCharsmapVisits {
			return false
		}
	}
	return true
}

func (m *charsmap) take(key []byte, offset uint32) bool {
	m.visits++
	if int64(offset) > int64(len(m.texts)) {
		return false
	}
	text, _, _ := bytes.Cut(m.texts[offset:], []byte{0})
	if len(text) > maxCharsmapText || !utf8.Valid(text) || !utf8.Valid(key) {
		return false
	}
	list := bytes.Runes(text)
	place := m.lists.place(list)
	m.longest = max(m.longest, len(list))
	first, size := utf8.DecodeRune(key)
	if size == len(key) {
		m.singles.Add(first, first, place)
	} else {
		m.clusters = append(m.clusters, tokens.Entry{Text: string(key), Value: int32(place)})
	}
	return place <= tokens.MaxValue
}

func graphemeClasses() tokens.Runes {
	var table tokens.RunesBuilder
	for name, bit := range map[string]int{
		"GCB=Control": tokens.Control, "GCB=CR": tokens.Control, "GCB=LF": tokens.Control,
		"GCB=Extend": tokens.Extend, "GCB=ZWJ": tokens.Joiner, "GCB=SpacingMark": tokens.SpacingMark,
		"GCB=Prepend": tokens.Prepended, "GCB=RI": tokens.Regional, "Extended_Pictographic": tokens.Pictograph,
		"GCB=L": tokens.HangulL, "GCB=V": tokens.HangulV, "GCB=T": tokens.HangulT, "GCB=LV": tokens.HangulLV, "GCB=LVT": tokens.HangulLVT,
		"InCB=Consonant": tokens.Consonant, "InCB=Linker": tokens.Linker, "InCB=Extend": tokens.ConjunctExtend,
	} {
		class(name).addTo(&table, bit)
	}
	return table.Runes()
}
