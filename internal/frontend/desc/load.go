package desc

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/shapes"
)

// otherFiles holds the mend for the files that are given in a description's place, by their ending.
var otherFiles = map[string]string{
	".csv":         `this is a table; "nngen init" writes a description for it`,
	".tsv":         `this is a table; "nngen init" writes a description for it`,
	".onnx":        `this is an ONNX model; "nngen import" writes a description for it`,
	".safetensors": "this is a weights file; give the description that names it",
}

// Load reads and checks the description in a file.
func Load(path string) (*Description, error) {
	if mend, ok := otherFiles[strings.ToLower(filepath.Ext(path))]; ok {
		return nil, diag.Errorf(path, 0, "%s", mend)
	}
	src, err := readAtMost(path, MaxBytes+1)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w; give the path of a description, such as net.toml", path, pathErr.Err)
	} else if err != nil {
		return nil, err
	}
	return Parse(path, src)
}

func readAtMost(path string, size int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, size))
}

// Parse checks the description src, which stands or will stand at path. Its error holds every fault.
func Parse(path string, src []byte) (*Description, error) {
	return ParseWith(path, src, nil)
}

// ParseWith is Parse for a description whose vocabularies some columns hold already, so that their files need not exist yet.
func ParseWith(path string, src []byte, known []Column) (*Description, error) {
	return parse(path, src, known, func(s shapes.Size) shapes.Size { return s })
}

// parse lets narrow change the range of each size.
func parse(path string, src []byte, known []Column, narrow func(shapes.Size) shapes.Size) (*Description, error) {
	if len(src) > MaxBytes {
		return nil, diag.Errorf(path, 1, "the description is over the limit of 8 MiB; keep large tensors in a weights file")
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(src))
	if err != nil {
		return nil, diag.Errorf(path, 1, "%v; save the file as UTF-8", err)
	}
	// A checkout with other line ends is the same description, with the same generated code.
	text = strings.ReplaceAll(text, "\r\n", "\n")

	r := &reader{Description: &Description{Path: path, Source: []byte(text)}, byName: map[string]*pending{}, known: known}
	top, err := r.decode(text)
	if err != nil {
		return nil, err
	}
	r.read(top, narrow)
	if err := r.faults.Err(); err != nil {
		return nil, err
	}
	return r.Description, nil
}

// Override lays the flags --precision and --mode over d. An empty one changes nothing.
func (d *Description) Override(precision Precision, mode Mode) error {
	if err := errors.Join(checkFlag("precision", precision, Precisions), checkFlag("mode", mode, Modes)); err != nil {
		return err
	}
	d.Precision, d.Mode = cmp.Or(precision, d.Precision), cmp.Or(mode, d.Mode)
	var faults diag.List
	d.checkRange(&faults)
	return faults.Err()
}

// OverrideProducts gives d those that a flag lists, in place of its own.
func (d *Description) OverrideProducts(products []Product) error {
	if len(products) == 0 || slices.Contains(products, "") {
		return errors.New("--generate needs a list, such as forward,team")
	}
	for _, p := range products {
		if err := checkFlag("generate", p, Products); err != nil {
			return err
		}
		if err := cmp.Or(d.checkProductWithState(p, d.Window > 0), d.checkProductWithSlices(p)); err != nil {
			return fmt.Errorf("--generate: %s: %w", d.Path, err)
		}
	}
	d.Generate = products
	return nil
}

func checkFlag[S ~string](name string, value S, choices []S) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("--%s cannot be %q; use %s", name, value, diag.Join(choices, "or"))
}

// reader fills a Description. It goes on after a fault, to find the others.
type reader struct {
	*Description
	faults  diag.List
	lines   []string   // of the source, once a fault has needed them
	pending []*pending // the inputs, the states and then the nodes, in the file's order
	byName  map[string]*pending
	known   []Column // whose vocabularies need no reading

	cyclic bool // some nodes read each other
	terms  int  // in all formulas so far

	// misnamed is set once an input lacks a sound name. An unknown name may then mean that input.
	misnamed bool
}

func (r *reader) decode(text string) (*table, error) {
	marks, err := markKeys(r.Path, text)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	meta, err := toml.Decode(text, &values)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, r.syntaxError(syntax)
	} else if err != nil {
		return nil, diag.Errorf(r.Path, 1, "%v", err)
	}
	r.places = locate(meta.Keys(), marks)
	return &table{r: r, values: values}, nil
}

func (r *reader) read(top *table, narrow func(shapes.Size) shapes.Size) {
	if v, ok := top.integer("version", 1, maxInteger); ok && v != version {
		top.faultf("version", "the description has version %d, and this nngen reads version %d; update nngen", v, version)
		return
	}
	if nodes, _ := top.values["node"].(map[string]any); len(nodes) > MaxNodes {
		top.faultf("node", tooManyNodes)
		return
	}
	r.readSettings(top)
	r.readSizes(top.table("sizes", "[sizes]"), narrow)
	r.readInputs(top)
	r.readStates(top)
	r.readNodes(top)
	r.resolve()
	r.readOutputs(top)
	r.readProducts(top)
	r.readLoss(top.table("loss", "[loss]"))
	r.readLabels(top)
	r.readForecast(top)
	r.readColumns(top)
	r.checkSlices(top)
	r.readText(top)
	r.checkDropout()
	r.addScaling()
	r.findShared()
	r.checkWeights()
	r.readWeightNames(top.table("weight_names", "[weight_names]"))
	r.readTrain(top.table("train", "[train]"))
	r.checkRange(&r.faults)
	r.checkForecast(top)
	top.refuseUnknownKeys()
}

// IsPackageName reports whether a package of that name can be built and used. Go lets nothing
// be imported as init, and the go command ignores the files of a package documentation.
func IsPackageName(name string) bool {
	return token.IsIdentifier(name) && !slices.Contains([]string{"_", "init", "documentation"}, name)
}

func (r *reader) readSettings(top *table) {
	var ok bool
	r.Package, ok = top.text("package")
	if ok && !IsPackageName(r.Package) {
		top.faultf("package", "%s cannot name a Go package; use letters and digits, and no word that Go reserves", diag.Quote(r.Package))
	}
	r.Precision, _ = choice(top, "precision", Precisions)
	r.Mode, _ = choice(top, "mode", Modes)
	r.Weights, _ = top.text("weights")
	if names, ok := top.list("backends"); ok {
		r.Backends = []Backend{}
		for _, name := range names {
			if !slices.Contains(Backends, Backend(name)) {
				top.faultf("backends", "there is no back end %s; use %s, or [] for portable Go alone", diag.Quote(name), diag.Join(Backends, "or"))
			} else if !r.HasBackend(Backend(name)) {
				r.Backends = append(r.Backends, Backend(name))
			}
		}
	}
}

func (r *reader) readProducts(top *table) {
	r.readWindow(top)
	names, ok := top.list("generate")
	if !ok {
		r.Generate = r.UsualProducts()
	} else if len(names) == 0 {
		top.faultf("generate", `generate is empty; list at least "forward"`)
	}
	for _, name := range names {
		if p := Product(name); !slices.Contains(Products, p) && p != GenAdam {
			top.faultf("generate", "cannot generate %s; %s", diag.Quote(name), diag.Suggest(name, Products))
		} else if !r.Generates(p) {
			if err := cmp.Or(r.checkProductWithState(p, top.has("window")), r.checkProductWithSlices(p)); err != nil {
				top.faultf("generate", "%v", err)
			}
			r.Generate = append(r.Generate, p)
		}
	}
}

// checkWeights names the node at which their limit is passed.
func (r *reader) checkWeights() {
	var weights int64
	for _, n := range r.pending {
		for _, t := range n.Tensors {
			if weights += int64(t.Len()); weights > MaxWeights {
				n.faultf("", "with %s of shape %s, the network passes the limit of 400 million weights; use smaller nodes", t.Name(), FormatShape(t.Shape))
				return
			}
		}
	}
}
