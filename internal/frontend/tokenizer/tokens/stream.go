package tokens

import (
	"unicode"
	"unicode/utf8"
)

// char is a character on its way through the steps, with the bytes of the text that it came from.
// A negative one is a mark, which ends a piece of text: either a cut, or an added token.
type char struct {
	r     rune
	size  uint32
	start int
}

const cutMark = -1

func markOf(id int32) rune { return cutMark - 1 - id }

func (c char) end() int { return c.start + int(c.size) }

// as is another character from the same place.
func (c char) as(r rune) char { return char{r, c.size, c.start} }

// Step rewrites pieces of text, or cuts them. It never sees a mark.
type Step interface {
	// apply appends to out what becomes of in[:used]. If in is the last of its piece, it uses all.
	// Otherwise it leaves what depends on the text to come, and is offered that again.
	apply(st *stage, out, in []char, last bool) (_ []char, used int)
}

// stage is where a step has got to.
type stage struct {
	waiting  []char
	previous rune     // the last character that was used of this piece, or cutMark
	matched  uint8    // 1 if that was part of a match
	numbers  []uint64 // empty at each call
}

// Model cuts a word into tokens.
type Model interface {
	// segment appends the parts of a word, or of a stretch of one that settled allows.
	segment(parts []part, word []char, at *progress) []part
	// settled is the length of a stretch that begins an unfinished word, and whose tokens the rest cannot change.
	settled(word []char) int
}

// progress is where a model has got to.
type progress struct {
	inWord bool // an earlier stretch of this word has been segmented
	memory any  // the model's own
}

// part is a token that stands for word[from:to].
type part struct {
	id       int32
	from, to int
}

func memoryOf[T any](at *progress) *T {
	kept, ok := at.memory.(*T)
	if !ok {
		kept = new(T)
		at.memory = kept
	}
	return kept
}

// stream takes a text through the steps a little at a time, so that it can stop early.
type stream struct {
	text   joined
	read   int
	stages []stage // one for each step, and one for the model
	ready  []Token
	taken  int // of ready

	begun    bool // a token has been made
	spelling []char
	parts    []part
	at       progress
}

const (
	readBytes    = 512
	maxKeptChars = 1 << 17
)

func (s *stream) open(t *Tokenizer, text joined) {
	s.text, s.read, s.ready, s.taken = text, 0, s.ready[:0], 0
	s.begun, s.at.inWord = false, false
	if len(s.stages) != len(t.Steps)+1 {
		s.stages = make([]stage, len(t.Steps)+1)
	}
	for i := range s.stages {
		s.stages[i].waiting, s.stages[i].previous = s.stages[i].waiting[:0], cutMark
	}
}

// close lets go of the text, and of the memory that a monstrous word took.
func (s *stream) close() {
	s.text = joined{}
	for i := range s.stages {
		if cap(s.stages[i].waiting) > maxKeptChars {
			*s = stream{}
			return
		}
	}
}

// advance reads at least so many bytes, and replaces the ready tokens by those that it finishes.
// It is false after the text's end.
func (s *stream) advance(t *Tokenizer, bytes int) bool {
	s.ready, s.taken = s.ready[:0], 0
	if s.read >= s.text.len() {
		return false
	}
	// What waits is looked at again, so as much must be new for the time to stay linear.
	until := s.read + bytes
	for i := range s.stages {
		until += len(s.stages[i].waiting)
	}
	first := &s.stages[0]
	first.waiting, s.read = s.text.decode(first.waiting, s.read, min(until, s.text.len()))
	if s.read == s.text.len() {
		first.waiting = append(first.waiting, char{r: cutMark})
	}
	for i, next := range t.Steps {
		s.stages[i+1].waiting = s.stages[i].run(next, s.stages[i+1].waiting)
	}
	s.finish(t, &s.stages[len(t.Steps)], bytes/4)
	return true
}

// joined reads as prefix + rest, without a copy of either.
type joined struct{ prefix, rest string }

func (j joined) len() int { return len(j.prefix) + len(j.rest) }

// decode appends the characters that begin in j[from:until], and says where they end.
func (j joined) decode(out []char, from, until int) (_ []char, end int) {
	for from < until {
		text, at := j.rest, from-len(j.prefix)
		if at < 0 {
			text, at = j.prefix, from
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		out = append(out, char{r, uint32(size), from})
		from += size
	}
	return out, from
}

// pieceLength is the number of characters before the first mark.
func pieceLength(in []char) int {
	for i := range in {
		if in[i].r < 0 {
			return i
		}
	}
	return len(in)
}

// run applies a step to each waiting piece, and passes on the marks between them.
func (st *stage) run(next Step, out []char) []char {
	in := st.waiting
	for len(in) > 0 {
		length, used := pieceLength(in), 0
		if length > 0 {
			st.numbers = st.numbers[:0]
			out, used = next.apply(st, out, in[:length], length < len(in))
		}
		if length == len(in) {
			if used > 0 {
				st.previous = in[used-1].r
			}
			in = in[used:]
			break
		}
		out, in, st.previous = append(out, in[length]), in[length+1:], cutMark
	}
	st.waiting = append(st.waiting[:0], in...)
	return out
}

// finish makes tokens of the words that have ended, and of the beginning of a long one that has not.
func (s *stream) finish(t *Tokenizer, st *stage, long int) {
	in := st.waiting
	for length := pieceLength(in); length < len(in); length = pieceLength(in) {
		s.segment(t, in[:length])
		s.at.inWord = false
		mark := in[length]
		if mark.r != cutMark {
			s.spelling, _ = s.text.decode(s.spelling[:0], mark.start, mark.end())
			s.add(t, markOf(mark.r), false, s.spelling) // markOf is its own inverse
		}
		in = in[length+1:]
	}
	if len(in) > long {
		length := t.Words.settled(in)
		s.segment(t, in[:length])
		in = in[length:]
	}
	st.waiting = append(st.waiting[:0], in...)
}

func (s *stream) segment(t *Tokenizer, word []char) {
	if len(word) == 0 {
		return
	}
	s.parts = t.Words.segment(s.parts[:0], word, &s.at)
	for i, p := range s.parts {
		s.add(t, p.id, i > 0 || s.at.inWord, word[p.from:p.to])
	}
	s.at.inWord = true
}

func (s *stream) add(t *Tokenizer, id int32, subword bool, chars []char) {
	start, end := chars[0].start, chars[len(chars)-1].end()
	if t.TrimsOffsets {
		start, end = trimmed(chars, t.KeepsFirstSpace && (!s.begun || start == 0))
	}
	s.ready, s.begun = append(s.ready, Token{id, subword, start, end}), true
}

// trimmed gives the offsets of a token without the spaces around it.
func trimmed(chars []char, keepsOne bool) (start, end int) {
	const byteLevelSpace = 'Ġ'
	isSpace := func(c char) bool { return c.r == byteLevelSpace || unicode.IsSpace(c.r) }
	from, to := 0, len(chars)
	for from < to && isSpace(chars[from]) {
		from++
	}
	for to > from && isSpace(chars[to-1]) {
		to--
	}
	start, end = chars[to-1].end(), chars[to-1].end()
	if from < to {
		start = chars[from].start
	}
	if keepsOne && from == 1 {
		start = chars[0].start
		if from == to {
			end = start
		}
	}
	return start, end
}

// beforeSpaces is where the white space begins that ends in[from:to].
func beforeSpaces(in []char, from, to int) int {
	for to > from && unicode.IsSpace(in[to-1].r) {
		to--
	}
	return to
}
