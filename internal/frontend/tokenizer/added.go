package tokenizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// addedToken leaves out the file's id. The tokenizers library does not read it, but counts.
type addedToken struct {
	Content             string
	SingleWord          bool `json:"single_word"`
	LStrip, RStrip      bool
	Normalized, Special bool

	id       int32
	spelling string // as it is looked for
}

const maxAddedBytes = 1 << 10

// addedTokens puts a step on each side of the normalizers, for the tokens that are found there.
func (c *compiler) addedTokens(list []addedToken) error {
	var raw, normalized []addedToken
	seen, nextID := map[string]addedToken{}, int32(c.modelSize)
	for _, token := range list {
		earlier, isRepeated := seen[token.Content]
		switch {
		case token.Content == "" || earlier == token:
			continue
		case isRepeated:
			return damaged("the added token %q is listed twice, with different flags", token.Content)
		}
		seen[token.Content] = token
		id, inModel := c.vocabulary[token.Content]
		if !inModel {
			id, nextID = nextID, nextID+1
		}
		if err := c.noteID(id, token.Content); err != nil {
			return err
		}
		token.id, token.spelling = id, token.Content
		if token.Normalized && len(token.Content) <= maxAddedBytes {
			token.spelling = tokens.Normalize(c.Steps, token.Content)
		}
		switch {
		case len(token.spelling) > maxAddedBytes:
			return unsupported("the added token %.20q, which is longer than %d bytes,", token.Content, maxAddedBytes)
		case token.Normalized:
			normalized = append(normalized, token)
		default:
			raw = append(raw, token)
		}
	}
	before, err := addedStep(raw)
	if err != nil {
		return err
	}
	after, err := addedStep(normalized)
	c.Steps = slices.Concat(before, c.Steps, after)
	return err
}

// addedStep is the step that finds some tokens, or none if there are none.
func addedStep(list []addedToken) ([]tokens.Step, error) {
	if len(list) == 0 {
		return nil, nil
	}
	var (
		step      tokens.Added
		spellings []tokens.Entry
		entries   []int32
		firsts    []runeRange
		all       int32 // the flags that any token has
	)
	for _, token := range list {
		all |= token.flags()
	}
	// Of those that are spelt alike the first special one counts, and the trie keeps the last.
	for _, special := range []bool{false, true} {
		for _, token := range slices.Backward(list) {
			if token.Special != special {
				continue
			}
			if err := token.check(all); err != nil {
				return nil, err
			}
			first, _ := utf8.DecodeRuneInString(token.spelling)
			spellings = append(spellings, tokens.Entry{Text: token.spelling, Value: int32(len(entries))})
			entries, firsts = append(entries, token.id*tokens.FlagValues|token.flags()), append(firsts, runeRange{first, first})
			step.Longest = max(step.Longest, utf8.RuneCountInString(token.spelling))
		}
	}
	var kinds tokens.RunesBuilder
	setOf(firsts).addTo(&kinds, tokens.BeginsToken)
	if all&tokens.SingleWord != 0 {
		class("word").addTo(&kinds, tokens.InWord)
	}
	trie, err := newTrie(spellings)
	step.Spellings, step.Entries, step.Kinds = trie, tokens.NewTable(entries), kinds.Runes()
	return []tokens.Step{&step}, err
}

func (t addedToken) flags() (flags int32) {
	if t.SingleWord {
		flags |= tokens.SingleWord
	}
	if t.LStrip {
		flags |= tokens.TakesLeft
	}
	if t.RStrip {
		flags |= tokens.TakesRight
	}
	return flags
}

// check refuses a token whose white space another could take. The tokenizers library would give that to both.
func (t addedToken) check(all int32) error {
	switch {
	case t.spelling == "":
		return unsupported("the added token %q, which is nothing once normalised,", t.Content)
	case all&tokens.TakesRight != 0 && strings.TrimLeftFunc(t.spelling, unicode.IsSpace) != t.spelling:
		return unsupported("the added token %q, which begins with white space, beside one with rstrip", t.Content)
	case all&tokens.TakesLeft != 0 && t.SingleWord && strings.TrimRightFunc(t.spelling, unicode.IsSpace) != t.spelling:
		return unsupported("the single_word token %q, which ends in white space, beside one with lstrip", t.Content)
	}
	return nil
}
