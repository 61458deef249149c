package formula

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Fault is something wrong at one place in a formula.
type Fault struct {
	Offset  int // in bytes
	Message string
}

func faultf(offset int, format string, args ...any) *Fault {
	return &Fault{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Line returns the line of text that holds the fault, and the number of lines above it.
func (f *Fault) Line(text string) (line string, above int) {
	before, after := f.split(text)
	return before + after, strings.Count(text[:f.Offset], "\n")
}

func (f *Fault) split(text string) (before, after string) {
	after, _, _ = strings.Cut(text[f.Offset:], "\n")
	return text[strings.LastIndexByte(text[:f.Offset], '\n')+1 : f.Offset], after
}

// Caret shows the fault's surroundings in text, and a caret under the place, as two indented lines.
func (f *Fault) Caret(text string) string {
	const reach, indent = 48, "    "
	left, right := f.split(text)
	before, after := []rune(strings.TrimLeft(left, " \t")), []rune(strings.TrimRight(right, " \t\r"))
	if len(before) > reach {
		before = append([]rune("..."), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], []rune("...")...)
	}
	columns := len(before)
	for _, r := range before {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
	}
	return indent + strings.Map(printable, string(before)+string(after)) + "\n" + indent + strings.Repeat(" ", columns) + "^"
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}
