package verbatim

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// Tokenize appends to ids those that the network is given for a text: with the special tokens, and at most [MaxTokens].
// Invalid UTF-8 reads as U+FFFD.
func Tokenize(ids []int32, text string) []int32 {
	room := nnTextRooms.get()
	defer nnTextRooms.put(room)
	own, _, _ := room.encode(nnPrompt, text)
	return append(ids, own...)
}

// nnTextRoom is what one call on a text works in.
type nnTextRoom struct {
	scratch tokens.Scratch
	window  []tokens.Token
	outputs []nnScalar
	x       Input
	y       Output
}

var nnTextRooms nnPool[nnTextRoom]

// encode gives slices that last until the room is used again.
func (r *nnTextRoom) encode(prompt, text string) (ids, types []int32, truncated bool) {
	return nnTokenizer.EncodeAfter(&r.scratch, prompt, text, MaxTokens)
}

// predict gives count outputs, which last until the room is used again. Without any token they are 0.
func (r *nnTextRoom) predict(count int, ids, types []int32) []nnScalar {
	r.outputs = slices.Grow(r.outputs[:0], count)[:count]
	if len(ids) == 0 {
		clear(r.outputs)
		return r.outputs
	}
	r.y, r.x = nnTextRow(r.outputs, ids, types)
	if err := PredictInto(&r.y, &r.x); err != nil {
		panic(err) // nngen has checked that the network can read whatever the tokenizer gives
	}
	return r.outputs
}
