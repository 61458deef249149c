package textmodel

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/onnx/textmodel/texttest"
	"github.com/nngen-go/nngen/ir"
)

const poolingFile = "Pooling/config.json"

func embedder(namesAndTexts ...string) texttest.Files {
	return texttest.Model("embed").With(namesAndTexts...)
}

func importFolder(t *testing.T, folder string, options Options) (*onnx.Imported, error) {
	return Import(t.Context(), Folder(folder), filepath.Join(t.TempDir(), "net.toml"), options)
}

func mustImport(t *testing.T, files texttest.Files, options Options) *onnx.Imported {
	t.Helper()
	m, err := importFolder(t, files.Save(t), options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func withSize(size string) Options { return Options{Options: onnx.Options{Sizes: []string{size}}} }

// answer interprets m on a text.
func answer(t *testing.T, m *onnx.Imported, text string) []float64 {
	t.Helper()
	compiled, err := tokenizer.Parse("tokenizer.json", m.Tokenizer)
	if err != nil {
		t.Fatal(err)
	}
	ids, _, _ := compiled.Encode(new(tokens.Scratch), text, m.Description.MaxTokens())
	d, err := m.Description.At(map[string]int{tokensSize: len(ids)})
	if err != nil {
		t.Fatal(err)
	}
	weights, x := map[string][]float64{}, []float64{}
	for _, tensor := range d.Tensors() {
		weights[tensor.Name()] = slices.Collect(m.Values(tensor))
	}
	for _, id := range ids {
		x = append(x, float64(id))
	}
	return ir.Lower(d).Forward(weights, x)
}

// denseWeights sums all three values, and takes the first less 1.
func denseWeights(t *testing.T) string {
	var file bytes.Buffer
	tensors := []safetensors.ModelTensor{{Name: "linear.weight", Shape: []int{2, 3}}, {Name: "linear.bias", Shape: []int{2}}}
	err := safetensors.WriteTensors(&file, nil, tensors, 4, func(tensor int, yield func(float64) bool) {
		slices.Values([][]float64{{1, 1, 1, 1, 0, 0}, {0, -1}}[tensor])(yield)
	})
	if err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// The tokens of "Red green" have the vectors (0, 0, 1), (6, 0, 0), (0, 6, 0) and (0, 0, 1).
func TestTheSettingsDecideTheAnswer(t *testing.T) {
	bare := func(namesAndTexts ...string) texttest.Files {
		return embedder(modulesFile, texttest.Modules("Pooling")).With(namesAndTexts...)
	}
	exported := func(nodes ...string) string {
		m := texttest.Network().Of(onnxfile.Int64).Input(positionsInput, onnxfile.Dynamic, onnxfile.Dynamic).Of(onnxfile.Float32)
		m.Weight("places.weight", []int{8, 1}, 0, 1, 2, 3, 4, 5, 6, 7).Nodes(nodes...)
		return string(m.Node("sentence_embedding = ReduceMax(token_embeddings)", "axes", []int{1}, "keepdims", 0).Output("token_embeddings", pooledOutput).Encode())
	}
	placed := exported("place = Gather(places.weight, position_ids)", "token_embeddings = Add(hidden, place)")
	length, e := math.Sqrt(4.75), math.E
	for name, c := range map[string]struct {
		files   texttest.Files
		options Options
		want    []float64
	}{
		"mean, normalised": {embedder(), Options{}, []float64{1.5 / length, 1.5 / length, 0.5 / length}},
		"by flags":         {embedder(modulesFile, ""), Options{Pooling: "mean", Normalize: true}, []float64{1.5 / length, 1.5 / length, 0.5 / length}},
		"a flag wins":      {bare(), Options{Pooling: "last"}, []float64{0, 0, 1}},
		"old keys":         {bare(poolingFile, `{"pooling_mode_max_tokens": true, "pooling_mode_cls_token": true}`), Options{}, []float64{0, 0, 1, 6, 6, 1}},
		"new key":          {bare(poolingFile, "\ufeff"+`{"pooling_mode": ["weightedmean", "mean_sqrt_len_tokens"]}`), Options{}, []float64{1.2, 1.8, 0.5, 3, 3, 1}},
		"shortened":        {bare(promptsFile, `{"truncate_dim": 2}`), Options{}, []float64{1.5, 1.5}},
		"cased":            {bare(tokenizerConfigFile, `{"do_lower_case": false}`), Options{}, []float64{0, 1.5, 0.5}},
		"lowered first":    {bare(tokenizerConfigFile, `{"do_lower_case": false}`, lengthFile, `{"do_lower_case": true}`), Options{}, []float64{1.5, 1.5, 0.5}},
		"positions":        {bare("onnx/model.onnx", placed), Options{}, []float64{3, 3, 2}},
		"pooled in file":   {embedder(modulesFile, "", "other.onnx", placed), Options{Task: "embed", File: "other.onnx"}, []float64{7, 8, 4}},
		"dense": {
			embedder(modulesFile, texttest.Modules("Pooling", "Dense"), "Dense/config.json", `{"in_features": 3, "out_features": 2}`, "Dense/model.safetensors", denseWeights(t)),
			Options{}, []float64{math.Tanh(3.5), math.Tanh(0.5)},
		},
		"classes": {texttest.Model("classify"), Options{}, []float64{e / (2*e + 1), e / (2*e + 1), 1 / (2*e + 1)}},
		"several labels": {
			texttest.Model("classify").With(configFile, `{"problem_type": "multi_label_classification"}`), Options{Task: "classify"},
			[]float64{1 / (1 + math.Exp(-1.5)), 1 / (1 + math.Exp(-1.5)), 1 / (1 + math.Exp(-0.5))},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, answer(t, mustImport(t, c.files, c.options), "Red green"), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestTheLengthIsTheModelsOwn(t *testing.T) {
	for want, files := range map[int]texttest.Files{
		8:  embedder(),
		12: embedder(lengthFile, `{"max_seq_length": null}`),
		16: embedder(lengthFile, "", tokenizerConfigFile, `{"model_max_length": 1000000000000000019884624838656}`),
		7:  embedder(configFile, `{"model_type": "roberta", "max_position_embeddings": 9, "pad_token_id": 1}`),
	} {
		if got := mustImport(t, files, Options{}).Description.MaxTokens(); got != want {
			t.Errorf("got %d tokens, want %d", got, want)
		}
	}
	if got := mustImport(t, embedder(), withSize("tokens=1..15")).Description.MaxTokens(); got != 15 {
		t.Errorf("--size gives %d tokens", got)
	}
}

func TestPrompts(t *testing.T) {
	files := embedder(promptsFile, `{"prompts": {"query": "red ", "long-text": ""}, "default_prompt_name": "query"}`)
	for chosen, prompt := range map[string]string{"": "red ", "long-text": ""} {
		want := &desc.Text{Task: desc.Embed, Tokenizer: "net.tokenizer.json", Prompt: prompt, Prompts: map[string]string{"query": "red ", "long_text": ""}}
		if diff := cmp.Diff(want, mustImport(t, files, Options{Prompt: chosen}).Description.Text); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	moduleAt := func(path string) texttest.Files {
		return embedder(modulesFile, `[{"path": "`+path+`", "type": "sentence_transformers.models.Pooling"}]`)
	}
	dense := func(config string) texttest.Files {
		return embedder(modulesFile, texttest.Modules("Pooling", "Dense"), "Dense/config.json", config)
	}
	reading := func(input string, dims ...int) texttest.Files {
		return embedder("onnx/model.onnx", string(texttest.Network().Input(input, dims...).Output("hidden").Encode()))
	}
	for _, c := range []struct {
		files   texttest.Files
		options Options
		want    string
	}{
		{embedder(configFile, ""), Options{}, "there is no config.json"},
		{embedder(configFile, "{\n\"a\": 1,\n}\n"), Options{}, "config.json:3: it is not such JSON"},
		{embedder(lengthFile, `{"max_seq_length": "8"}`), Options{}, "max_seq_length cannot be a JSON string"},
		{embedder("onnx/model.onnx", ""), Options{}, "optimum-cli export onnx --library-name transformers --task feature-extraction"},
		{embedder(), Options{File: "small.onnx"}, "small.onnx: there is no such file"},
		{embedder(), Options{File: "../x.onnx"}, "not a name within the model"},
		{embedder("vocab.txt", ""), Options{}, "there is no tokenizer.json"},
		{embedder("tokenizer.json", `{"model": {"type": "Novel"}}`), Options{}, "Novel"},
		{embedder("vocab.txt", strings.Join(texttest.Words, "\n")+"\npink"), Options{}, "the tokenizer has 10 ids, and the network's table for input_ids has only 9"},
		{embedder(tokenizerConfigFile, `{"truncation_side": "left"}`), Options{}, "truncation_side"},
		{embedder(modulesFile, ""), Options{}, "do not say what the model is for"},
		{embedder(modulesFile, ""), Options{Task: "embed"}, "add --pooling"},
		{embedder(poolingFile, ""), Options{}, "add --pooling"},
		{embedder(poolingFile, `{"pooling_mode_median_tokens": true}`), Options{}, `no pooling "pooling_mode_median_tokens"`},
		{embedder(), Options{Pooling: "median"}, `--pooling cannot be "median"`},
		{embedder(), Options{Task: "translate"}, `--task cannot be "translate"`},
		{embedder(), Options{Task: "tag"}, `the task "tag" needs a logit for each token`},
		{embedder(), Options{Prompt: "query"}, "name no prompts"},
		{embedder(promptsFile, `{"prompts": {"query": "q"}}`), Options{Prompt: "querry"}, `did you mean "query"`},
		{embedder(), withSize("tokens=1..17"), "positions for 16 tokens"},
		{embedder(), withSize("tokens=1..2"), "leaves none of the 2"},
		{embedder(), withSize("words=1..9"), "write it as tokens=1..128"},
		{embedder(lengthFile, "", tokenizerConfigFile, "", configFile, `{"model_type": "bert"}`), Options{}, "do not say how many tokens"},
		{moduleAt("../other"), Options{}, "leads outside"},
		{moduleAt("/other"), Options{}, "leads outside"},
		{moduleAt(`..\\other`), Options{}, "leads outside"},
		{embedder(modulesFile, texttest.Modules("Pooling", "LSTM")), Options{}, `cannot run "sentence_transformers.models.LSTM"`},
		{dense(`{"in_features": 4, "out_features": 2}`), Options{}, "in_features is 4"},
		{dense(`{"in_features": 3, "out_features": 2}`), Options{}, "the weights of the Dense module are missing"},
		{dense(`{"in_features": 3, "out_features": 2, "activation_function": "own.Tanh"}`), Options{}, `no activation "own.Tanh"`},
		{reading("pixels", 1, 4), Options{}, `this one reads "pixels"`},
		{reading(positionsInput, 1, 128), Options{}, "does not take one text of any length"},
		{texttest.Model("classify"), Options{Task: "score"}, `the task "score" needs one logit`},
		{texttest.Model("classify"), Options{Pooling: "mean"}, `the task "embed" needs a vector for each token`},
		{texttest.Model("classify"), Options{Normalize: true}, "are for embeddings"},
		{texttest.Model("classify").With(configFile, `{"id2label": {"0": "a", "1": "b"}}`), Options{Task: "classify"}, "the network has 3 outputs"},
		{texttest.Model("classify").With(configFile, `{"id2label": {"0": "a", "1": "b", "2": "a"}}`), Options{Task: "classify"}, "two outputs one name"},
	} {
		if _, err := importFolder(t, c.files.Save(t), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestLinksLeadOnlyToTheBlobsOfACache(t *testing.T) {
	for place, isAllowed := range map[string]bool{"blobs": true, "elsewhere": false} {
		root := texttest.Files{place + "/1234": embedder()[poolingFile], "snapshots/other": "x"}.Save(t)
		folder := filepath.Join(root, "snapshots", "commit")
		if err := os.Rename(embedder(poolingFile, "", "Pooling/other", "x").Save(t), folder); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Join("..", "..", "..", place, "1234"), filepath.Join(folder, poolingFile)); err != nil {
			t.Skip(err)
		}
		if _, err := importFolder(t, folder, Options{}); isAllowed != (err == nil) || !isAllowed && !strings.Contains(err.Error(), "link to outside") {
			t.Errorf("%s: %v", place, err)
		}
	}
}
