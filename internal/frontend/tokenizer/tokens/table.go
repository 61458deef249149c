package tokens

import (
	"encoding/binary"
)

// Table is an array of little-endian numbers. As a string it can be embedded, and read where it lies.
type Table string

// Checked is a file of tables, once its first bytes and its size show that it belongs with the code.
func Checked(name, file, head string, size int) Table {
	if len(file) != size || file[:len(head)] != head {
		panic(name + " is damaged, or is not from the same run of nngen gen as the rest; " +
			`generate the package again, or run "git lfs pull" if Git LFS holds it`)
	}
	return Table(file)
}

func (t Table) at(i int) int { return int(binary.LittleEndian.Uint32([]byte(t[4*i : 4*i+4]))) }

func (t Table) wideAt(i int) uint64 { return binary.LittleEndian.Uint64([]byte(t[8*i : 8*i+8])) }

// Runes holds a number for each character. Equal blocks of characters share their values.
type Runes struct {
	Blocks Table // where each block begins in Values; the first does at 0, and those left out hold zeros
	Values Table
}

const blockLength = 128

func (t *Runes) of(r rune) int {
	i := int(r)
	if i >= blockLength {
		if i >= len(t.Blocks)*(blockLength/4) {
			return 0
		}
		i = t.Blocks.at(i/blockLength) + i%blockLength
	}
	return t.Values.at(i)
}

// Pairs is a hash table from two numbers to a third, with linear probing.
// An entry packs the three, the first and last plus 1, so that an empty one is 0.
type Pairs struct{ Entries Table }

const fieldBits = 21

func keyOf(a, b int32) uint64 { return uint64(a+1)<<fieldBits | uint64(b) }

func homeOf(key uint64, entries int) int {
	return int(key * 0x9e3779b97f4a7c15 >> 32 * uint64(entries) >> 32)
}

// find gives the value of a pair and its place from 1, or else -1 and 0.
func (p Pairs) find(a, b int32) (value, place int32) {
	key, entries := keyOf(a, b), len(p.Entries)/8
	for i := homeOf(key, entries); ; i++ {
		if i == entries {
			i = 0
		}
		entry := p.Entries.wideAt(i)
		if entry>>fieldBits == key {
			return int32(entry&(1<<fieldBits-1)) - 1, int32(i + 1)
		}
		if entry == 0 {
			return -1, 0
		}
	}
}

// Trie maps strings to numbers. An edge is a node and a character, and its place is the node that it leads to. The root is 0.
type Trie struct{ Edges Pairs }

// longest finds the longest string below a node that begins the text. The length is 0 if there is none.
func (t Trie) longest(node int32, text []char) (value int32, length int) {
	for i := range text {
		var here int32
		here, node = t.Edges.find(node, text[i].r)
		if node == 0 {
			break
		}
		if here >= 0 {
			value, length = here, i+1
		}
	}
	return value, length
}

// lastGap is the last place in an unfinished word that no token can lie across, or else 0.
// None comes after what is unknown, since that may fuse with more.
func (t Trie) lastGap(word []char, unknown int32) (gap int) {
	reach := 0 // of the tokens that begin earlier
	for from := range word {
		if reach == from {
			gap = from
		}
		known := false
		for node, i := int32(0), from; node != 0 || i == from; i++ {
			if i == len(word) {
				return gap
			}
			var id int32
			id, node = t.Edges.find(node, word[i].r)
			if id >= 0 {
				reach, known = max(reach, i+1), known || i == from
			}
			if id >= 0 && id == unknown {
				reach = max(reach, i+2)
			}
		}
		if !known {
			reach = max(reach, from+2)
		}
	}
	return gap
}
