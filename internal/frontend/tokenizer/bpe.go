package tokenizer

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

func (c *compiler) bpe(m *model) error {
	prefix := valueOr(m.Prefix, "")
	switch {
	case m.Dropout != 0:
		return unsupported("a BPE model with dropout, whose ids are random,")
	case m.ByteFallback && prefix+m.Suffix != "":
		return unsupported("byte_fallback beside a continuing_subword_prefix or an end_of_word_suffix")
	case len(m.Merges) > tokens.MaxPairs:
		return unsupported("a BPE model with more than %d merges", tokens.MaxPairs)
	}
	entries, err := c.numberedTokens(m)
	if err != nil {
		return err
	}
	if m.ByteFallback {
		if err := c.checkBytes(); err != nil {
			return err
		}
	}
	c.Unknown, c.MarksSubwords = -1, prefix != ""
	if m.UnknownToken != nil {
		if err := c.setUnknown(*m.UnknownToken); err != nil {
			return err
		}
	}
	b := &tokens.BPE{Letters: letters(entries, prefix, m.Suffix), Unknown: c.Unknown, FusesUnknown: m.FuseUnknown, Bytes: c.fallback(m)}
	merges, err := c.merges(m.Merges, len(prefix))
	if err != nil {
		return err
	}
	ranks, merged := tokens.NewPairs(len(merges)), make([]int32, len(merges))
	for rank, merge := range merges {
		ranks.Set(merge[0], merge[1], int32(rank))
		merged[rank] = merge[2]
	}
	b.Ranks, b.Merged = ranks.Pairs(), tokens.NewTable(merged)
	b.Divisible = prefix+m.Suffix == "" && !m.IgnoreMerges && (c.Unknown >= 0 || m.ByteFallback) && c.mergesOnlySpellings(entries, merges)
	// Most words of a text are in the vocabulary, so their merges are done here.
	if !m.IgnoreMerges {
		for i := range entries {
			entries[i].Text = strings.TrimSuffix(entries[i].Text, m.Suffix)
		}
		b.Whole, _ = tokens.NewTrie(nil)
		entries = tokens.Wholes(b, entries)
	}
	b.Whole, err = newTrie(entries)
	c.Words = b
	return err
}

// checkBytes refuses a fallback that could fail, since the tokenizers library then gives tokens out of order.
func (c *compiler) checkBytes() error {
	for b := range 0xf5 { // UTF-8 has no higher byte, nor C0 or C1
		_, hasByte := c.vocabulary[byteToken(b)]
		_, hasCharacter := c.vocabulary[string([]byte{byte(b)})]
		if !hasByte && !hasCharacter && b != 0xc0 && b != 0xc1 {
			return unsupported("a BPE model with byte_fallback but no %s", byteToken(b))
		}
	}
	return nil
}

// letters finds the tokens that are one character, with the prefix and the suffix that its place in a word gives it.
func letters(entries []tokens.Entry, prefix, suffix string) tokens.Pairs {
	affixes := [][2]string{0: {}, tokens.NotFirst: {prefix, ""}, tokens.AtEnd: {"", suffix}, tokens.NotFirst | tokens.AtEnd: {prefix, suffix}}
	var found [][3]int32
	for where, affix := range affixes {
		for _, e := range entries {
			text, hasPrefix := strings.CutPrefix(e.Text, affix[0])
			text, hasSuffix := strings.CutSuffix(text, affix[1])
			r, size := utf8.DecodeRuneInString(text)
			if hasPrefix && hasSuffix && size > 0 && size == len(text) {
				found = append(found, [3]int32{int32(where), r, e.Value})
			}
		}
	}
	table := tokens.NewPairs(len(found))
	for _, letter := range found {
		table.Set(letter[0], letter[1], letter[2])
	}
	return table.Pairs()
}

// merges gives the ids of each merge's two tokens, and of their join.
func (c *compiler) merges(list []any, prefixBytes int) (merges [][3]int32, err error) {
	for i, merge := range list {
		var pair []string
		switch merge := merge.(type) {
		case string:
			if strings.HasPrefix(merge, "#version") {
				continue
			}
			pair = strings.Split(merge, " ")
		case []any:
			for _, token := range merge {
				text, _ := token.(string)
				pair = append(pair, text)
			}
		}
		if len(pair) != 2 || len(pair[1]) < prefixBytes {
			return nil, damaged("merge %d of the model is not a pair of tokens", i+1)
		}
		var ids [3]int32
		for j, token := range append(pair, pair[0]+pair[1][prefixBytes:]) {
			id, ok := c.vocabulary[token]
			if !ok {
				return nil, damaged("merge %d of the model needs %q, which the vocab lacks", i+1, token)
			}
			ids[j] = id
		}
		merges = append(merges, ids)
	}
	return merges, nil
}

// mergesOnlySpellings reports whether no merge takes an id that can stand for other text than its token.
func (c *compiler) mergesOnlySpellings(entries []tokens.Entry, merges [][3]int32) bool {
	standsIn := map[int32]bool{c.Unknown: true}
	for i, e := range entries {
		if strings.HasPrefix(e.Text, "<0x") || i > 0 && entries[i-1].Value == e.Value {
			standsIn[e.Value] = true
		}
	}
	return !slices.ContainsFunc(merges, func(ids [3]int32) bool { return standsIn[ids[0]] || standsIn[ids[1]] })
}
