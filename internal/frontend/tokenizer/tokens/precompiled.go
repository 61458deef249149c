package tokens

import (
	"unicode/utf8"
)

// Precompiled is SentencePiece's normaliser, as Hugging Face's tokenizers applies it. A short grapheme
// cluster is replaced whole if it begins with a key. Other text is replaced a character at a time.
type Precompiled struct {
	Singles  Mapping
	Clusters Trie  // the keys of several characters, to places in Singles.Lists
	Breaks   Runes // grapheme classes
}

// MaxClusterBytes is the length of the longest cluster that is replaced whole.
const MaxClusterBytes = 5

// The grapheme classes of Unicode's annex 29, as bits.
const (
	Control = 1 << iota
	Extend
	Joiner
	SpacingMark
	Prepended
	Regional
	Pictograph
	HangulL
	HangulV
	HangulT
	HangulLV
	HangulLVT
	Consonant
	Linker
	ConjunctExtend
)

func (p *Precompiled) apply(st *stage, out, in []char, last bool) ([]char, int) {
	used, first := 0, len(out)
	for used < len(in) {
		length := p.clusterLength(in[used:])
		if !last && used+length == len(in) {
			break
		}
		out = p.replace(out, in[used:used+length])
		used += length
	}
	if st.previous != cutMark {
		return out, used
	}
	// A piece begins where it did though its first characters are removed, and Prepend may ask where.
	if len(out) == first {
		return out, 0
	}
	out[first].start, out[first].size = in[0].start, uint32(out[first].end()-in[0].start)
	return out, used
}

func (p *Precompiled) replace(out, cluster []char) []char {
	if len(cluster) > 1 && isShort(cluster) {
		place := p.Singles.Places.of(cluster[0].r)
		if place == 0 {
			value, _ := p.Clusters.longest(0, cluster)
			place = int(value)
		}
		if place != 0 {
			return p.Singles.replace(out, cluster, place)
		}
	}
	out, _ = p.Singles.apply(nil, out, cluster, true)
	return out
}

func isShort(cluster []char) bool {
	bytes := 0
	for _, c := range cluster {
		bytes += utf8.RuneLen(c.r)
	}
	return bytes <= MaxClusterBytes
}

// clusterLength is the number of characters in the first grapheme cluster.
func (p *Precompiled) clusterLength(in []char) int {
	if len(in) > 1 && in[0].r|in[1].r < utf8.RuneSelf {
		if in[0].r == '\r' && in[1].r == '\n' {
			return 2
		}
		return 1
	}
	// What the cluster ends in so far, but for marks: a picture, a consonant, or one and its linker.
	var picture, consonant, linked bool
	left := p.Breaks.of(in[0].r)
	flagIsOpen := false
	for i := 1; i < len(in); i++ {
		right := p.Breaks.of(in[i].r)
		joinedPicture := picture && left&Joiner != 0
		picture = left&Pictograph != 0 || picture && left&Extend != 0
		consonant = left&Consonant != 0 || consonant && left&(Linker|ConjunctExtend) != 0
		linked = consonant && (left&Linker != 0 || linked && left&ConjunctExtend != 0)
		flagIsOpen = left&Regional != 0 && !flagIsOpen
		switch {
		case (left|right)&Control != 0:
			return i
		case right&(Extend|Joiner|SpacingMark) != 0, left&Prepended != 0,
			left&HangulL != 0 && right&(HangulL|HangulV|HangulLV|HangulLVT) != 0,
			left&(HangulLV|HangulV) != 0 && right&(HangulV|HangulT) != 0,
			left&(HangulLVT|HangulT) != 0 && right&HangulT != 0,
			linked && right&Consonant != 0,
			joinedPicture && right&Pictograph != 0,
			flagIsOpen && right&Regional != 0:
			left = right
		default:
			return i
		}
	}
	return len(in)
}
