// Package textmodel imports a model that reads text, from its files as Hugging Face lays them out.
//
// Package onnx imports the network. This one reads the settings around it, turns them into the table [text] and
// into nodes after the network's own, and takes the tokenizer along.
package textmodel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/ir"
)

// Options are the flags of the import command, as they are written. Each may be empty.
type Options struct {
	onnx.Options
	File, Task, Pooling, Prompt string
	Normalize                   bool
}

// importer is a model's settings, with what the user has chosen and what follows from both.
type importer struct {
	*settings
	Options
	text     desc.Text
	hasTypes bool   // the texts of the task have type ids other than 0
	network  string // the ONNX file
	output   string // the value in it that counts
}

// Import reads a model for a description that will lie at target.
func Import(ctx context.Context, source Source, target string, options Options) (*onnx.Imported, error) {
	s, err := readSettings(files{ctx, source})
	if err != nil {
		return nil, err
	}
	im := &importer{settings: s, Options: options}
	name := filepath.Base(target)
	im.text.Tokenizer = strings.TrimSuffix(name, filepath.Ext(name)) + ".tokenizer.json"
	flags, notes, err := im.applyOptions()
	if err != nil {
		return nil, err
	}
	tokenizer, err := im.readTokenizer() // before the long download
	if err != nil {
		return nil, err
	}
	im.hasTypes = tokenizer.hasTypes(im.text.Task)
	model, path, err := im.readNetwork()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(im.bindInputs(model.Graph, &flags), im.chooseOutput(model.Graph)); err != nil {
		return nil, err
	}
	flags.Outputs, flags.Origin = []string{im.output}, im.origin()
	flags.Extend = func(d *desc.Description, weights draft.Weights) ([]string, error) {
		d.Text, d.Labels, d.Loss = &im.text, nil, desc.Loss{}
		arrangeInputs(d)
		h := &head{Description: d, weights: weights, notes: notes}
		err := cmp.Or(im.checkLength(d), im.finish(h))
		return h.notes, err
	}
	imported, err := onnx.ImportModel(model, path, target, flags)
	if err != nil {
		return nil, err
	}
	if err := ir.CheckTokenizer(imported.Description, tokenizer.Compiled); err != nil {
		return nil, im.faultf(tokenizer.file, "%v", err)
	}
	imported.Tokenizer = tokenizer.data
	if folder, ok := source.(Folder); ok {
		imported.Sources = append(imported.Sources, filepath.Join(string(folder), "model.safetensors"))
	}
	return imported, nil
}

// applyOptions settles all that needs no more than the settings, and gives the first flags for the network.
func (im *importer) applyOptions() (flags onnx.Options, notes []string, err error) {
	flags = im.Options.Options
	im.text.Task, err = im.task(im.Options)
	switch {
	case err != nil:
		return flags, nil, err
	case flags.Shapes != nil || flags.Sets != nil || flags.States != nil || flags.Ranges != nil:
		return flags, nil, errors.New("--shape, --set, --state and --range are for a bare ONNX file, and a text fills a model's inputs; leave them out, or name that file")
	case im.text.Task != desc.Embed && (im.Pooling != "" || im.Normalize || im.Prompt != ""):
		return flags, nil, fmt.Errorf("--pooling, --normalize and --prompt are for embeddings, and the task is %q; leave them out", im.text.Task)
	case im.File != "" && !fs.ValidPath(im.File):
		return flags, nil, fmt.Errorf("--file: %q is not a name within the model; write one such as onnx/model_quantized.onnx", im.File)
	case len(flags.Sizes) > 1 || len(flags.Sizes) == 1 && !strings.HasPrefix(flags.Sizes[0], tokensSize+"=1.."):
		return flags, nil, errors.New("--size: a text model has one size, which begins at 1; write it as tokens=1..128")
	case flags.Sizes == nil:
		tokens, file := im.length()
		if tokens == 0 {
			return flags, nil, fmt.Errorf("%s: its files do not say how many tokens the model reads; add that, as in --size tokens=1..512", im.source)
		}
		flags.Sizes = []string{fmt.Sprintf("%s=1..%d", tokensSize, tokens)}
		notes = append(notes, fmt.Sprintf("The network reads up to %d tokens at once, as %s says; --size tokens=1..N changes that.", tokens, file))
	}
	return flags, notes, cmp.Or(im.prompts(&im.text, im.Prompt), im.overridePooling(), im.checkPrompts())
}

// pooling has no modes if nothing has named any.
func (im *importer) pooling() pooling {
	if im.modules == nil {
		return pooling{}
	}
	return im.modules[0].(pooling)
}

func (im *importer) overridePooling() error {
	if im.Pooling == "" {
		return nil
	}
	mode, known := findPoolingMode(im.Pooling)
	if !known {
		return fmt.Errorf("--pooling cannot be %q; use %s", im.Pooling, diag.Join(Poolings(), "or"))
	}
	p := im.pooling()
	p.modes = []poolingMode{mode}
	im.modules = slices.Replace(im.modules, 0, min(1, len(im.modules)), module(p))
	return nil
}

func (im *importer) checkPrompts() error {
	if im.pooling().skipsPrompt && im.text.Prompts != nil {
		return im.faultf(modulesFile, "its Pooling has include_prompt = false, and nngen pools all tokens; choose another model")
	}
	return nil
}

func (im *importer) checkLength(d *desc.Description) error {
	if d.MaxTokens() > im.positions() {
		return fmt.Errorf("--size: the network has positions for %d tokens, not %d; give it at most those", im.positions(), d.MaxTokens())
	}
	return nil
}

// origin is the same on every machine, and for a model from the hub names the commit.
func (im *importer) origin() string {
	from := im.source.String()
	if folder, ok := im.source.(Folder); ok {
		path, _ := filepath.Abs(string(folder))
		from = "the folder " + strconv.Quote(filepath.Base(path))
	}
	return from + ", file " + strconv.Quote(im.network)
}
