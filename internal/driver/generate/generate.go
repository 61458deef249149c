// Package generate takes a description to a package: in memory, or in a folder that may also
// hold the user's own files.
package generate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/schedule"
)

// Files returns the files of d's package by name. It reads no file: trained holds the
// row-major weights of each tensor to embed, or is nil.
func Files(d *desc.Description, trained map[string][]float64, pkg string) (map[string][]byte, error) {
	return compile(d, trained, emit.Options{Package: pkg})
}

func compile(d *desc.Description, trained map[string][]float64, options emit.Options) (map[string][]byte, error) {
	plan, err := schedule.Build(d, trained)
	if err != nil {
		return nil, err
	}
	return emit.Package(plan, options)
}

// Request names a description, and what overrides it. All but Path may be empty.
type Request struct {
	Path      string
	Dir       string
	Package   string
	Precision desc.Precision
	Mode      desc.Mode
	Generate  []string
}

// Package is a generated package that is known to fit its folder.
type Package struct {
	Name, Dir string
	Files     map[string][]byte

	description string            // its path
	previous    map[string][]byte // what nngen wrote there before
}

// Prepare generates the package that r asks for, and writes nothing.
func Prepare(r Request) (*Package, error) {
	d, flags, err := r.load()
	if err != nil {
		return nil, err
	}
	if d.Weights == "" && d.Generates(desc.GenTeam) {
		return nil, diag.Errorf(d.Path, d.Line("generate"),
			`a team predicts with trained weights, and there are none; name their file with the key weights, or leave out "team"`)
	}
	trained, err := ReadTrained(d)
	if err != nil {
		return nil, err
	}
	tokenizer, err := ReadTokenizer(d)
	if err != nil {
		return nil, err
	}
	f, err := readFolder(cmp.Or(r.Dir, defaultFolder(r.Path)))
	if err != nil {
		return nil, err
	}
	name, err := f.packageName(cmp.Or(r.Package, d.Package))
	if err != nil {
		return nil, err
	}
	files, err := compile(d, trained, emit.Options{Package: name, Flags: flags, Taken: f.declared(name), Tokenizer: tokenizer})
	if err != nil {
		return nil, err
	}
	if err := f.admit(d.Path, name, files); err != nil {
		return nil, err
	}
	return &Package{Name: name, Dir: f.dir, Files: files, description: d.Path, previous: f.generated}, nil
}

// load reads the description and lays r over it. flags are those that made a difference; the
// package's name is among them only if the description has another, since a folder keeps its own.
func (r Request) load() (d *desc.Description, flags []string, err error) {
	if d, err = desc.Load(r.Path); err != nil {
		return nil, nil, err
	}
	note := func(flag, asked, described string) {
		if asked != "" && described != "" && asked != described {
			flags = append(flags, flag, asked)
		}
	}
	note("--package", r.Package, d.Package)
	note("--precision", string(r.Precision), string(d.Precision))
	note("--mode", string(r.Mode), string(d.Mode))
	if r.Package != "" && !desc.IsPackageName(r.Package) {
		err = fmt.Errorf("--package: %q cannot name a Go package; try %s", r.Package, toPackageName(r.Package))
	}
	if r.Generate != nil {
		products := make([]desc.Product, len(r.Generate))
		for i, name := range r.Generate {
			products[i] = desc.Product(name)
		}
		if !slices.Equal(products, d.Generate) {
			flags = append(flags, "--generate", strings.Join(r.Generate, ","))
		}
		err = errors.Join(err, d.OverrideProducts(products))
	}
	return d, flags, errors.Join(err, d.Override(r.Precision, r.Mode))
}

// ReadTrained gives the row-major weights of each tensor from the file that d names, or nil if it names none.
func ReadTrained(d *desc.Description) (map[string][]float64, error) {
	if d.Weights == "" {
		return nil, nil
	}
	path := d.Resolve(d.Weights)
	trained, err := weightfile.Read(path, d)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(d.Path, d.Line("weights"),
			"the weights file %s does not exist; run \"nngen train %s\" to write it, or remove this key to generate without trained weights",
			path, d.Path)
	} else if err != nil {
		return nil, err
	}
	pins, err := weightfile.Pins(path)
	pins.FollowLoss(d)
	d.Train.Decimal = cmp.Or(d.Train.Decimal, pins.Decimal)
	return trained, err
}
