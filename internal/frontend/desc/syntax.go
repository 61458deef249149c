package desc

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// syntaxMends add a mend to the TOML library's message, going by the message and the faulty line.
var syntaxMends = []struct {
	message, line *regexp.Regexp
	mend          string
}{
	{regexp.MustCompile(`UTF-8|NULL`), anything, "save the file as UTF-8"},
	{regexp.MustCompile(`control characters: '0x0d'`), anything, "save the file with LF or CRLF line ends"},
	{regexp.MustCompile(`already`), regexp.MustCompile(`^\s*\[+\s*(input|column)`), "write [[input]] and [[column]] with two brackets each time"},
	{regexp.MustCompile(`already`), anything, "rename or remove one of the two"},
	{regexp.MustCompile(`contain newlines`), anything, `close the quote, or use """ around a text of several lines`},
	{regexp.MustCompile(`escape|hexadecimal`), anything, "write paths with forward slashes"},
	{anything, regexp.MustCompile("^```"), "remove the Markdown fence"},
	{anything, regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{anything, regexp.MustCompile("\u00a0"), "replace the no-break space with a plain one"},
	{anything, regexp.MustCompile(`=\s*(True|False|TRUE|FALSE)\b`), "write true and false in small letters"},
	{anything, regexp.MustCompile(`^[^"']*=\s*-?\d+,\d`), "write numbers with a decimal point"},
	{anything, regexp.MustCompile(`^[^"']*=\s*-?\.\d`), "write a digit before the decimal point"},
	{regexp.MustCompile(`expected value`), regexp.MustCompile(`=[\s\[]*\pL`), "put text in double quotes"},
	{anything, regexp.MustCompile(`^[^="']*[^[:ascii:]]`), "put a key with letters beyond ASCII in double quotes"},
}

var anything = regexp.MustCompile("")

func (r *reader) syntaxError(e toml.ParseError) error {
	const maxMessage = 200
	message := fmt.Sprintf("%.*s", maxMessage, strings.Map(visible, e.Message))
	number := max(e.Position.Line, 1)
	for _, m := range syntaxMends {
		if m.message.MatchString(e.Message) && m.line.MatchString(r.sourceLine(number)) {
			return diag.Errorf(r.Path, number, "not valid TOML: %s; %s", strings.TrimSuffix(message, "."), m.mend)
		}
	}
	return diag.Errorf(r.Path, number, "not valid TOML: %s", message)
}

// visible keeps control characters from a terminal and from comments.
func visible(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
