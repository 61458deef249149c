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
	"github.com/nngen-go/nngen/internal/desc"
	"github.com/nngen-go/nngen/internal/diag"
	"github.com/nngen-go/nngen/internal/weightfile"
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
}

// Package is a generated package that is known to fit its folder.
type Package struct {
	Name, Dir string
	Files     map[string][]byte

	previous map[string][]byte // what nngen wrote there before
}

// Prepare generates the package that r asks for, and writes nothing.
func Prepare(r Request) (*Package, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	d, err := desc.Load(r.Path)
	if err != nil {
		return nil, err
	}
	flags := r.override(d)
	trained, err := readTrained(d)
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
	files, err := compile(d, trained, emit.Options{Package: name, Flags: flags})
	if err != nil {
		return nil, err
	}
	if err := f.admit(d.Path, name, files); err != nil {
		return nil, err
	}
	return &Package{Name: name, Dir: f.dir, Files: files, previous: f.generated}, nil
}

func (r Request) check() error {
	var faults []error
	if r.Package != "" && !isPackageName(r.Package) {
		faults = append(faults, fmt.Errorf("--package: %q cannot name a Go package; try %s", r.Package, toPackageName(r.Package)))
	}
	return errors.Join(append(faults,
		checkChoice("--precision", string(r.Precision), string(desc.Float32), string(desc.Float64)),
		checkChoice("--mode", string(r.Mode), string(desc.Auto), string(desc.Forward), string(desc.Reverse)),
	)...)
}

func checkChoice(flag, value string, choices ...string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s cannot be %q; use one of %s", flag, value, strings.Join(choices, ", "))
}

// override lays r over d, and returns the flags that made a difference. The package's name is
// not among them, since a folder keeps its own.
func (r Request) override(d *desc.Description) (flags []string) {
	if r.Package != "" && d.Package != "" && r.Package != d.Package {
		flags = append(flags, "--package", r.Package)
	}
	if r.Precision != "" && r.Precision != d.Precision {
		d.Precision, flags = r.Precision, append(flags, "--precision", string(r.Precision))
	}
	if r.Mode != "" && r.Mode != d.Mode {
		d.Mode, flags = r.Mode, append(flags, "--mode", string(r.Mode))
	}
	return flags
}

func readTrained(d *desc.Description) (map[string][]float64, error) {
	if d.Weights == "" {
		return nil, nil
	}
	path := d.Resolve(d.Weights)
	trained, err := weightfile.Read(path, d)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(d.Path, d.Line("weights"),
			"the weights file %s does not exist; run \"nngen train %s\" to write it, or remove this key to generate without trained weights",
			path, d.Path)
	}
	return trained, err
}
