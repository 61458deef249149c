package generate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"iter"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// scope is the names that a generated package claims.
type scope struct {
	declared map[string]bool // at package level; a method or field is TYPE.NAME
	used     map[string]bool // imports and predeclared names, which no declaration may hide
	assembly bool
}

// findClashes reports whatever in the user's part of the package pkg would break beside files.
func (f *folder) findClashes(faults *diag.List, pkg string, files map[string][]byte) error {
	neighbours := slices.DeleteFunc(slices.Clone(f.sources), func(s source) bool { return s.Name.Name != pkg })
	if len(neighbours) == 0 {
		return nil
	}
	claimed, err := scopeOf(files)
	if err != nil {
		return err
	}
	fault := func(pos token.Pos, what string) {
		at := f.positions.Position(pos)
		faults.Addf(at.Filename, at.Line, "%s, or give the network a folder of its own with -o", what)
	}
	for _, s := range neighbours {
		for name, pos := range declarations(s.File) {
			if claimed.declared[name] {
				fault(pos, name+" is also declared by the generated code; rename it")
			} else if claimed.used[name] {
				fault(pos, name+" would hide the "+name+" that the generated code uses; rename it")
			}
		}
		for _, spec := range s.Imports {
			if name := importName(spec); claimed.declared[name] {
				fault(spec.Pos(), "the import "+name+" is also declared by the generated code; rename it")
			} else if name == "C" && claimed.assembly {
				fault(spec.Pos(), "a package that uses cgo cannot hold Go assembly; move this file")
			}
		}
	}
	return nil
}

// declared lists the names in the user's part of the package pkg.
func (f *folder) declared(pkg string) (names []string) {
	for _, s := range f.sources {
		if s.Name.Name == pkg {
			for name := range declarations(s.File) {
				names = append(names, name)
			}
		}
	}
	return names
}

func scopeOf(files map[string][]byte) (scope, error) {
	s := scope{declared: map[string]bool{}, used: map[string]bool{}}
	for name, content := range files {
		s.assembly = s.assembly || path.Ext(name) == ".s"
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, content, parser.SkipObjectResolution)
		if err != nil {
			return s, err
		}
		for name := range declarations(file) {
			s.declared[name] = true
		}
		for _, spec := range file.Imports {
			s.used[importName(spec)] = true
		}
		for node := range ast.Preorder(file) {
			if id, ok := node.(*ast.Ident); ok && types.Universe.Lookup(id.Name) != nil {
				s.used[id.Name] = true
			}
		}
	}
	delete(s.declared, "_")
	delete(s.declared, "init")
	delete(s.used, "_")
	return s, nil
}

// declarations yields the names that file adds to its package, a method or field as TYPE.NAME.
func declarations(file *ast.File) iter.Seq2[string, token.Pos] {
	return func(yield func(string, token.Pos) bool) {
		more := true
		add := func(prefix string, names ...*ast.Ident) {
			for _, id := range names {
				more = more && yield(prefix+id.Name, id.Pos())
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.File, *ast.GenDecl:
				return true
			case *ast.FuncDecl:
				add(receiverPrefix(node), node.Name)
			case *ast.ValueSpec:
				add("", node.Names...)
			case *ast.TypeSpec:
				add("", node.Name)
				if fields, ok := node.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						add(node.Name.Name+".", field.Names...)
					}
				}
			}
			return false
		})
	}
}

func receiverPrefix(fn *ast.FuncDecl) string {
	if fn.Recv.NumFields() == 0 {
		return ""
	}
	receiver := fn.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return types.ExprString(receiver) + "."
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	imported, _ := strconv.Unquote(spec.Path.Value)
	return path.Base(majorVersion.ReplaceAllString(imported, ""))
}
