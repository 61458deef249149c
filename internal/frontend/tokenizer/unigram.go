package tokenizer

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// unknownPenalty is how far an unknown character's score is below the lowest.
const unknownPenalty = 10

func (c *compiler) unigram(m *model) error {
	var list [][2]any
	decoder := json.NewDecoder(bytes.NewReader(m.Vocab))
	decoder.UseNumber()
	if decoder.Decode(&list) != nil {
		return damaged("the vocab of a Unigram model must list tokens with their scores")
	}
	entries, scores := make([]tokens.Entry, len(list)), make([]float64, len(list))
	c.vocabulary, c.modelSize = make(map[string]int32, len(list)), len(list)
	for i, entry := range list {
		token, isText := entry[0].(string)
		number, isNumber := entry[1].(json.Number)
		entries[i], scores[i], c.vocabulary[token] = tokens.Entry{Text: token, Value: int32(i)}, scoreOf(string(number)), int32(i)
		if !isText || !isNumber || math.IsInf(scores[i], 0) || math.IsNaN(scores[i]) {
			return damaged("entry %d of the vocab is not a token and its score", i+1)
		}
		if err := c.noteID(int32(i), token); err != nil {
			return err
		}
	}
	if m.UnknownID == nil {
		return unsupported("a Unigram model without an unk_id, which fails on some texts,")
	}
	c.Unknown = *m.UnknownID
	if c.Unknown < 0 || int(c.Unknown) >= len(list) {
		return damaged("the unk_id is %d, and the vocab has %d tokens", c.Unknown, len(list))
	}
	trie, err := newTrie(entries)
	c.Words = &tokens.Unigram{
		Vocabulary:   trie,
		Scores:       tokens.NewScores(scores),
		Unknown:      c.Unknown,
		UnknownScore: slices.Min(scores) - unknownPenalty,
		Bytes:        c.fallback(m),
	}
	return err
}

// scoreOf reads a JSON number as the tokenizers library does: its digits as a whole number, scaled by a power of ten.
// That rounds twice, and so misses the last bit of a quarter of T5's scores. The bit decides between paths that would tie.
func scoreOf(number string) float64 {
	digits, power, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(number, "-")), "e")
	whole, fraction, _ := strings.Cut(digits, ".")
	exponent, _ := strconv.ParseInt(power, 10, 16)
	scale, significand := int(exponent)+len(whole), uint64(0)
	for _, digit := range whole + fraction {
		if significand > (math.MaxUint64-uint64(digit-'0'))/10 {
			break
		}
		significand, scale = 10*significand+uint64(digit-'0'), scale-1
	}
	value := float64(significand)
	factor, _ := strconv.ParseFloat("1e"+strconv.Itoa(max(scale, -scale)), 64) // math.Pow10 rounds twice too
	if scale < 0 {
		value /= factor
	} else {
		value *= factor
	}
	if strings.HasPrefix(number, "-") {
		return -value
	}
	return value
}
