package tokenizer

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// with is a small tokenizer.json with some more keys, which override the model's too.
func with(keys string) string {
	return `{"model": {"type": "WordPiece", "vocab": {"[UNK]": 0, "a": 1}}, ` + keys + `}`
}

func splitBy(regex string) string {
	return with(fmt.Sprintf(`"pre_tokenizer": {"type": "Split", "behavior": "Isolated", "pattern": {"Regex": %q}}`, regex))
}

func withCharsmap(data string) string {
	return with(fmt.Sprintf(`"normalizer": {"type": "Precompiled", "precompiled_charsmap": %q}`, base64.StdEncoding.EncodeToString([]byte(data))))
}

func repeated(normalizer string, times int) string {
	return with(`"normalizer": {"type": "Sequence", "normalizers": [` + strings.Repeat(normalizer+",", times-1) + normalizer + `]}`)
}

const textA = `{"Sequence": {"id": "A"}}`

var refusals = map[string]string{
	"":                              "t.json:1: is not JSON",
	"{\n\"model\": {\n":             "t.json:2: is not JSON",
	"\xff\xfe{\x00":                 "is not in UTF-8",
	"version https://git-lfs.x":     "git lfs pull",
	`[1]`:                           `has no "model"`,
	`{"hidden_size": 384}`:          `has no "model"`,
	with(`"version": "2.0"`):        `the version "2.0" is not supported`,
	with("\n\"added_tokens\": {}"):  "t.json:2: added_tokens cannot be a JSON object",
	`{"model": {"vocab": {"a":0}}}`: `the model "WordLevel" is not supported`,

	with(`"normalizer": {"type": "Sequence", "normalizers": [{"type": "Upper"}]}`):            `the normalizer "Upper" is not supported`,
	with(`"pre_tokenizer": {"type": "UnicodeScripts"}`):                                       `the pre-tokenizer "UnicodeScripts" is not supported`,
	with(`"pre_tokenizer": {"type": "Punctuation", "behavior": "Odd"}`):                       `the behavior "Odd"`,
	with(`"pre_tokenizer": {"type": "Metaspace", "replacement": "ab"}`):                       "must be one character",
	with(`"pre_tokenizer": {"type": "Metaspace", "replacement": "_", "prepend_scheme": "x"}`): `the prepend_scheme "x"`,
	repeated(`{"type": "Strip"}`, 40):                                                         "more than 32 normalizers",
	repeated(`{"type": "Replace", "pattern": {"String": "a"}, "content": "aaaa"}`, 7):         "one character into more than 4096",
	withCharsmap("\xff\x00\x00\x00abcd"):                                                      "precompiled_charsmap",
	withCharsmap("\x08\x00\x00\x00\x00\x00\x00\x00\x01\x01\x00\x00"):                          "precompiled_charsmap",

	splitBy(`a*`):           "can match an empty text",
	splitBy(`\p{Han}+`):     `the Split pattern "\\p{Han}+", which has \p{Han}, is not supported`,
	splitBy(`\p{L}++`):      "has ++",
	splitBy(`(?<=a)b`):      "has (?<",
	splitBy(`^a`):           "has ^",
	splitBy(`\ba`):          `has \b`,
	splitBy(`a\`):           `has \`,
	splitBy(`a{,2}`):        "has {,",
	splitBy(`[a[^b]]`):      "has [^",
	splitBy(`[a-z&&b]`):     "has &&",
	splitBy(`(?i:ss)`):      "has (?i:ss)",
	splitBy(`a(?!bc)`):      "looks ahead by more than a character",
	splitBy(`[ab]*a.{20}c`): "is too large",

	with(`"model": {"unk_token": "?"}`):                                    `lacks the unk_token "?"`,
	with(`"model": {"vocab": {"[UNK]": -1}}`):                              "has the id -1",
	with(`"model": {"vocab": {"[UNK]": 2000000}}`):                         "has the id 2000000",
	with(`"model": {"vocab": []}`):                                         "must give each token an id",
	with(`"model": {"type": "BPE", "dropout": 0.1}`):                       "dropout",
	with(`"model": {"type": "BPE", "merges": ["a"]}`):                      "merge 1 of the model is not a pair",
	with(`"model": {"type": "BPE", "merges": ["a a"]}`):                    `needs "aa"`,
	with(`"model": {"type": "BPE", "byte_fallback": true}`):                "no <0x00>",
	with(`"model": {"type": "Unigram", "vocab": [["a", 0]]}`):              "without an unk_id",
	with(`"model": {"type": "Unigram", "vocab": [["a"]], "unk_id": 0}`):    "entry 1 of the vocab",
	with(`"model": {"type": "Unigram", "vocab": [["a", 0]], "unk_id": 1}`): "the unk_id is 1",

	with(`"added_tokens": [{"content": "` + strings.Repeat("b", 1025) + `"}]`):                      "longer than 1024 bytes",
	with(`"added_tokens": [{"content": "b"}, {"content": "b", "lstrip": true}]`):                    "listed twice",
	with(`"added_tokens": [{"content": " b"}, {"content": "c", "rstrip": true}]`):                   "begins with white space",
	with(`"added_tokens": [{"content": "b ", "single_word": true, "lstrip": true}]`):                "ends in white space",
	with(`"added_tokens": [{"content": " ", "normalized": true}], "normalizer": {"type": "Strip"}`): "nothing once normalised",

	with(`"post_processor": {"type": "Other"}`):                                                                  `the post-processor "Other" is not supported`,
	with(`"post_processor": {"type": "BertProcessing", "cls": ["a"]}`):                                           "must each be a token and its id",
	with(`"post_processor": {"type": "TemplateProcessing", "single": [{"SpecialToken": {"id": "x"}}]}`):          `special_tokens lack "x"`,
	with(`"post_processor": {"type": "TemplateProcessing", "single": [` + textA + `], "pair": [` + textA + `]}`): `has the texts ["A"] in place of ["A" "B"]`,
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for source, want := range refusals {
		_, err := Parse("t.json", []byte(source))
		if err == nil || !strings.HasPrefix(err.Error(), "t.json:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %s", source, err, want)
		}
	}
}

func mustParse(t *testing.T, source string) *Compiled {
	t.Helper()
	c, err := Parse("t.json", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func tiny(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOtherSpellingsOfAFileGiveTheSameTables(t *testing.T) {
	for _, kind := range []string{"WordPiece", "BPE", "Unigram"} {
		source := tiny(t, strings.ToLower(kind))
		old := strings.Replace(source, `"type":"`+kind+`",`, "", 1)
		want, got := mustParse(t, source), mustParse(t, "\uFEFF"+strings.ReplaceAll(old, `":{`, "\":\r\n{"))
		if old == source || got.Kind != kind || !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs without its type, and with a byte-order mark and CRLF", kind)
		}
	}
}

func TestCountsCoverAddedAndSpecialTokens(t *testing.T) {
	for keys, want := range map[string][2]int{
		`"added_tokens": [{"content": "a"}, {"content": "b"}, {"content": "b"}]`:            {3, 2},
		`"post_processor": {"type": "RobertaProcessing", "cls": ["c", 9], "sep": ["s", 4]}`: {10, 1},
	} {
		c := mustParse(t, with(keys))
		if [2]int{c.VocabSize, c.TypeCount} != want {
			t.Errorf("%s: %d ids and %d types, want %v", keys, c.VocabSize, c.TypeCount, want)
		}
	}
}

func TestFromVocab(t *testing.T) {
	const vocab = "\uFEFF[UNK]\r\n[CLS]\r\n[SEP]\r\n\r\ncafe\r\nCafé\r\n##s\r\n[MASK]"
	for lowercase, want := range map[bool][]int32{true: {1, 4, 6, 7, 2}, false: {1, 5, 6, 7, 2}} {
		source, err := FromVocab([]byte(vocab), BertOptions{Lowercase: lowercase})
		if err != nil {
			t.Fatal(err)
		}
		ids, _, _ := mustParse(t, string(source)).Encode(new(tokens.Scratch), "Cafés[MASK]", 9)
		if !slices.Equal(ids, want) {
			t.Errorf("lowercase %v: got %v, want %v", lowercase, ids, want)
		}
	}
	_, err := FromVocab([]byte("a\nb\n"), BertOptions{})
	if err == nil || !strings.Contains(err.Error(), "[UNK]") {
		t.Errorf("a list of words gives %v", err)
	}
}

func randomExpression(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"a", "b", "é", "[ab]", "[^a]", ".", "(?i:k)"}[random.IntN(7)]
	}
	form := []string{"%s%s", "%s%s", "(?:%s|%s)", "(?:%s)+%s", "(?:%s)*%s", "%s(?:%s)?", "(?:%s)*?%s", "%s(?:%s){1,2}"}[random.IntN(8)]
	return fmt.Sprintf(form, randomExpression(random, random.IntN(depth)), randomExpression(random, random.IntN(depth)))
}

func TestAutomataMatchAsPackageRegexpDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		source := randomExpression(random, 3)
		matches, err := pattern{Regex: source}.compile("Replace")
		if err != nil {
			t.Fatal(err)
		}
		var text string
		for range 30 {
			text += strings.Repeat([]string{"a", "b", "ab", "é", "\n", "K", "\u212a"}[random.IntN(7)], []int{1, 1, 1, 2, 100}[random.IntN(5)])
		}
		got := tokens.Normalize([]tokens.Step{&tokens.Replace{Matches: matches, Text: "_"}}, text)
		want := regexp.MustCompile(source).ReplaceAllString(text, "_")
		if got != want {
			t.Fatalf("%s makes %q into\n%q, want\n%q", source, text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for source := range refusals {
		f.Add(source, "a b")
	}
	for _, name := range []string{"wordpiece", "bpe", "unigram"} {
		f.Add(tiny(f, name), "The café's  <s> 東\xff")
	}
	f.Fuzz(func(t *testing.T, source, text string) {
		c, err := Parse("t.json", []byte(source))
		if err != nil {
			return
		}
		ids, types, _ := c.EncodePair(new(tokens.Scratch), text, source, c.Specials(true)+999)
		for i, id := range ids {
			if id < 0 || int(id) >= c.VocabSize || int(types[i]) >= c.TypeCount {
				t.Fatalf("the id %d of type %d is out of range", id, types[i])
			}
		}
	})
}
