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
	library := strings.ReplaceAll(safetensors.Source, "\r\n", "\n")
	for _, match := range declaration.FindAllStringSubmatch(library, -1) {
		name := match[1]
		library = regexp.MustCompile(`\b`+name+`\b`).ReplaceAllString(library, "nn"+strings.ToUpper(name[:1])+name[1:])
	}
	return []string{qualified.ReplaceAllString(libraryImport.ReplaceAllString(source, ""), "nn$1"), library}
}
