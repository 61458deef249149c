// Package layers holds the module's imports to one direction.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/nngen-go/nngen/"

// layers lists folders from the bottom. But for tests, a file may import its own layer and those before it.
var layers = []string{
	"internal/shapes",
	"internal/frontend",
	"ir",
	"internal/training",
	"internal/files",
	"schedule",
	"runtime",
	"emit",
	"internal/onnx",
	"internal/driver",
	"cmd",
	"internal/dev",
	"golden",
	"examples",
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return strings.HasPrefix(folder+"/", layer+"/") })
}

func TestImportsPointDown(t *testing.T) {
	t.Chdir("../../..")
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours && (layerOf(folder) < 0 || layerOf(folder) > layerOf(path.Dir(name))) {
				t.Errorf("%s imports %s, but the list of layers does not put that below it", name, folder)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
