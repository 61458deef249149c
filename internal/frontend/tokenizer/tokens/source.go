// Package tokens runs a compiled tokenizer. A text streams through a list of steps, each of which holds back
// only what the text to come could change. A model then cuts each word into tokens.
//
// Generated packages get a copy of the files that their tokenizer needs. So all but this one and build.go
// must build with Go 1.22 and the standard library, and each step and model has the file of its name.
package tokens

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/bundle"
)

// Prefix begins each top-level name of a copy.
const Prefix = "nnTok"

//go:embed tokenizer.go stream.go table.go
//go:embed added.go bytelevel.go compose.go mapping.go pattern.go precompiled.go prepend.go reorder.go replace.go split.go strip.go
//go:embed bpe.go fallback.go unigram.go wordpiece.go
var sources embed.FS

// Source is a copy of what some types of this package need, as one formatted file of the package pkg.
func Source(pkg string, types []string) []byte {
	files := []string{"tokenizer.go", "stream.go", "table.go"}
	for _, name := range types {
		file := strings.ToLower(name) + ".go"
		_, err := fs.Stat(sources, file)
		if err == nil && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return bundle.Source(pkg, Prefix, sources, files...)
}
