package verbatim

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// An Entity is some words of a text that the network has given one label.
type Entity struct {
	Label      string  // such as "PER", without the "B-" or "I-" of its tags
	Start, End int     // bytes of the text
	Score      float32 // the mean probability of its words' tags
}

// Tag appends the entities of a text, in their order. A word has the likeliest of [Tags] for its first token.
// A text of more than [MaxTokens] is read in windows that overlap, so that each token is judged with some of the text on both sides.
func Tag(entities []Entity, text string) []Entity {
	room := nnTextRooms.get()
	defer nnTextRooms.put(room)
	joiner := nnJoiner{entities: entities, text: text}
	size := MaxTokens - nnTokenizer.Specials(false)
	margin, window, judged := size/8, slices.Grow(room.window[:0], size), 0
	room.window = window

	nnTokenizer.Scan(&room.scratch, text)
	for next, more := nnTokenizer.Next(&room.scratch); more; {
		for ; more && len(window) < size; next, more = nnTokenizer.Next(&room.scratch) {
			window = append(window, next)
		}
		ids, types, first := nnTokenizer.Frame(&room.scratch, window)
		y, end := room.predict(len(ids)*len(Tags), ids, types), len(window)
		if more {
			end -= margin
		}
		for i := judged; i < end; i++ {
			joiner.add(window[i], y[(first+i)*len(Tags):][:len(Tags)])
		}
		start := max(0, end-margin)
		for start < end && window[start].Subword { // a text never begins within a word
			start++
		}
		window, judged = slices.Delete(window, 0, start), end-start
	}
	joiner.close()
	return joiner.entities
}

// nnJoiner joins tokens to words and those to entities, as transformers' pipeline does by the strategy "first".
type nnJoiner struct {
	entities []Entity
	text     string

	open  Entity // its Score is the sum so far
	kind  string // its words' tag, without "B-" or "I-"
	words int
}

func (j *nnJoiner) add(token tokens.Token, probabilities []nnScalar) {
	if j.words == 0 || j.beginsWord(token) {
		best := nnLargest(probabilities)
		kind, begins := strings.CutPrefix(Tags[best], "B-")
		if !begins {
			kind = strings.TrimPrefix(kind, "I-")
		}
		if j.words == 0 || begins || kind != j.kind {
			j.close()
			j.open, j.kind = Entity{Label: Tags[best][strings.Index(Tags[best], "-")+1:], Start: token.Start}, kind
		}
		j.open.Score += float32(probabilities[best])
		j.words++
	}
	j.open.End = token.End
}

// beginsWord goes by white space, unless the tokenizer marks the later pieces of a word.
func (j *nnJoiner) beginsWord(token tokens.Token) bool {
	switch {
	case token.ID == nnTokenizer.Unknown:
		return true
	case nnTokenizer.MarksSubwords:
		return !token.Subword
	}
	before, _ := utf8.DecodeLastRuneInString(j.text[:token.Start])
	first, _ := utf8.DecodeRuneInString(j.text[token.Start:])
	return token.Start == 0 || unicode.IsSpace(before) || unicode.IsSpace(first)
}

func (j *nnJoiner) close() {
	if j.words > 0 && j.open.Label != "O" {
		j.open.Score /= float32(j.words)
		j.entities = append(j.entities, j.open)
	}
	j.words = 0
}
