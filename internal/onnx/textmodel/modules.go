package textmodel

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// This file reads the modules that sentence-transformers puts after a network.

// A module adds its nodes to the end of a description.
type module interface{ extend(*head) error }

func (s *settings) readModules() error {
	var listed []struct{ Path, Type string }
	if _, err := s.readJSON(modulesFile, &listed); err != nil {
		return err
	}
	for i, entry := range listed {
		folder, kind := path.Clean(entry.Path), entry.Type
		if !fs.ValidPath(folder) || !filepath.IsLocal(folder) || strings.Contains(folder, `\`) {
			return s.faultf(modulesFile, "the path %s leads outside the model's folder; put the module inside, and mend its path", diag.Quote(entry.Path))
		}
		if strings.HasPrefix(kind, "sentence_transformers.") {
			kind = strings.TrimPrefix(path.Ext(kind), ".")
		}
		var m module
		var err error
		switch config := path.Join(folder, configFile); {
		case kind == "Transformer" && i == 0:
			s.root = folder
			continue
		case kind == "Dropout":
			continue
		case kind == "Pooling" && s.modules == nil:
			m, err = s.readPooling(config)
		case kind == "Dense" && s.modules != nil:
			m, err = s.readDense(config)
		case kind == "Normalize" && s.modules != nil:
			m = normalize{}
		default:
			err = s.faultf(modulesFile, "nngen cannot run %s as module %d; it runs a Transformer, a Pooling, and then any of Dense and Normalize, so choose another model", diag.Quote(entry.Type), i)
		}
		if err != nil {
			return err
		}
		s.modules = append(s.modules, m)
	}
	return nil
}

// pooling makes one vector of those of the tokens. Several modes stand side by side.
type pooling struct {
	modes       []poolingMode
	skipsPrompt bool
}

type poolingMode struct {
	name    string // for --pooling
	inFiles string // as a value of pooling_mode
	oldKey  string
	formula string // of the tokens' vectors and their number
}

// poolingModes are in the order in which the old keys join them.
var poolingModes = []poolingMode{
	{"cls", "cls", "pooling_mode_cls_token", "%[1]s[0]"},
	{"max", "max", "pooling_mode_max_tokens", "amax(%[1]s, axis=0)"},
	{"mean", "mean", "pooling_mode_mean_tokens", "mean(%[1]s, axis=0)"},
	{"mean_sqrt_len", "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", "sum(%[1]s, axis=0) / sqrt(%[2]s)"},
	{"weighted_mean", "weightedmean", "pooling_mode_weightedmean_tokens", "sum(%[1]s * reshape(arange(%[2]s) + 1, %[2]s, 1), axis=0) / (%[2]s * (%[2]s + 1) / 2)"},
	{"last", "lasttoken", "pooling_mode_lasttoken", "%[1]s[-1]"},
}

// Poolings lists the choices of --pooling.
func Poolings() (names []string) {
	for _, mode := range poolingModes {
		names = append(names, mode.name)
	}
	return names
}

func findPoolingMode(name string) (poolingMode, bool) {
	i := slices.IndexFunc(poolingModes, func(mode poolingMode) bool { return mode.name == name || mode.inFiles == name })
	return poolingModes[max(i, 0)], i >= 0
}

// readPooling gives no modes if the files name none.
func (s *settings) readPooling(file string) (p pooling, err error) {
	var keys map[string]any
	if _, err := s.readJSON(file, &keys); err != nil {
		return p, err
	}
	p.skipsPrompt = keys["include_prompt"] == false
	names, isList := keys["pooling_mode"].([]any)
	if name := keys["pooling_mode"]; name != nil && !isList {
		names = []any{name}
	} else if name == nil {
		for _, mode := range poolingModes {
			if keys[mode.oldKey] == true {
				names = append(names, mode.name)
			}
			delete(keys, mode.oldKey)
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if strings.HasPrefix(key, "pooling_mode_") && keys[key] == true {
				names = append(names, key)
			}
		}
	}
	for _, name := range names {
		mode, known := findPoolingMode(fmt.Sprint(name))
		if !known {
			return p, s.faultf(file, "nngen has no pooling %s; set pooling_mode to %s", diag.Quote(fmt.Sprint(name)), diag.Join(Poolings(), "or"))
		}
		p.modes = append(p.modes, mode)
	}
	return p, nil
}

func (p pooling) extend(h *head) error {
	var parts []string
	for _, mode := range p.modes {
		parts = append(parts, fmt.Sprintf(mode.formula, h.last(), tokensSize))
	}
	value := parts[0]
	if len(parts) > 1 {
		value = "concat(" + strings.Join(parts, ", ") + ")"
	}
	h.addFormula("pooled", value)
	h.width *= len(parts)
	return nil
}

// normalize gives a vector the length 1.
type normalize struct{}

func (normalize) extend(h *head) error {
	h.addFormula("normalized", fmt.Sprintf("%s / max(norm(%[1]s), 1e-12)", h.last()))
	return nil
}

// dense is a layer with weights of its own.
type dense struct {
	files
	file string // its config.json

	Inputs     int    `json:"in_features"`
	Outputs    int    `json:"out_features"`
	Activation string `json:"activation_function"`
	Bias       bool
	Residual   bool `json:"use_residual"`
}

var torchActivations = map[string]desc.Activation{
	"Identity": "identity", "Tanh": "tanh", "ReLU": "relu", "GELU": "gelu", "Sigmoid": "sigmoid", "SiLU": "silu",
}

func (s *settings) readDense(file string) (*dense, error) {
	layer := &dense{files: s.files, file: file, Activation: "torch.nn.Tanh", Bias: true}
	switch _, err := s.readJSON(file, layer); {
	case err != nil:
		return nil, err
	case layer.Inputs < 1 || layer.Outputs < 1 || layer.Inputs > desc.MaxWeights/layer.Outputs:
		return nil, s.faultf(file, "it must be there and give a Dense module's in_features and out_features; fetch the file again")
	case layer.activation() == "":
		return nil, s.faultf(file, "nngen has no activation %s; choose another model", diag.Quote(layer.Activation))
	case layer.Residual:
		return nil, s.faultf(file, "nngen does not run a Dense module with use_residual; choose another model")
	}
	return layer, nil
}

func (l *dense) activation() desc.Activation {
	if !strings.HasPrefix(l.Activation, "torch.nn.") {
		return ""
	}
	return torchActivations[path.Ext(l.Activation)[1:]]
}

func (l *dense) extend(h *head) error {
	if l.Inputs != h.width {
		return l.faultf(l.file, "in_features is %d, and what comes before has %d values; the files are not of one model, so fetch them again", l.Inputs, h.width)
	}
	tensors, err := l.readWeights()
	if err != nil {
		return err
	}
	h.add("projected", &desc.Node{Kind: desc.Dense, From: []desc.Slice{{Text: h.last()}}, Units: l.Outputs, Activation: l.activation(), Bias: l.Bias})
	for i, values := range tensors {
		h.weights[h.last()+[]string{".weight", ".bias"}[i]] = func(at int) float64 { return values[at] }
	}
	h.width = l.Outputs
	return nil
}

// readWeights gives the matrix, and the bias if there is one.
func (l *dense) readWeights() ([][]float64, error) {
	file := path.Join(path.Dir(l.file), "model.safetensors")
	_, place, err := l.first(file)
	if err != nil {
		return nil, err
	} else if place == "" {
		return nil, l.faultf(file, "the weights of the Dense module are missing; saving the model again with sentence-transformers writes them")
	}
	data, err := os.ReadFile(place)
	if err != nil {
		return nil, err
	}
	wanted := []safetensors.ModelTensor{{Name: "linear.weight", Shape: []int{l.Outputs, l.Inputs}}}
	if l.Bias {
		wanted = append(wanted, safetensors.ModelTensor{Name: "linear.bias", Shape: []int{l.Outputs}})
	}
	tensors := make([][]float64, len(wanted))
	stored, err := safetensors.OpenTensors(bytes.NewReader(data), int64(len(data)))
	if err == nil {
		err = stored.Read(wanted, 4, func(tensor, _ int, v float64) { tensors[tensor] = append(tensors[tensor], v) })
	}
	if err != nil {
		return nil, l.faultf(file, "%v; fetch the file again", err)
	}
	return tensors, nil
}
