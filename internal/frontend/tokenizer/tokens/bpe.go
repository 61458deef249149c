package tokens

// BPE begins with a token for each character of a word, and merges neighbours in the order that it learnt.
type BPE struct {
	Whole   Trie  // words that are known to end as one token
	Letters Pairs // from where a character stands, and the character, to its id
	Ranks   Pairs // from two ids to the rank of their merge
	Merged  Table // the id that each rank gives

	Divisible bool // a token is made only of the characters that spell it in Whole, wherever they stand

	Unknown      int32 // or -1 to leave out what is unknown
	FusesUnknown bool
	Bytes        Fallback // if there is one, it spells every character that Letters lacks
}

// Where a character stands in its word, as bits.
const (
	NotFirst = 1 << iota
	AtEnd
)

// merger is the memory of a BPE. A part that has been merged into the one before it has the id -1.
type merger struct {
	links []link
	queue []uint64 // a heap of merges: a rank, and then the index of the left part
}

type link struct{ before, after int }

const indexBits = 40

func (b *BPE) settled(word []char) int {
	if !b.Divisible {
		return 0
	}
	return b.Whole.lastGap(word, b.Unknown)
}

func (b *BPE) segment(parts []part, word []char, at *progress) []part {
	id, length := b.Whole.longest(0, word)
	if length == len(word) {
		return append(parts, part{id, 0, length})
	}
	first := len(parts)
	parts = b.spell(parts, word)
	b.merge(memoryOf[merger](at), parts[first:])
	kept := parts[:first]
	for _, p := range parts[first:] {
		if p.id >= 0 {
			kept = append(kept, p)
		}
	}
	return kept
}

// spell appends a part for each character.
func (b *BPE) spell(parts []part, word []char) []part {
	unknownUntil := -1
	for i, c := range word {
		where := int32(min(i, 1) * NotFirst)
		if i == len(word)-1 {
			where |= AtEnd
		}
		id, _ := b.Letters.find(where, c.r)
		switch {
		case id >= 0:
			parts = append(parts, part{id, i, i + 1})
		case b.Bytes.IDs != "":
			parts, _ = b.Bytes.spell(parts, word, i, i+1)
		case b.FusesUnknown && unknownUntil == i:
			parts[len(parts)-1].to, unknownUntil = i+1, i+1
		case b.Unknown >= 0:
			parts, unknownUntil = append(parts, part{b.Unknown, i, i + 1}), i+1
		}
	}
	return parts
}

func (b *BPE) merge(m *merger, parts []part) {
	rankAt := func(left int) int32 {
		if left < 0 || parts[left].id < 0 || m.links[left].after == len(parts) {
			return -1
		}
		rank, _ := b.Ranks.find(parts[left].id, parts[m.links[left].after].id)
		return rank
	}
	m.links = m.links[:0]
	for i := range parts {
		m.links = append(m.links, link{i - 1, i + 1})
		m.push(rankAt(i), i)
	}
	for len(m.queue) > 0 {
		rank, left := m.pop()
		id, current := b.Merged.at(rank), rankAt(left)
		if current < 0 || b.Merged.at(int(current)) != id {
			continue // one of the two has been merged since
		}
		right := m.links[left].after
		parts[left] = part{int32(id), parts[left].from, parts[right].to}
		parts[right].id = -1
		before, after := m.links[left].before, m.links[right].after
		m.links[left].after = after
		if after < len(parts) {
			m.links[after].before = left
		}
		m.push(rankAt(before), before)
		m.push(rankAt(left), left)
	}
}

// push queues a merge, unless its rank is -1. Package heap would allocate.
func (m *merger) push(rank int32, left int) {
	if rank < 0 {
		return
	}
	i, entry := len(m.queue), uint64(rank)<<indexBits|uint64(left)
	m.queue = append(m.queue, entry)
	for ; i > 0 && m.queue[(i-1)/2] > entry; i = (i - 1) / 2 {
		m.queue[i] = m.queue[(i-1)/2]
	}
	m.queue[i] = entry
}

func (m *merger) pop() (rank, left int) {
	q, size := m.queue, len(m.queue)-1
	top, entry, i := q[0], q[size], 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && q[child+1] < q[child] {
			child++
		}
		if entry <= q[child] {
			break
		}
		q[i], i = q[child], child
	}
	q[i], m.queue = entry, q[:size]
	return int(top >> indexBits), int(top & (1<<indexBits - 1))
}
