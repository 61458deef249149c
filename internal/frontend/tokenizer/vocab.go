package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// BertOptions are the settings of tokenizer_config.json that BERT's tokenizer has.
type BertOptions struct {
	Lowercase    bool
	StripAccents *bool // nil follows Lowercase
	Chinese      bool  // each Chinese character is a word
}

// FromVocab gives the tokenizer.json that transformers makes of BERT's vocab.txt, which has a token on each line.
func FromVocab(text []byte, options BertOptions) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("is not in UTF-8; save it so")
	}
	type object = map[string]any
	vocabulary, id := map[string]int{}, 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		vocabulary[strings.TrimRight(line, "\r\n")] = id
		id++
	}
	var added []object
	for _, token := range []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"} {
		id, ok := vocabulary[token]
		if ok {
			added = append(added, object{"id": id, "content": token, "special": true, "normalized": false, "single_word": false, "lstrip": false, "rstrip": false})
		} else if token != "[PAD]" && token != "[MASK]" {
			return nil, fmt.Errorf("has no line %s, so it is not BERT's; save a tokenizer.json with transformers", token)
		}
	}
	return json.MarshalIndent(object{
		"version":      "1.0",
		"added_tokens": added,
		"normalizer": object{"type": "BertNormalizer", "clean_text": true,
			"handle_chinese_chars": options.Chinese, "strip_accents": options.StripAccents, "lowercase": options.Lowercase},
		"pre_tokenizer":  object{"type": "BertPreTokenizer"},
		"post_processor": object{"type": "BertProcessing", "cls": []any{"[CLS]", vocabulary["[CLS]"]}, "sep": []any{"[SEP]", vocabulary["[SEP]"]}},
		"model": object{"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
			"max_input_chars_per_word": 100, "vocab": vocabulary},
	}, "", " ")
}
