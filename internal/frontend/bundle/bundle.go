// Package bundle copies a package of ours into a generated one, which may import only the standard library.
package bundle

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

// Source joins some files as one formatted file of the package pkg. It puts a prefix before each top-level name,
// which keeps it from the user's names and from the rest of the package. No field or method may have such a name.
func Source(pkg, prefix string, sources embed.FS, files ...string) []byte {
	var imports []string
	var declarations strings.Builder
	names := map[string]bool{}
	for _, name := range files {
		data, _ := sources.ReadFile(name)
		text := strings.ReplaceAll(string(data), "\r\n", "\n") // from a checkout on Windows
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			panic(err)
		}
		for _, spec := range file.Imports {
			imports = append(imports, spec.Path.Value)
		}
		preamble := file.Name.End()
		if len(file.Imports) > 0 {
			preamble = file.Decls[0].End()
		}
		declarations.WriteString(text[preamble:])
		addDeclared(names, file)
	}
	slices.Sort(imports)
	source, err := format.Source(fmt.Appendf(nil, "package %s\n\nimport (\n%s\n)\n%s",
		pkg, strings.Join(slices.Compact(imports), "\n"), withPrefix(declarations.String(), prefix, names)))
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

func withPrefix(source, prefix string, names map[string]bool) string {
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
			out.WriteString(source[copied:at] + prefix + strings.ToUpper(text[:1]))
			copied = at + 1
		}
		last = kind
	}
	return out.String() + source[copied:]
}
