// Package emit prints a plan as a Go package that imports only the standard library.
// It decides nothing about derivatives, and touches no file. A plan comes from [schedule.Parse].
package emit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/nngen-go/nngen/emit/internal/verbatim"
	"github.com/nngen-go/nngen/internal/files/origin"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
)

// Options is what a package needs beyond its plan.
type Options struct {
	Package string   // the package's name
	Flags   []string // those of "nngen gen" that overrode the description, for the files' headers
	Taken   []string // what the user's own files declare, a method as TYPE.NAME; conveniences give way to it
	// Tokenizer is the tokenizer.json that the table [text] names. The functions on text need it, and trained weights.
	Tokenizer []byte
	// Profiled gives each node kernels of its own, and inlines none, so that a profile shows where the time goes.
	Profiled bool
}

// Package returns the package's files by name. Equal arguments give equal bytes.
func Package(plan *schedule.Plan, options Options) (map[string][]byte, error) {
	if !desc.IsPackageName(options.Package) {
		return nil, fmt.Errorf("%q cannot name a Go package; set Package in the options", options.Package)
	}
	p := &printer{
		plan:     plan,
		desc:     plan.Description,
		pkg:      options.Package,
		taken:    options.Taken,
		profiled: options.Profiled,
		header:   origin.Header(plan.Description.Path, options.Flags),
		files:    map[string][]byte{},
		support:  []verbatim.Part{verbatim.Start},
	}
	// The order of these calls is that of the API file: exported names first.
	p.api = p.goFile("nn_model.go", "")
	p.packageDoc()
	p.types()
	if err := p.text(options.Tokenizer); err != nil {
		return nil, err
	}
	p.noise()
	p.stateValues()
	p.fields()
	p.constructor()
	p.compute()
	p.patterns()
	p.labels()
	p.answers()
	p.row()
	if err := p.trained(); err != nil {
		return nil, err
	}
	p.tensors()
	p.bounds()
	p.reach()
	p.starts()
	p.categories()
	p.codec()
	p.selfTest()
	p.copyParts("nn_support.go", p.support...)

	for _, f := range p.goFiles {
		var text bytes.Buffer
		if err := f.Render(&text); err != nil {
			return nil, fmt.Errorf("printing %s: %w", f.name, err)
		}
		p.textFile(f.name, f.constraint, text.Bytes())
	}
	return p.files, nil
}

// A printer collects the files of one package.
type printer struct {
	plan     *schedule.Plan
	desc     *desc.Description
	pkg      string
	header   string
	taken    []string
	profiled bool

	api     *jen.File // what a reader opens first
	support []verbatim.Part
	goFiles []goFile
	files   map[string][]byte
}

// goFile is a file that is rendered once all have been filled.
type goFile struct {
	*jen.File
	name, constraint string
}

// goFile starts a Go file. The constraint is a //go:build expression, or empty.
func (p *printer) goFile(name, constraint string) *jen.File {
	f := jen.NewFile(p.pkg)
	p.goFiles = append(p.goFiles, goFile{f, name, constraint})
	return f
}

// textFile adds a finished file, Go or assembly, under the header and its build constraint.
func (p *printer) textFile(name, constraint string, text []byte) {
	lead := p.header + "\n"
	if constraint != "" {
		lead += "//go:build " + constraint + "\n\n"
	}
	p.files[name] = append([]byte(lead), text...)
}

// need adds parts to the file of helpers, each once.
func (p *printer) need(parts ...verbatim.Part) {
	for _, part := range parts {
		if !slices.Contains(p.support, part) {
			p.support = append(p.support, part)
		}
	}
}

// copyParts adds a file of code that is the same for every network.
func (p *printer) copyParts(name string, parts ...verbatim.Part) {
	p.textFile(name, "", verbatim.File(p.pkg, parts...))
}

// float is the Go type of values and weights.
func (p *printer) float() *jen.Statement { return jen.Id(string(p.desc.Precision)) }

// declare adds a declaration to f, under its doc comment. See commentLines for doc's form.
func declare(f *jen.File, doc string, declaration jen.Code) {
	for _, line := range commentLines(doc) {
		f.Comment(line)
	}
	f.Add(declaration)
	f.Line()
}

// method begins a method of Weights, up to its name.
func method(name string) *jen.Statement {
	return jen.Func().Params(jen.Id("w").Op("*").Id("Weights")).Id(name)
}

// pointer is a parameter that points to a named type.
func pointer(name, to string) *jen.Statement { return jen.Id(name).Op("*").Id(to) }

// rows is the body of a composite literal with one item on each line.
func rows(items []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

// commentLines spells text as // comments. Each of its lines is wrapped, unless it begins
// with a tab, as a table or an example does. Users' text in it must have been quoted.
func commentLines(text string) (lines []string) {
	const width = 96
	for paragraph := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(paragraph, "\t") {
			lines = append(lines, "//"+paragraph)
			continue
		}
		line := "//"
		for word := range strings.FieldsSeq(paragraph) {
			if line != "//" && len(line)+len(word) >= width {
				lines, line = append(lines, line), "//"
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return lines
}
