package textmodel

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/draft"
)

// The files of settings.
const (
	configFile          = "config.json"
	tokenizerConfigFile = "tokenizer_config.json"
	modulesFile         = "modules.json"
	promptsFile         = "config_sentence_transformers.json"
	lengthFile          = "sentence_bert_config.json"
)

// settings are what a model's files say of it, beside its network and its tokenizer.
type settings struct {
	files
	root    string // the folder of the transformer's own files: "." but in the oldest models
	modules []module

	config struct {
		Architectures []string
		ModelType     string            `json:"model_type"`
		ProblemType   string            `json:"problem_type"`
		Labels        map[string]string `json:"id2label"`
		Positions     int               `json:"max_position_embeddings"`
		GPTPositions  int               `json:"n_positions"`
		PadID         int               `json:"pad_token_id"`
	}
	tokenizerConfig tokenizerConfig
	transformer     struct {
		MaxLength int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	sentences struct {
		ModelType     string `json:"model_type"`
		Prompts       map[string]string
		DefaultPrompt string `json:"default_prompt_name"`
		Dimensions    int    `json:"truncate_dim"`
	}
}

func readSettings(f files) (*settings, error) {
	s := &settings{files: f, root: "."}
	if found, err := f.readJSON(configFile, &s.config); err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("%s: there is no %s; give the top folder of a model from Hugging Face, or name an ONNX file", f.source, configFile)
	}
	if err := s.readModules(); err != nil {
		return nil, err
	}
	for _, part := range []struct {
		file string
		to   any
	}{
		{s.own(configFile), &s.config}, {s.own(tokenizerConfigFile), &s.tokenizerConfig}, {s.own(lengthFile), &s.transformer}, {promptsFile, &s.sentences},
	} {
		if _, err := f.readJSON(part.file, part.to); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// own is the name of one of the transformer's files.
func (s *settings) own(file string) string { return path.Join(s.root, file) }

// task is the one that the user has chosen, or else the only one that suits the model.
func (s *settings) task(o Options) (desc.Task, error) {
	is := func(kind string) bool {
		return slices.ContainsFunc(s.config.Architectures, func(name string) bool { return strings.HasSuffix(name, kind) })
	}
	switch task := desc.Task(o.Task); {
	case slices.Contains(desc.Tasks, task):
		return task, nil
	case task != "":
		return "", fmt.Errorf("--task cannot be %q; use %s", task, diag.Join(desc.Tasks, "or"))
	case s.sentences.ModelType == "CrossEncoder" && len(s.config.Labels) == 1, s.sentences.ModelType == "CrossEncoder" && s.modules != nil:
		return desc.Score, nil
	case s.modules != nil || o.Pooling != "":
		return desc.Embed, nil
	case is("ForSequenceClassification") && len(s.config.Labels) == 1:
		return desc.Score, nil
	case is("ForSequenceClassification"):
		return desc.Classify, nil
	case is("ForTokenClassification"):
		return desc.Tag, nil
	}
	return "", fmt.Errorf("%s: its files do not say what the model is for; add --task embed with the --pooling that its page names, such as mean or cls, "+
		"or add --task score, classify or tag", s.source)
}

// countsFromPadding lists the kinds of model whose first position is the one after the padding's id.
var countsFromPadding = []string{
	"roberta", "xlm-roberta", "xlm-roberta-xl", "roberta-prelayernorm", "camembert", "mpnet", "longformer", "data2vec-text", "ibert", "luke", "xmod",
}

// positions is the most tokens that the network can read, if the files say so.
func (s *settings) positions() int {
	count := cmp.Or(s.config.Positions, s.config.GPTPositions)
	if slices.Contains(countsFromPadding, s.config.ModelType) {
		count -= cmp.Or(s.config.PadID, 1) + 1
	}
	if count <= 0 {
		return math.MaxInt
	}
	return count
}

// length is the most tokens that the model is meant to read, and the file that says so. It is 0 if none does.
// The one in tokenizer.json is only what that was last used with.
func (s *settings) length() (tokens int, file string) {
	stated, file := float64(s.transformer.MaxLength), lengthFile
	if stated <= 0 {
		stated, file = s.tokenizerConfig.MaxLength, tokenizerConfigFile
	}
	switch positions := s.positions(); {
	case stated >= 1 && stated <= float64(min(positions, desc.MaxCount)): // 1e30 stands for none
		return int(stated), file
	case positions <= desc.MaxCount:
		return positions, configFile
	}
	return 0, ""
}

// labels names the values of an output that has so many. Transformers leaves its default names out of the file.
func (s *settings) labels(count int) ([]string, error) {
	labels := make([]string, count)
	for i := range labels {
		label, ok := s.config.Labels[strconv.Itoa(i)]
		if s.config.Labels == nil {
			label = fmt.Sprint("LABEL_", i)
		} else if !ok || len(s.config.Labels) != count {
			return nil, s.faultf(s.own(configFile), "the network has %d outputs, and id2label does not name just those from 0 to %d; mend it, or choose another --task", count, count-1)
		}
		labels[i] = label
	}
	return labels, nil
}

// prompts gives t those of the model, with the user's choice or else the model's as the default.
func (s *settings) prompts(t *desc.Text, chosen string) error {
	name, all := cmp.Or(chosen, s.sentences.DefaultPrompt), s.sentences.Prompts
	prompt, known := all[name]
	switch {
	case chosen != "" && len(all) == 0:
		return errors.New("--prompt: the model's files name no prompts; leave it out, and set prompt under [text] in the description")
	case name != "" && !known:
		return s.faultf(promptsFile, "there is no prompt %s; %s", diag.Quote(name), diag.Suggest(name, slices.Sorted(maps.Keys(all))))
	case t.Task != desc.Embed && prompt != "":
		return s.faultf(promptsFile, "only an embedding can have a prompt, and this model's task is %q; remove default_prompt_name, and put the prompt before each text", t.Task)
	case t.Task != desc.Embed || !slices.ContainsFunc(slices.Collect(maps.Values(all)), func(text string) bool { return text != "" }):
		return nil
	}
	t.Prompt, t.Prompts = prompt, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		key := name
		if !formula.IsName(key) {
			key = cmp.Or(draft.Identifier(name), "prompt")
		}
		t.Prompts[unique(key, func(key string) bool { _, taken := t.Prompts[key]; return taken })] = all[name]
	}
	return nil
}

// unique is name, with a number if that is taken.
func unique(name string, isTaken func(string) bool) string {
	free := name
	for i := 2; isTaken(free); i++ {
		free = fmt.Sprint(name, "_", i)
	}
	return free
}
