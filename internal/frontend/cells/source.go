// Package cells reads what a table's cells hold: numbers, categories and dates, as people and programs spell them.
//
// Generated packages get a copy of it, so that they read and encode a row as training did. So all files but this one
// and unicode.go must build with Go 1.22 and the standard library. The copy puts nnCell before each top-level name,
// which no field or method may therefore have.
package cells

import (
	"embed"

	"github.com/nngen-go/nngen/internal/frontend/bundle"
)

//go:embed text.go number.go fold.go categories.go date.go clock.go zone.go calendar.go json.go past.go ids.go
var sources embed.FS

// Needs says what a copy must be able to read, beyond numbers.
type Needs struct{ Categories, Dates, JSON, Past, IDs bool }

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
	if n.IDs {
		files = append(files, "ids.go")
	}
	if n.Past {
		files = append(files, "past.go")
	}
	return files
}

// Source is a copy of this package, as one formatted file of the package pkg.
func Source(pkg string, needs Needs) []byte {
	return bundle.Source(pkg, "nnCell", sources, needs.files()...)
}
