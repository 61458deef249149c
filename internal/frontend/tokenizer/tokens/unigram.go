package tokens

import (
	"math"
	"slices"
)

// Unigram cuts a word into the tokens whose scores have the greatest sum.
type Unigram struct {
	Vocabulary   Trie
	Scores       Table // a float64 for each id
	Unknown      int32
	UnknownScore float64
	Bytes        Fallback
}

// bestPath is the best way to cut the characters before some place.
type bestPath struct {
	score      float64
	id, length int32 // of its last token; the length is 0 until there is a way
}

func (b *bestPath) consider(score float64, id int32, length int) {
	if b.length == 0 || score > b.score {
		*b = bestPath{score, id, int32(length)}
	}
}

func (u *Unigram) settled(word []char) int { return u.Vocabulary.lastGap(word, u.Unknown) }

func (u *Unigram) segment(parts []part, word []char, at *progress) []part {
	paths := memoryOf[[]bestPath](at)
	var start bestPath
	if at.inWord {
		start.score = (*paths)[len(*paths)-1].score // how the sums round decides between paths that tie
	}
	best := slices.Grow((*paths)[:0], len(word)+1)[:len(word)+1]
	clear(best)
	best[0], *paths = start, best
	u.search(best, word)
	first := len(parts)
	for to := len(word); to > 0; {
		id, from := best[to].id, to-int(best[to].length)
		if id != u.Unknown {
			parts, to = append(parts, part{id, from, to}), from
			continue
		}
		for from > 0 && best[from].id == u.Unknown {
			from -= int(best[from].length)
		}
		spelt := len(parts)
		parts, to = u.unknown(parts, word, from, to), from
		slices.Reverse(parts[spelt:])
	}
	slices.Reverse(parts[first:])
	return parts
}

// search is Viterbi's algorithm.
func (u *Unigram) search(best []bestPath, word []char) {
	for from := range word {
		known, sum := false, best[from].score
		for node, i := int32(0), from; i < len(word); i++ {
			var id int32
			id, node = u.Vocabulary.Edges.find(node, word[i].r)
			if node == 0 {
				break
			}
			if id >= 0 {
				best[i+1].consider(sum+math.Float64frombits(u.Scores.wideAt(int(id))), id, i+1-from)
				known = known || i == from
			}
		}
		if !known {
			best[from+1].consider(sum+u.UnknownScore, u.Unknown, 1)
		}
	}
}

// unknown appends the tokens for a run of unknown characters.
func (u *Unigram) unknown(parts []part, word []char, from, to int) []part {
	id, length := u.Vocabulary.longest(0, word[from:to])
	if length == to-from {
		return append(parts, part{id, from, to})
	}
	parts, ok := u.Bytes.spell(parts, word, from, to)
	if !ok {
		parts = append(parts, part{u.Unknown, from, to})
	}
	return parts
}
