package formula

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/diag"
)

// A number takes the letters that follow it, so that 0x10 and 2x are each refused as a whole.
var (
	numberToken = regexp.MustCompile(`^\.?[0-9](?:[eE][+-]|[\pL\p{Nd}_.])*`)
	nameToken   = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*`)
)

// IsName reports whether s can name an input, node or parameter: any Go identifier or keyword can.
func IsName(s string) bool { return s != "" && nameToken.FindString(s) == s }

type tokenKind int

const (
	endOfText tokenKind = iota
	number
	name
	symbol
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

func (t token) String() string {
	if t.kind == endOfText {
		return "the end of the formula"
	}
	return diag.Quote(t.text)
}

// scan returns the first token at or after offset.
func scan(text string, offset int) token {
	rest := strings.TrimLeftFunc(text[offset:], unicode.IsSpace)
	if rest == "" {
		return token{endOfText, "", offset}
	}
	offset = len(text) - len(rest)
	if s := numberToken.FindString(rest); s != "" {
		return token{number, s, offset}
	}
	if s := nameToken.FindString(rest); s != "" {
		return token{name, s, offset}
	}
	if strings.HasPrefix(rest, "**") {
		return token{symbol, "**", offset}
	}
	_, size := utf8.DecodeRuneInString(rest)
	return token{symbol, rest[:size], offset}
}
