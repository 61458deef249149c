package formula

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// IsName reports whether s can name an input, node or parameter: any Go identifier or keyword can.
func IsName(s string) bool {
	t := scan(s, 0)
	return t.kind == name && t.text == s
}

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
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case unicode.IsDigit(first) || first == '.':
		return token{number, rest[:numberLen(rest)], offset}
	case inName(first):
		return token{name, rest[:len(rest)-len(strings.TrimLeftFunc(rest, inName))], offset}
	case strings.HasPrefix(rest, "**"):
		return token{symbol, "**", offset}
	}
	return token{symbol, rest[:size], offset}
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// numberLen counts the letters that follow a number too, so that 0x10 and 2x are each refused as a whole.
func numberLen(text string) int {
	for i, r := range text {
		exponentSign := (r == '+' || r == '-') && (text[i-1] == 'e' || text[i-1] == 'E')
		if !inName(r) && r != '.' && !exponentSign {
			return i
		}
	}
	return len(text)
}
