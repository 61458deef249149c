package verbatim

import (
	"regexp"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

var (
	libraryImport = regexp.MustCompile(`\n\t"github.com/nngen-go/nngen/internal/files/safetensors"\n`)
	declaration   = regexp.MustCompile(`(?m)^(?:func|type|const|var) (\w+)`)
	qualified     = regexp.MustCompile(`\bsafetensors\.([A-Z])`)

	tokensImport = regexp.MustCompile(`\n?\t"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"\n`)
	tokensName   = regexp.MustCompile(`\btokens\.([A-Z])`)
)

// withLibrary returns the source of a part and, if that imports package safetensors, a copy of the
// package to stand beside it. The names of the copy begin with nn, which keeps them from the user's.
// A part that imports package tokens is given the names of the copy that comes with a tokenizer.
func withLibrary(source string) []string {
	if tokensImport.MatchString(source) {
		source = tokensName.ReplaceAllString(tokensImport.ReplaceAllString(source, "\n"), tokens.Prefix+"$1")
	}
	if !libraryImport.MatchString(source) {
		return []string{source}
	}
	var names []string
	for _, match := range declaration.FindAllStringSubmatch(strings.Join(safetensors.Sources(), ""), -1) {
		names = append(names, match[1])
	}
	declared := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	files := []string{qualified.ReplaceAllString(libraryImport.ReplaceAllString(source, ""), "nn$1")}
	for _, file := range safetensors.Sources() {
		files = append(files, declared.ReplaceAllStringFunc(strings.ReplaceAll(file, "\r\n", "\n"), func(name string) string {
			return "nn" + strings.ToUpper(name[:1]) + name[1:]
		}))
	}
	return files
}
