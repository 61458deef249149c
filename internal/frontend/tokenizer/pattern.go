package tokenizer

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// pattern is a plain text, or a regular expression in the syntax of Oniguruma.
type pattern struct{ String, Regex string }

// compile names the type of the pattern's owner in its errors.
func (p pattern) compile(owner string) (tokens.Pattern, error) {
	source, expression, err := p.String, regexp.QuoteMeta(p.String), error(nil)
	if p.Regex != "" {
		source = p.Regex
		expression, err = inGoSyntax(source)
	}
	var matches tokens.Pattern
	if err == nil {
		matches, err = automaton(expression)
	}
	var fault *syntax.Error
	if errors.As(err, &fault) {
		err = fmt.Errorf("has %.20s", fault.Expr)
	}
	if err != nil {
		return matches, unsupported("the %s pattern %.200q, which %v,", owner, source, err)
	}
	return matches, nil
}

const (
	escapes = `\\[pPx]\{[^}]*\}|\\u[[:xdigit:]]{4}|\\x[0-7][[:xdigit:]]|\\.`

	// The names of the groups that stand for a look at the next character.
	followedBy, notFollowedBy = "is", "not"

	maxExpressionBytes = 1 << 20
)

var (
	lexemeOutside = regexp.MustCompile(`(?s)^(?:` + escapes + `|\(\?i:[a-z'|\[\]]*\)|\(\?.|\[\^?\]?|\{,|\{\d+\}\?|.)`)
	lexemeInClass = regexp.MustCompile(`(?s)^(?:` + escapes + `|\[[\^:\]]?|&&|.)`)
	sameEscape    = regexp.MustCompile(`^\\(?:[tnvfr]|x.+|[[:punct:]])$`)
	ligatures     = regexp.MustCompile(`s[st]|f[fil]`) // which Oniguruma finds as one character, where case is ignored

	errTooLarge = errors.New("is too large")
)

// inGoSyntax translates a regular expression. It refuses what the two syntaxes might read differently.
func inGoSyntax(source string) (string, error) {
	var out strings.Builder
	for depth := 0; source != ""; { // of classes; those inside another add to it
		lexer := lexemeOutside
		if depth > 0 {
			lexer = lexemeInClass
		}
		lexeme := lexer.FindString(source)
		source = source[len(lexeme):]
		text, ok := lexeme, true
		switch {
		case lexeme[0] == '\\':
			text, ok = translateEscape(lexeme, depth > 0)
		case lexeme[0] == '[':
			depth++
			if depth > 1 {
				text, ok = "", lexeme == "[" && !strings.HasPrefix(source, "-")
			}
		case lexeme == "]" && depth > 0:
			depth--
			if depth > 0 {
				text, ok = "", !strings.HasPrefix(source, "-")
			}
		case depth > 0:
			ok = lexeme != "&&"
			if lexeme == "^" {
				text = `\^`
			}
		default:
			text, ok = translateOperator(lexeme)
		}
		if !ok {
			return "", fmt.Errorf("has %.20s", lexeme)
		}
		out.WriteString(text)
		if out.Len() > maxExpressionBytes {
			return "", errTooLarge
		}
	}
	return out.String(), nil
}

func translateOperator(lexeme string) (text string, ok bool) {
	switch lexeme {
	case "(?=":
		return "(?P<" + followedBy + ">", true
	case "(?!":
		return "(?P<" + notFollowedBy + ">", true
	case "$":
		return "(?P<" + notFollowedBy + ">.)", true
	case "(?:":
		return lexeme, true
	}
	if strings.HasPrefix(lexeme, "(?i:") {
		return lexeme, !ligatures.MatchString(lexeme)
	}
	isOneCharacter := len([]rune(lexeme)) == 1
	return lexeme, isOneCharacter && lexeme != "^"
}

func translateEscape(escape string, inClass bool) (text string, ok bool) {
	var chars set
	switch name := strings.ToLower(escape); {
	case sameEscape.MatchString(escape):
		return escape, true
	case strings.HasPrefix(escape, `\u`):
		return `\x{` + escape[2:] + `}`, len(escape) > 2
	case escape == `\z`:
		return "(?P<" + notFollowedBy + ">(?s:.))", !inClass
	case name == `\s`:
		chars = class("space")
	case name == `\d`:
		chars = category("Nd")
	case name == `\w` && inClass:
		chars = class(`[\w]`)
	case name == `\w`:
		chars = class(`\w`)
	case strings.HasPrefix(name, `\p{`):
		chars = category(escape[3 : len(escape)-1])
	}
	if chars == nil {
		return "", false
	}
	if escape[1] <= 'Z' {
		chars = chars.complement()
	}
	if inClass {
		return chars.String(), true
	}
	return "[" + chars.String() + "]", true
}
