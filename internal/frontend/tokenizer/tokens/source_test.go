package tokens

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/gotool"
)

func TestEachPartCanBeCopiedAlone(t *testing.T) {
	config := types.Config{Importer: gotool.Importer(), GoVersion: "go1.22"}
	for _, names := range []string{
		"Added", "ByteLevel", "Compose", "Mapping", "Precompiled Mapping", "Prepend", "Reorder", "Replace Pattern",
		"Split Pattern", "Strip", "BPE Fallback", "Unigram Fallback", "WordPiece",
	} {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, names, Source("p", strings.Fields(names)), 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := config.Check("p", files, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if !strings.HasPrefix(name, Prefix) || name == Prefix+"WordPiece" && names != "WordPiece" {
				t.Errorf("the copy for %s declares %s", names, name)
			}
		}
	}
}
