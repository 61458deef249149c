// Package texttest makes tiny text models, laid out as on Hugging Face, whose answers a test can work out by hand.
package texttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/onnxtest"
)

// Words is the vocabulary, in the order of its ids.
var Words = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "green", "blue", "##ish"}

// vectors has one for each of Words.
var vectors = []float64{0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 6, 0, 0, 0, 6, 0, 0, 0, 6, 0, 0, 3}

// Network starts a model in which hidden has a token's vector, plus its type id. [CLS] and [SEP] are (0, 0, 1),
// red, green and blue are 6 along the three axes, and ##ish is (0, 0, 3).
func Network() *onnxtest.Model {
	m := onnxtest.New(14).Of(onnxfile.Int64)
	for _, name := range []string{"token_type_ids", "input_ids", "attention_mask"} {
		m.Input(name, onnxfile.Dynamic, onnxfile.Dynamic)
	}
	return m.Of(onnxfile.Float32).Weight("words.weight", []int{len(Words), 3}, vectors...).Weight("types.weight", []int{2, 3}, 0, 0, 0, 1, 1, 1).
		Ints("last", 2).Node("mask = Cast(attention_mask)", "to", int(onnxfile.Float32)).Nodes(
		"word = Gather(words.weight, input_ids)", "type = Gather(types.weight, token_type_ids)", "sum = Add(word, type)",
		"column = Unsqueeze(mask, last)", "hidden = Mul(sum, column)")
}

// Files are those of a model, by name.
type Files map[string]string

// Model gives one whose files settle its task. An embedding is the mean of the tokens' vectors, of length 1.
// That mean is the logits of a classifier, and the mean of all its values a score. A tag's logits are its token's vector.
func Model(task string) Files {
	files := Files{
		"vocab.txt":             strings.Join(Words, "\n"),
		"tokenizer_config.json": `{"tokenizer_class": "BertTokenizer", "model_max_length": 12}`,
	}
	config := func(kind, labels string) {
		files["config.json"] = `{"architectures": ["Bert` + kind + `"], "model_type": "bert", "max_position_embeddings": 16, "id2label": {` + labels + `}}`
	}
	network := Network()
	switch task {
	case "embed":
		config("Model", "")
		network.Node("last_hidden_state = Identity(hidden)").Output("last_hidden_state")
		files["sentence_bert_config.json"] = `{"max_seq_length": 8}`
		files["modules.json"] = Modules("Pooling", "Normalize")
		files["Pooling/config.json"] = `{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}`
	case "score":
		config("ForSequenceClassification", `"0": "LABEL_0"`)
		network.Node("logits = ReduceMean(hidden)", "axes", []int{1, 2}).Output("logits")
	case "classify":
		config("ForSequenceClassification", `"0": "\"red\" */`+"`"+`\n", "1": "=green()", "2": "blue"`)
		network.Node("logits = ReduceMean(hidden)", "axes", []int{1}, "keepdims", 0).Output("logits")
	case "tag":
		config("ForTokenClassification", `"0": "B-HUE", "1": "I-HUE", "2": "O"`)
		network.Node("logits = Identity(hidden)").Output("logits")
	}
	files["onnx/model.onnx"] = string(network.Encode())
	return files
}

// Modules is a modules.json with the transformer and then some others, each in the folder of its name.
func Modules(kinds ...string) string {
	list := `[{"path": "", "type": "sentence_transformers.models.Transformer"}`
	for _, kind := range kinds {
		list += `, {"path": "` + kind + `", "type": "sentence_transformers.models.` + kind + `"}`
	}
	return list + "]"
}

// With changes files, and returns them. An empty one is removed.
func (f Files) With(namesAndTexts ...string) Files {
	for i := 0; i < len(namesAndTexts); i += 2 {
		f[namesAndTexts[i]] = namesAndTexts[i+1]
		if namesAndTexts[i+1] == "" {
			delete(f, namesAndTexts[i])
		}
	}
	return f
}

// Save writes the files into a new folder, named tiny.
func (f Files) Save(t testing.TB) string {
	t.Helper()
	folder, tree := filepath.Join(t.TempDir(), "tiny"), fstest.MapFS{}
	for name, text := range f {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(folder, tree); err != nil {
		t.Fatal(err)
	}
	return folder
}
