// Package verbatim holds the code that is the same in every generated package. It is kept as
// Go, so that it is compiled and checked here, and its files are copied as they stand.
// They must build with Go 1.22, and may use only the names in model.go and textmodel.go.
package verbatim

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Part is a file of this package that can be copied.
type Part string

// The parts. Every package has Start, which the others may use.
const (
	Start    Part = "start.go"
	Aligned  Part = "aligned.go"
	Codec    Part = "codec.go"
	Columns  Part = "columns.go"
	Embedded Part = "embedded.go"
	Largest  Part = "largest.go"
	Kernels  Part = "kernels.go"
	Math32   Part = "math32.go"
	Math64   Part = "math64.go"
	Narrow   Part = "narrow.go"
	OffStack Part = "offstack.go"
	Others   Part = "others.go"
	Overlap  Part = "overlap.go"
	Pattern  Part = "pattern.go"
	Pool     Part = "pool.go"
	Slices   Part = "slices.go"
	Tasks    Part = "tasks.go"
	Team     Part = "team.go"
	Groups   Part = "groups.go"

	MoveOnLinux   Part = "move_linux.go"
	MoveElsewhere Part = "move_other.go"

	Text      Part = "text.go"
	EmbedText Part = "embedtext.go"
	ScoreText Part = "score.go"
	LabelText Part = "classifytext.go"
	TagText   Part = "tag.go"

	Compare Part = "compare_test.go"
	Trial   Part = "trial_test.go"
)

//go:embed start.go codec.go columns.go embedded.go largest.go kernels.go math32.go math64.go offstack.go others.go overlap.go pattern.go pool.go slices.go
//go:embed text.go embedtext.go score.go classifytext.go tag.go
//go:embed tasks.go team.go groups.go
//go:embed aligned.go move_linux.go move_other.go narrow.go
//go:embed compare_test.go trial_test.go
var sources embed.FS

var preamble = regexp.MustCompile(`^(?://go:build .*\n\n)?package \w+\n(?:\nimport \(\n([^)]*)\)\n)?`)

// File is a formatted Go file of the package pkg with the declarations of the parts.
func File(pkg string, parts ...Part) []byte {
	var imports []string
	var declarations []byte
	for _, part := range parts {
		source, err := sources.ReadFile(string(part))
		if err != nil {
			panic(err)
		}
		for _, text := range withLibrary(strings.ReplaceAll(string(source), "\r\n", "\n")) { // from a checkout on Windows
			match := preamble.FindStringSubmatch(text)
			imports = append(imports, strings.Fields(match[1])...)
			declarations = append(declarations, text[len(match[0]):]...)
		}
	}
	slices.Sort(imports)
	return fmt.Appendf(nil, "package %s\n\nimport (\n\t%s\n)\n%s", pkg, strings.Join(slices.Compact(imports), "\n\t"), declarations)
}
