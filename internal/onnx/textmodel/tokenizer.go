package textmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// tokenizerConfig is what transformers lays over a tokenizer.json.
type tokenizerConfig struct {
	Class          string  `json:"tokenizer_class"`
	MaxLength      float64 `json:"model_max_length"`
	TruncationSide string  `json:"truncation_side"`
	Lowercase      *bool   `json:"do_lower_case"`
	StripAccents   *bool   `json:"strip_accents"`
	Chinese        *bool   `json:"tokenize_chinese_chars"`
	PrefixSpace    *bool   `json:"add_prefix_space"`
}

// modelTokenizer is the tokenizer as the model's own libraries would load it.
type modelTokenizer struct {
	*tokenizer.Compiled
	file string // that it is from
	data []byte // a tokenizer.json
}

func (im *importer) readTokenizer() (t modelTokenizer, err error) {
	choices := []string{im.own("tokenizer.json"), path.Join(path.Dir(cmp.Or(im.File, "onnx/")), "tokenizer.json")}
	if im.isBERT() {
		choices = append(choices, im.own("vocab.txt"))
	}
	file, place, err := im.first(choices...)
	switch {
	case err != nil:
		return t, err
	case place == "":
		return t, fmt.Errorf("%s: there is no tokenizer.json; %s", im.source, im.exportMend())
	case im.tokenizerConfig.TruncationSide == "left" && im.text.Task != desc.Tag:
		return t, im.faultf(im.own(tokenizerConfigFile), `truncation_side is "left", and nngen keeps the start of a long text; remove that key if this will do`)
	}
	data, err := os.ReadFile(place)
	if err != nil {
		return t, err
	}
	if path.Ext(file) == ".txt" {
		data, err = tokenizer.FromVocab(data, tokenizer.BertOptions{Lowercase: true, Chinese: true})
		if err != nil {
			return t, im.faultf(file, "%v", err)
		}
	}
	t = modelTokenizer{file: file, data: im.withSettings(data)}
	t.Compiled, err = tokenizer.Parse(im.name(file), t.data)
	return t, err
}

// isBERT reports whether transformers would load the tokenizer as BERT's, which the file vocab.txt is enough for.
func (s *settings) isBERT() bool {
	class := strings.TrimSuffix(strings.TrimSuffix(s.tokenizerConfig.Class, "Fast"), "Tokenizer")
	return slices.Contains([]string{"bert", "distilbert", "electra", "mobilebert"}, cmp.Or(strings.ToLower(class), s.config.ModelType))
}

// withSettings lays those of the other files over a tokenizer.json. If they change nothing, its bytes stay.
func (s *settings) withSettings(data []byte) []byte {
	var parts map[string]json.RawMessage
	var normalizer, splitter map[string]any
	if json.Unmarshal(origin.PlainText(data), &parts) != nil {
		return data // for the tokenizer's reader to refuse
	}
	_, _ = json.Unmarshal(parts["normalizer"], &normalizer), json.Unmarshal(parts["pre_tokenizer"], &splitter) // either may be missing
	changed := map[string]map[string]any{}
	set := func(name string, part map[string]any, key string, value *bool) {
		if value != nil && part[key] != *value {
			part[key], changed[name] = *value, part
		}
	}
	c := s.tokenizerConfig
	if normalizer["type"] == "BertNormalizer" && (s.isBERT() || s.config.ModelType == "mpnet") {
		set("normalizer", normalizer, "lowercase", c.Lowercase)
		set("normalizer", normalizer, "strip_accents", c.StripAccents)
		set("normalizer", normalizer, "handle_chinese_chars", c.Chinese)
	}
	if splitter["type"] == "ByteLevel" {
		set("pre_tokenizer", splitter, "add_prefix_space", c.PrefixSpace)
	}
	if s.transformer.Lowercase && normalizer["lowercase"] != true {
		steps := []any{map[string]any{"type": "Lowercase"}}
		if normalizer != nil {
			steps = append(steps, normalizer)
		}
		changed["normalizer"] = map[string]any{"type": "Sequence", "normalizers": steps}
	}
	if len(changed) == 0 {
		return data
	}
	for name, part := range changed {
		parts[name], _ = json.Marshal(part) // it came from JSON
	}
	data, _ = json.Marshal(parts)
	return data
}

// hasTypes reports whether any token of the task has a type id other than 0.
func (t modelTokenizer) hasTypes(task desc.Task) bool {
	if task == desc.Score {
		return t.TypeCount > 1
	}
	_, types, _ := t.Frame(new(tokens.Scratch), make([]tokens.Token, 1))
	return slices.Max(types) > 0
}
