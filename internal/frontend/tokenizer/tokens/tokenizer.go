package tokens

// Tokenizer turns text into ids. It is only read, so goroutines may share it.
type Tokenizer struct {
	Steps        []Step // find added tokens, normalise, and split into words
	Words        Model
	Single, Pair []Slot // the templates

	Unknown       int32 // the id of the unknown token, or -1
	MarksSubwords bool  // the vocabulary spells a word's later tokens with a prefix

	TrimsOffsets    bool // a token's offsets leave out the spaces around it
	KeepsFirstSpace bool // but for one that begins the text
}

// Slot is a place in a template, for a special token or for one of the texts.
type Slot struct{ ID, Type int32 }

// The ids of the slots that stand for texts.
const (
	FirstText  = -1
	SecondText = -2
)

// Token is a token of a text.
type Token struct {
	ID         int32
	Subword    bool // it continues the word of the token before it
	Start, End int  // in bytes of the text as it was given
}

// Scratch is the memory of one call at a time. Its zero value is ready to use,
// and the slices that a call returns are its own.
type Scratch struct {
	scan          stream
	first, second []int32
	ids, types    []int32
}

// Specials is the number of tokens that go around a text, or around a pair.
func (t *Tokenizer) Specials(pair bool) int {
	if pair {
		return len(t.Pair) - 2
	}
	return len(t.Single) - 1
}

// Encode gives the ids of a text with its special tokens, at most limit of them, and their type ids.
func (t *Tokenizer) Encode(s *Scratch, text string, limit int) (ids, types []int32, truncated bool) {
	return t.EncodeAfter(s, "", text, limit)
}

// EncodeAfter is Encode for prompt + text. A token may span both.
func (t *Tokenizer) EncodeAfter(s *Scratch, prompt, text string, limit int) (ids, types []int32, truncated bool) {
	room := limit - t.Specials(false)
	s.first = t.collect(s, s.first[:0], joined{prompt, text}, room)
	s.fill(t.Single, s.first[:min(len(s.first), room)], nil)
	return s.ids, s.types, len(s.first) > room
}

// EncodePair is Encode for two texts. The longer is cut first.
func (t *Tokenizer) EncodePair(s *Scratch, first, second string, limit int) (ids, types []int32, truncated bool) {
	room := limit - t.Specials(true)
	// An odd place goes to the longer text, and only the end of one shows which that is.
	for enough := room; ; enough *= 2 {
		s.first = t.collect(s, s.first[:0], joined{rest: first}, enough)
		s.second = t.collect(s, s.second[:0], joined{rest: second}, enough)
		if room%2 == 0 || min(len(s.first), len(s.second)) <= enough {
			break
		}
	}
	a, b := len(s.first), len(s.second)
	if a > b {
		b = min(b, room/2)
		a = min(a, room-b)
	} else {
		a = min(a, room/2)
		b = min(b, room-a)
	}
	s.fill(t.Pair, s.first[:a], s.second[:b])
	return s.ids, s.types, a+b < len(s.first)+len(s.second)
}

// collect appends the ids of a text, and stops once there are more than enough.
func (t *Tokenizer) collect(s *Scratch, ids []int32, text joined, enough int) []int32 {
	s.scan.open(t, text)
	for len(ids) <= enough && s.scan.advance(t, readBytes) {
		for _, token := range s.scan.ready {
			ids = append(ids, token.ID)
		}
	}
	s.scan.close()
	return ids
}

// Scan begins a text of any length, whose tokens Next gives.
func (t *Tokenizer) Scan(s *Scratch, text string) { s.scan.open(t, joined{rest: text}) }

// Next gives the next token of the text, or false at its end. It adds no special tokens.
func (t *Tokenizer) Next(s *Scratch) (Token, bool) {
	for s.scan.taken == len(s.scan.ready) {
		if !s.scan.advance(t, readBytes) {
			s.scan.close()
			return Token{}, false
		}
	}
	s.scan.taken++
	return s.scan.ready[s.scan.taken-1], true
}

// Frame puts the special tokens around some tokens of a scan, which then begin at ids[first].
func (t *Tokenizer) Frame(s *Scratch, window []Token) (ids, types []int32, first int) {
	s.first = s.first[:0]
	for _, token := range window {
		s.first = append(s.first, token.ID)
	}
	s.fill(t.Single, s.first, nil)
	for t.Single[first].ID != FirstText {
		first++
	}
	return s.ids, s.types, first
}

func (s *Scratch) fill(template []Slot, first, second []int32) {
	s.ids, s.types = s.ids[:0], s.types[:0]
	for _, place := range template {
		switch place.ID {
		case FirstText:
			s.ids = append(s.ids, first...)
		case SecondText:
			s.ids = append(s.ids, second...)
		default:
			s.ids = append(s.ids, place.ID)
		}
		for len(s.types) < len(s.ids) {
			s.types = append(s.types, place.Type)
		}
	}
}
