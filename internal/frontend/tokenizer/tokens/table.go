package tokens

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

func (t Table) at(i int) int {
	b := t[4*i : 4*i+4]
	return int(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
}

func (t Table) wideAt(i int) uint64 {
	b := t[8*i : 8*i+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// Runes holds a number for each character. Equal blocks of characters share their values.
type Runes struct {
	Blocks Table // where each block begins in Values; the first does at 0, and those left out hold zeros
	Values Table
}

const blockLength = 128

func (t *Runes) of(r rune) int {
	if r < blockLength {
		return t.Values.at(int(r))
	}
	return t.beyondASCII(uint(r))
}

func (t *Runes) beyondASCII(r uint) int {
	block := int(r / blockLength)
	if 4*block >= len(t.Blocks) {
		return 0
	}
	return t.Values.at(t.Blocks.at(block) + int(r%blockLength))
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
