package tokens_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

type object = map[string]any

// variant is a tiny tokenizer, with what the tokenizers library gave for it. See ../testdata/record.py.
type variant struct {
	Name, Base string
	Changes    object
	IDs        [][]int32
	Spans      []*string
	Cut        [][2][]int32
	*tokenizer.Compiled
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decodeExactly(data []byte, into any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	must(0, decoder.Decode(into))
}

// changed is one of the files in testdata with some keys replaced. Those of "model" replace the model's.
func changed(base string, changes object) []byte {
	var f object
	decodeExactly(must(os.ReadFile("../testdata/"+base+".json")), &f)
	for key, value := range changes {
		if key == "model" {
			maps.Copy(f[key].(object), value.(object))
		} else {
			f[key] = value
		}
	}
	return must(json.Marshal(f))
}

var recordings = sync.OnceValues(func() (texts []string, variants []*variant) {
	lines := slices.Collect(bytes.Lines(must(os.ReadFile("../testdata/recorded.jsonl"))))
	decodeExactly(lines[0], &texts)
	for _, line := range lines[1:] {
		v := new(variant)
		decodeExactly(line, v)
		v.Compiled = must(tokenizer.Parse(v.Name, changed(v.Base, v.Changes)))
		variants = append(variants, v)
	}
	return texts, variants
})

func named(name string) *variant {
	_, variants := recordings()
	return variants[slices.IndexFunc(variants, func(v *variant) bool { return v.Name == name })]
}

func scan(c *tokenizer.Compiled, s *tokens.Scratch, text string) (all []tokens.Token) {
	c.Scan(s, text)
	for token, ok := c.Next(s); ok; token, ok = c.Next(s) {
		all = append(all, token)
	}
	return all
}

func idsOf(all []tokens.Token) (ids []int32) {
	for _, token := range all {
		ids = append(ids, token.ID)
	}
	return ids
}

func spansOf(all []tokens.Token) string {
	var spans []string
	for _, token := range all {
		spans = append(spans, fmt.Sprintf("%s%d:%d", map[bool]string{true: "+"}[token.Subword], token.Start, token.End))
	}
	return strings.Join(spans, " ")
}

func TestTokensAreThoseOfTheLibrary(t *testing.T) {
	texts, variants := recordings()
	var s tokens.Scratch // one serves all tokenizers
	for _, v := range variants {
		for i, text := range texts {
			got := scan(v.Compiled, &s, text)
			if !slices.Equal(idsOf(got), v.IDs[i]) {
				t.Errorf("%s: %+q has the ids\n%v, want\n%v", v.Name, text, idsOf(got), v.IDs[i])
			} else if v.Spans[i] != nil && spansOf(got) != *v.Spans[i] {
				t.Errorf("%s: %+q has the offsets\n%v, want\n%v", v.Name, text, spansOf(got), *v.Spans[i])
			}
		}
	}
}

func TestTemplatesAndTruncationAreThoseOfTheLibrary(t *testing.T) {
	const limit = 13
	texts, variants := recordings()
	var s tokens.Scratch
	for _, v := range variants {
		for i, which := range [][]int{{3}, {3, 2}, {3, 6}, {6, 3}, {1, 2}} {
			ids, types, truncated := v.Encode(&s, texts[which[0]], limit)
			whole := len(v.IDs[which[0]]) + v.Specials(len(which) == 2)
			if len(which) == 2 {
				ids, types, truncated = v.EncodePair(&s, texts[which[0]], texts[which[1]], limit)
				whole += len(v.IDs[which[1]])
			}
			if !slices.Equal(ids, v.Cut[i][0]) || !slices.Equal(types, v.Cut[i][1]) || truncated != (whole > limit) {
				t.Errorf("%s: the texts %v give %v, %v and %v; want %v", v.Name, which, ids, types, truncated, v.Cut[i])
			}
		}
	}
}

func TestTheOddPlaceGoesToTheLongerOfTwoLongTexts(t *testing.T) {
	short, long := strings.Repeat("a ", 5000), strings.Repeat("a ", 5001)
	for _, c := range []struct{ first, second, want string }{
		{long, short, "[0 0 0 0 1 1]"},
		{short, long, "[0 0 0 1 1 1]"},
		{long, long, "[0 0 0 1 1 1]"},
	} {
		_, types, _ := named("wordpiece").EncodePair(new(tokens.Scratch), c.first, c.second, 6)
		if fmt.Sprint(types) != c.want {
			t.Errorf("texts of %d and %d bytes have the types %v, want %s", len(c.first), len(c.second), types, c.want)
		}
	}
}

func TestTruncatedBeginsOneTokenPastTheLimit(t *testing.T) {
	for words, want := range map[int]bool{1022: false, 1023: true} {
		ids, _, truncated := named("wordpiece").Encode(new(tokens.Scratch), strings.Repeat("a ", words), 1024)
		if len(ids) != 1024 || truncated != want {
			t.Errorf("%d words give %d ids, and truncated is %v", words, len(ids), truncated)
		}
	}
}

// The library's offsets lag behind the text after each of these.
func TestOffsetsAreRightAfterWhatIsRemovedOrAdded(t *testing.T) {
	prefixed := must(tokenizer.Parse("", changed("bpe", object{"pre_tokenizer": object{"type": "ByteLevel", "add_prefix_space": true}})))
	for text, c := range map[string]*tokenizer.Compiled{"\x01\x01a the": named("unigram").Compiled, "<s>the": prefixed} {
		all := scan(c, new(tokens.Scratch), text)
		last := all[len(all)-1]
		if strings.TrimSpace(text[last.Start:last.End]) != "the" {
			t.Errorf("%q has the offsets %s", text, spansOf(all))
		}
	}
}

func TestFrameLeavesAScanUndisturbed(t *testing.T) {
	var s tokens.Scratch
	c, text := named("wordpiece").Compiled, "the boats"
	want := scan(c, &s, text)
	c.Scan(&s, text)
	token, _ := c.Next(&s)
	ids, types, first := c.Frame(&s, []tokens.Token{token})
	next, _ := c.Next(&s)
	if !slices.Equal(ids, []int32{2, token.ID, 3}) || len(types) != 3 || first != 1 || next != want[1] {
		t.Errorf("got %v, %v and %d, and then %v", ids, types, first, next)
	}
}

// checkText holds a tokenizer to what is true of any text.
func checkText(t *testing.T, name string, c *tokenizer.Compiled, text string) {
	var s tokens.Scratch
	all := scan(c, &s, text)
	starts := map[int]bool{len(text): true}
	for start := range text {
		starts[start] = true
	}
	for _, token := range all {
		if token.ID < 0 || int(token.ID) >= c.VocabSize || token.Start > token.End || !starts[token.Start] || !starts[token.End] {
			t.Fatalf("%s: %+q has the token %+v", name, text, token)
		}
	}
	if !utf8.ValidString(text) && !slices.Equal(idsOf(all), idsOf(scan(c, &s, string([]rune(text))))) {
		t.Fatalf("%s: invalid bytes of %+q do not read as U+FFFD", name, text)
	}
	if cut := len(text) / 2; starts[cut] {
		want, _, _ := c.Encode(new(tokens.Scratch), text, 1024)
		if got, _, _ := c.EncodeAfter(&s, text[:cut], text[cut:], 1024); !slices.Equal(got, want) {
			t.Fatalf("%s: %+q after %+q gives %v, want %v", name, text[cut:], text[:cut], got, want)
		}
	}
	for _, bytes := range []int{1, 5} {
		got := tokens.ScanBy(c.Tokenizer, text, bytes)
		if !slices.Equal(got, all) {
			t.Fatalf("%s: %+q read %d bytes at a time gives\n%v, want\n%v", name, text, bytes, got, all)
		}
	}
}

func TestTokensDoNotDependOnHowATextIsRead(t *testing.T) {
	texts, variants := recordings()
	bits := append(strings.Fields(strings.Join(texts, " ")), " ", " ", "  ", "\n", "\xff", "<unk>", "aat", "\xe6\x9d", "\u0301", "New York", strings.Repeat(" ", 70))
	random := rand.New(rand.NewPCG(1, 2))
	for _, v := range variants {
		for range 100 {
			var text string
			for range random.IntN(8) {
				text += bits[random.IntN(len(bits))]
			}
			checkText(t, v.Name, v.Compiled, text)
		}
	}
}

// Work that grew with the square of these would take many minutes.
func TestMonstrousTextsAreTokenized(t *testing.T) {
	const length = 1 << 18
	var s tokens.Scratch
	for name, unit := range map[string]string{
		"wordpiece": "a", "bpe": "the", "unigram": "e", "NFC": "\u0301\u0323", "one word": "\u0301", "added": " ", "replace": " ", "llama": " ",
	} {
		text := "a" + strings.Repeat(unit, length/len(unit)) + "a"
		all := scan(named(name).Compiled, &s, text)
		if all[len(all)-1].End != len(text) {
			t.Errorf("%s: the last token is %+v", name, all[len(all)-1])
		}
	}
}

func TestATruncatedCallReadsLittle(t *testing.T) {
	for name, unit := range map[string]string{"wordpiece": "東京", "bpe": "the boats ", "unigram": "東京は雨です。", "llama": "1234", "fused": "cat"} {
		var s tokens.Scratch
		named(name).Encode(&s, strings.Repeat(unit, 100_000), 32)
		if s.BytesRead() > 2048 {
			t.Errorf("%s read %d bytes", name, s.BytesRead())
		}
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	texts, variants := recordings()
	text := strings.Repeat(strings.Join(texts, ""), 3)
	for _, v := range variants {
		var s tokens.Scratch
		allocations := testing.AllocsPerRun(1, func() {
			v.Encode(&s, text, 512)
			v.EncodePair(&s, text, text, 64)
			v.Scan(&s, text)
			for ok := true; ok; {
				_, ok = v.Next(&s)
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", v.Name, allocations)
		}
	}
}

func FuzzTexts(f *testing.F) {
	texts, variants := recordings()
	for i := range variants {
		f.Add(uint8(i), texts[i%len(texts)])
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		v := variants[int(which)%len(variants)]
		checkText(t, v.Name, v.Compiled, text)
	})
}

// BenchmarkEncode takes the tiny tokenizers, or the files that TOKENIZERS matches.
func BenchmarkEncode(b *testing.B) {
	text := string(must(os.ReadFile("../../../../docs/architecture.md")))
	for _, path := range must(filepath.Glob(cmp.Or(os.Getenv("TOKENIZERS"), "../testdata/*.json"))) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			var s tokens.Scratch
			c := must(tokenizer.Read(path))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				c.Encode(&s, text, len(text))
			}
		})
	}
}
