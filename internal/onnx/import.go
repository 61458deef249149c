// Package onnx imports ONNX models as descriptions and weights.
//
// It runs the graph on the symbolic tensors of package draft, which folds constants and writes the
// description. Each operator is a short function over those, listed in operators.go. What a
// description cannot express exactly is refused.
package onnx

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// Imported is a model as nngen describes it.
type Imported struct {
	Description *desc.Description
	Notes       []string // what the user should know of the result; they head the description too

	Sources   []string // the files of the model, which Write never replaces
	Tokenizer []byte   // what Write puts into the file that [text] names

	network  *network
	comments desc.Comments
}

// Import reads the ONNX model at path for a description that will lie at target.
func Import(path, target string, options Options) (*Imported, error) {
	model, err := onnxfile.Read(path)
	if err != nil {
		return nil, err
	}
	return ImportModel(model, path, target, options)
}

// ImportModel is Import for a model that has been read from path.
func ImportModel(model *onnxfile.Model, path, target string, options Options) (*Imported, error) {
	m, err := fromModel(model, path, target, options)
	if err != nil {
		return nil, err
	}
	if err := m.fitGen(options.Generate != nil); err != nil {
		return nil, beyondLimits(err, target, options).in(path)
	}
	return m, nil
}

func fromModel(model *onnxfile.Model, path, target string, options Options) (*Imported, error) {
	net, r := convert(model, options)
	if r != nil {
		return nil, r.in(path)
	}
	if err := options.setKeys(net.description); err != nil {
		return nil, err
	}
	if options.Extend != nil {
		notes, err := options.Extend(net.description, net.weights)
		if err != nil {
			return nil, err
		}
		net.notes = append(net.notes, notes...)
	}
	name := filepath.Base(target)
	net.description.Weights = strings.TrimSuffix(name, filepath.Ext(name)) + ".safetensors"
	header := append([]string{"Imported from " + cmp.Or(options.Origin, strconv.Quote(filepath.Base(path))) + "."}, net.notes...)
	comments := desc.Comments{"": strings.Join(header, "\n")}
	if options.Generate == nil && !net.description.Generates(desc.GenGradient) {
		comments["generate"] = `add "gradient" for the derivative by the weights`
	}
	m := &Imported{Notes: net.notes, Sources: append(model.SideFiles, path), network: net, comments: comments}
	if err := m.parse(target); err != nil {
		return nil, beyondLimits(err, target, options).in(path)
	}
	return m, nil
}

// parse checks the description as it will be written.
func (m *Imported) parse(target string) (err error) {
	m.Description, err = desc.Parse(target, desc.Format(m.network.description, m.comments))
	return err
}

// Values yields the weights of one of the description's tensors, in row-major order.
func (m *Imported) Values(t desc.Tensor) iter.Seq[float64] {
	at := m.network.weights[t.Name()]
	return func(yield func(float64) bool) {
		for i := range t.Len() {
			if !yield(at(i)) {
				return
			}
		}
	}
}

// WeightsPath is where Write puts the weights.
func (m *Imported) WeightsPath() string { return m.Description.Resolve(m.Description.Weights) }

// Write saves the description and its weights file, both or neither. Only force replaces what has changed since an import.
func (m *Imported) Write(force bool) error {
	d := m.Description
	if filepath.Base(d.Path) == d.Weights {
		return fmt.Errorf("%s: that is the name of the weights file; give -o a name that ends in .toml", d.Path)
	}
	for _, source := range m.Sources {
		if sameFile(source, d.Path) || sameFile(source, m.WeightsPath()) {
			return fmt.Errorf("%s: writing would replace this part of the model; give -o another name", source)
		}
	}
	files := seal.Network{Command: "import", Force: force, Path: d.Path, Source: d.Source, Weights: weightfile.Stream(m.WeightsPath(), d, m.Values)}
	if d.Text != nil {
		files.TokenizerPath, files.Tokenizer = d.Resolve(d.Text.Tokenizer), m.Tokenizer
	}
	return files.Write()
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
