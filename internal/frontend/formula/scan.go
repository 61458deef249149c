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
	return t.kind == name && t.text == s && !strings.Contains(s, ".")
}

type tokenKind int

const (
	endOfText tokenKind = iota
	number
	name
	quoted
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
	for _, long := range longSymbols {
		if strings.HasPrefix(rest, long) {
			return token{symbol, long, offset}
		}
	}
	switch {
	case unicode.IsDigit(first) || first == '.':
		return token{number, rest[:numberLen(rest)], offset}
	case inName(first):
		return token{name, rest[:nameLen(rest)], offset}
	case first == '\'' || first == '"':
		if end := strings.IndexRune(rest[1:], first); end >= 0 {
			return token{quoted, rest[:end+2], offset}
		}
	}
	return token{symbol, rest[:size], offset}
}

var longSymbols = []string{"...", "**", "<=", ">=", "==", "!=", "&&", "||"}

// nameLen takes in a dot and a second name, as in hidden.weight.
func nameLen(text string) int {
	rest := strings.TrimLeftFunc(text, inName)
	if after, dotted := strings.CutPrefix(rest, "."); dotted && strings.IndexFunc(after, inName) == 0 {
		rest = strings.TrimLeftFunc(after, inName)
	}
	return len(text) - len(rest)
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
