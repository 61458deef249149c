package desc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// textModel gives each token three values, of which y is made.
func textModel(top, keys, y string) string {
	return fmt.Sprintf(`%s
[text]
tokenizer = "words.json"
%s
[sizes]
tokens = { max = 9 }
[[input]]
name = "ids"
shape = ["tokens"]
type = "int32"
[node]
words = { kind = "embedding", from = "ids", count = 50, units = 3 }
y = { kind = "formula", value = %q }
`, top, keys, y)
}

func TestTextOfEachTask(t *testing.T) {
	schema := compileSchema(t, "")
	for _, src := range []string{
		textModel("", "task = 'embed'\nprompt = 'q: '\nprompts = { query = 'q: ', document = '' }", "mean(words, axis=0)"),
		textModel("", "task = 'score'", "sum(words)"),
		textModel("labels = ['a', 'b', 'c']", "task = 'classify'", "softmax(words[0])"),
		textModel("", "task = 'tag'\ntags = ['O', 'B-X', 'I-X']", "softmax(words)"),
	} {
		d := parse(t, src)
		requireRoundTrip(t, d)
		if fixed, err := d.At(map[string]int{"tokens": 1}); err != nil || fixed.Text != nil || d.MaxTokens() != 9 {
			t.Errorf("%s: at one token: %v", d.Text.Task, err)
		}
		if err, _ := judge(t, schema, decode(t, []byte(src))); err != nil {
			t.Errorf("%s: %v", d.Text.Task, err)
		}
	}
}

func TestTextFaults(t *testing.T) {
	sound := textModel("", "task = 'score'", "sum(words)")
	for want, src := range map[string]string{
		"task is missing":       textModel("", "", "words"),
		`did you mean "embed"?`: textModel("", "task = 'embedd'", "words"),
		`"a b" is not a name`:   textModel("", "task = 'embed'\nprompts = { 'a b' = 'c' }", "words[0]"),
		`"score" has no prompt`: textModel("", "task = 'score'\nprompt = 'a'", "sum(words)"),
		"pool it":               textModel("", "task = 'embed'", "words"),
		"a score is one value":  textModel("", "task = 'score'", "words[0]"),
		"list labels":           textModel("", "task = 'classify'", "softmax(words[0])"),
		"reads probabilities":   textModel("labels = ['a', 'b', 'c']", "task = 'classify'", "words[0]"),
		"there are 2 tags":      textModel("", "task = 'tag'\ntags = ['O', 'X']", "softmax(words)"),
		"a task has one output": textModel("outputs = ['y', 'words']", "task = 'score'", "sum(words)"),
		"any number of tokens":  strings.Replace(sound, "max = 9", "max = 9, multiple = 3", 1),
		"keep one input or two": strings.Replace(sound, "int32", "uint8", 1),
		"tokenizer is missing":  strings.Replace(sound, `tokenizer = "words.json"`, "", 1),
	} {
		if _, err := desc.Parse("net.toml", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
