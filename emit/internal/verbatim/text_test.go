package verbatim

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
)

var words = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "mr", "ada", "and", "##s", ","}

// useNetwork makes the functions on text read words, and run a network that is written in Go.
func useNetwork(t *testing.T, network func(y []nnScalar, ids []int32)) {
	source, err := tokenizer.FromVocab([]byte(strings.Join(words, "\n")), tokenizer.BertOptions{Lowercase: true})
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := tokenizer.Parse("tokenizer.json", source)
	if err != nil {
		t.Fatal(err)
	}
	nnTokenizer = *compiled.Tokenizer
	PredictInto = func(y *Output, x *Input) error {
		if len(x.IDs) > MaxTokens || len(x.Types) != len(x.IDs) {
			return fmt.Errorf("%d ids and %d types", len(x.IDs), len(x.Types))
		}
		clear(y.Y)
		network(y.Y, x.IDs)
		return nil
	}
	PredictBatch = func(ys []Output, xs []Input) (err error) {
		for i := 0; i < len(xs) && err == nil; i++ {
			err = PredictInto(&ys[i], &xs[i])
		}
		return err
	}
}

func countAndSum(y []nnScalar, ids []int32) {
	for _, id := range ids {
		y[0], y[len(y)-1] = y[0]+1, y[len(y)-1]+nnScalar(id)
	}
}

// findNames needs the words on both sides: a name follows "mr", or stands before a comma.
func findNames(y []nnScalar, ids []int32) {
	for i := 1; i < len(ids)-1; i++ {
		tag, probability := 0, nnScalar(1)
		switch {
		case words[ids[i-1]] == "mr":
			tag = 1
		case words[ids[i+1]] == ",":
			tag, probability = 2, 0.5
		}
		y[3*i+tag] = probability
	}
}

func TestEmbedBatchGivesWhatEmbedDoes(t *testing.T) {
	useNetwork(t, countAndSum)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	var callers sync.WaitGroup
	for _, count := range []int{0, 1, 2, 5, 400} {
		callers.Go(func() {
			texts, want, wantCut := make([]string, count), make([]Embedding, count), 0
			for i := range texts {
				texts[i] = strings.Repeat(words[5+i%3]+" ", i*7%31)
				if Prompt("mr ").Embed(&want[i], texts[i]) {
					wantCut++
				}
			}
			got := make([]Embedding, count)
			if cut := Prompt("mr ").EmbedBatch(got, texts); cut != wantCut || !slices.Equal(got, want) {
				t.Errorf("of %d texts %d are cut, and alone %d; the embeddings are %v", count, cut, wantCut, got)
			}
		})
	}
	callers.Wait()
}

func TestAPromptJoinsItsText(t *testing.T) {
	useNetwork(t, countAndSum)
	var v Embedding
	if Prompt("mr ada").Embed(&v, "s"); v != (Embedding{5, 2 + 5 + 6 + 8 + 3}) {
		t.Errorf("got %v", v)
	}
}

func TestTagFindsEachNameOfALongTextOnce(t *testing.T) {
	useNetwork(t, findNames)
	Tags = []string{"O", "B-PER", "I-PER"}
	for lead := range 2 * MaxTokens {
		text, want := strings.Repeat("and ", lead), []Entity{{Label: "earlier"}}
		for range 9 {
			want = append(want, Entity{"PER", len(text) + len("Mr "), len(text) + len("Mr Ädas Ada"), 0.75})
			text += "Mr Ädas Ada, "
		}
		if got := Tag(want[:1:1], text); !slices.Equal(got, want) {
			t.Fatalf("after %d words: got %v, want %v", lead, got, want)
		}
	}
}

func TestWordsOfATokenizerThatMarksNoneEndAtSpaces(t *testing.T) {
	useNetwork(t, findNames)
	Tags, nnTokenizer.MarksSubwords = []string{"O", "B-PER", "I-PER"}, false
	if got, want := Tag(nil, "mr\nadas,and and"), []Entity{{"PER", 3, 11, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWarmCallsOnTextAllocateNothing(t *testing.T) {
	useNetwork(t, countAndSum)
	Labels, Tags = []string{"a", "b"}, []string{"B-X", "O"}
	text := strings.Repeat("Mr Ädas, ", 40)
	ids, vs, texts, entities := Tokenize(nil, text), make([]Embedding, 2), []string{text, ""}, Tag(nil, text)
	if count := testing.AllocsPerRun(5, func() {
		var v Embedding
		Tokenize(ids[:0], text)
		Prompt("mr ").Embed(&v, text)
		EmbedBatch(vs, texts)
		Score(text, text)
		ClassifyText(text)
		Tag(entities[:0], text)
	}); count > 0 {
		t.Errorf("%v allocations", count)
	}
}
