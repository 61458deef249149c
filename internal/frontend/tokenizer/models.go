package tokenizer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// model has the keys of every type of model.
type model struct {
	Type   string
	Vocab  json.RawMessage
	Merges []any // each is "a b", or ["a", "b"]

	UnknownToken *string `json:"unk_token"`
	UnknownID    *int32  `json:"unk_id"`
	Prefix       *string `json:"continuing_subword_prefix"`
	Suffix       string  `json:"end_of_word_suffix"`
	MaxLength    *int32  `json:"max_input_chars_per_word"`

	Dropout      float64
	FuseUnknown  bool `json:"fuse_unk"`
	ByteFallback bool `json:"byte_fallback"`
	IgnoreMerges bool `json:"ignore_merges"`
}

// kind is the model's type, which old files leave out.
func (m *model) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.Merges != nil:
		return "BPE"
	case bytes.HasPrefix(m.Vocab, []byte("[")):
		return "Unigram"
	case m.MaxLength != nil:
		return "WordPiece"
	}
	return "WordLevel"
}

func (c *compiler) model(m *model) error {
	c.Kind = m.kind()
	switch c.Kind {
	case "WordPiece":
		return c.wordPiece(m)
	case "BPE":
		return c.bpe(m)
	case "Unigram":
		return c.unigram(m)
	}
	return unsupported("the model %q", c.Kind)
}

// numberedTokens reads a vocabulary that gives each token its id, and lists it by id.
func (c *compiler) numberedTokens(m *model) (entries []tokens.Entry, err error) {
	if json.Unmarshal(m.Vocab, &c.vocabulary) != nil || len(c.vocabulary) == 0 {
		return nil, damaged("the vocab of a %s model must give each token an id", c.Kind)
	}
	for token, id := range c.vocabulary {
		entries = append(entries, tokens.Entry{Text: token, Value: id})
	}
	slices.SortFunc(entries, func(a, b tokens.Entry) int {
		if a.Value == b.Value {
			return strings.Compare(a.Text, b.Text)
		}
		return cmp.Compare(a.Value, b.Value)
	})
	c.modelSize = len(entries)
	first, last := entries[0], entries[len(entries)-1]
	return entries, cmp.Or(c.noteID(first.Value, first.Text), c.noteID(last.Value, last.Text))
}

func (c *compiler) setUnknown(token string) error {
	id, ok := c.vocabulary[token]
	if !ok {
		return damaged("the vocab lacks the unk_token %q", token)
	}
	c.Unknown = id
	return nil
}

func newTrie(entries []tokens.Entry) (tokens.Trie, error) {
	trie, ok := tokens.NewTrie(entries)
	if !ok {
		return trie, unsupported("a vocabulary whose tokens begin in more than %d ways", tokens.MaxPairs)
	}
	return trie, nil
}

func byteToken(b int) string { return fmt.Sprintf("<0x%02X>", b) }

func (c *compiler) fallback(m *model) tokens.Fallback {
	if !m.ByteFallback {
		return tokens.Fallback{}
	}
	ids := make([]int32, 256)
	for b := range ids {
		id, ok := c.vocabulary[byteToken(b)]
		if ok {
			ids[b] = id + 1
		}
	}
	return tokens.Fallback{IDs: tokens.NewTable(ids)}
}

func (c *compiler) wordPiece(m *model) error {
	entries, err := c.numberedTokens(m)
	if err != nil {
		return err
	}
	if err := c.setUnknown(valueOr(m.UnknownToken, "[UNK]")); err != nil {
		return err
	}
	prefix := valueOr(m.Prefix, "##")
	trie, err := newTrie(append(entries, tokens.Entry{Text: prefix, Value: -1}))
	if err != nil {
		return err
	}
	c.Words = &tokens.WordPiece{Vocabulary: trie, Later: trie.Node(prefix), Unknown: c.Unknown, MaxLength: int(valueOr(m.MaxLength, 100))}
	c.MarksSubwords = prefix != ""
	return nil
}
