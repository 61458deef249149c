// Package cells reads what a table's cells hold: numbers, categories and dates, as people and programs spell them.
//
// Generated packages get a copy of it, so that they read and encode a row as training did. So all files but this one
// and unicode.go must build with Go 1.22 and the standard library. The copy puts nnCell before each top-level name,
// which no field or method may therefore have.
package cells

import (
	"embed"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

//go:embed text.go number.go fold.go categories.go date.go clock.go zone.go calendar.go json.go
var sources embed.FS

// Needs says what a copy must be able to read, beyond numbers.
type Needs struct{ Categories, Dates, JSON bool }

func (n Needs) files() []string {
	files := []string{"text.go", "number.go"}
	if n.Categories {
		files = append(files, "fold.go", "categories.go")
	}
	if n.Dates {
		files = append(files, "date.go", "clock.go", "zone.go", "calendar.go")
	}
	if n.JSON {
		files = append(files, "json.go")
	}
	return files
}

// Source is a copy of this package, as one formatted file of the package pkg.
func Source(pkg string, needs Needs) []byte {
	var imports []string
	var declarations strings.Builder
	names := map[string]bool{}
	for _, name := range needs.files() {
		data, _ := sources.ReadFile(name)
		text := strings.ReplaceAll(string(data), "\r\n", "\n") // from a checkout on Windows
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		for _, spec := range file.Imports {
			imports = append(imports, spec.Path.Value)
		}
		declarations.WriteString(text[file.Decls[0].End():]) // what follows the imports
		addDeclared(names, file)
	}
	slices.Sort(imports)
	source, err := format.Source(fmt.Appendf(nil, "package %s\n\nimport (\n%s\n)\n%s",
		pkg, strings.Join(slices.Compact(imports), "\n"), withPrefix(declarations.String(), names)))
	if err != nil {
		panic(err)
	}
	return source
}

func addDeclared(names map[string]bool, file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv == nil {
				names[n.Name.Name] = true
			}
			return false
		case *ast.TypeSpec:
			names[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		}
		return true
	})
}

var commentSubject = regexp.MustCompile(`^// (\w+)`)

// withPrefix puts nnCell before the names, which keeps them from the user's and from the rest of the package.
func withPrefix(source string, names map[string]bool) string {
	var (
		s      scanner.Scanner
		out    strings.Builder
		copied int
	)
	file := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	for last := token.ILLEGAL; last != token.EOF; {
		pos, kind, text := s.Scan()
		at := file.Offset(pos)
		if m := commentSubject.FindStringSubmatch(text); kind == token.COMMENT && m != nil {
			at, text = at+len("// "), m[1]
		}
		if names[text] && last != token.PERIOD {
			out.WriteString(source[copied:at] + "nnCell" + strings.ToUpper(text[:1]))
			copied = at + 1
		}
		last = kind
	}
	return out.String() + source[copied:]
}
