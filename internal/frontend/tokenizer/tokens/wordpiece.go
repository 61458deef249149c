package tokens

// WordPiece takes the longest token that begins a word, and so on. A word that it cannot finish is unknown.
type WordPiece struct {
	Vocabulary Trie
	Later      int32 // the node of the prefix that a word's later tokens have
	Unknown    int32
	MaxLength  int // of a word
}

func (w *WordPiece) segment(parts []part, word []char, _ *progress) []part {
	first := len(parts)
	for node, from := int32(0), 0; len(word) <= w.MaxLength; node = w.Later {
		id, length := w.Vocabulary.longest(node, word[from:])
		if length == 0 {
			break
		}
		parts = append(parts, part{id, from, from + length})
		from += length
		if from == len(word) {
			return parts
		}
	}
	return append(parts[:first], part{w.Unknown, 0, len(word)})
}

// settled is 0, since a word's last character may make all of it unknown.
func (*WordPiece) settled([]char) int { return 0 }
