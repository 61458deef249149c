package desc

import (
	"fmt"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// The TOML library lists the keys in order, but not their lines. Each key is either a [header] or
// has an equals sign, so it is enough to find those, outside strings and comments.

// mark is where one key is written.
type mark struct {
	line    int
	header  bool
	element int // in key = [{...}, {...}], the number of the inline table, from 1
}

// No description comes near these, and the TOML library's time and stack have no bound without them.
const (
	maxKeys     = 200_000
	maxItems    = 300_000 // strings, lists and tables
	maxCommas   = 1_000_000
	maxKeyBytes = 1024
	maxKeyDots  = 16
	maxNesting  = 8
)

type marker struct {
	text  string
	marks []mark
	mark  // of the next key

	depth   int // of brackets and braces
	inValue bool
	start   int    // the last place where a key could begin
	key     string // the last key
	dots    int    // in the last key

	nodes, items, commas int
}

// markKeys finds the keys of a TOML text, and refuses a text that would be too costly to decode.
func markKeys(path, text string) ([]mark, error) {
	m := &marker{text: text, mark: mark{line: 1}}
	for i := 0; i < len(text); {
		i += m.step(i)
		if excess := m.excess(); excess != "" {
			return nil, diag.Errorf(path, m.line, "%s", excess)
		}
	}
	return m.marks, nil
}

// step takes the byte, string or comment at i, and returns its length.
func (m *marker) step(i int) int {
	switch rest := m.text[i:]; rest[0] {
	case '#':
		comment, _, _ := strings.Cut(rest, "\n")
		return len(comment)
	case '"', '\'':
		quoted := rest[:quotedLen(rest)]
		m.line += strings.Count(quoted, "\n")
		m.items++
		return len(quoted)
	case '\n':
		m.line++
		m.inValue = m.inValue && m.depth > 0
		m.start = i + 1
	case ',':
		m.commas++
		m.start = i + 1
	case '{':
		if m.depth == 1 {
			m.element++
		}
		fallthrough
	case '[':
		m.items++
		m.depth++
		m.start = i + 1
	case ']', '}':
		m.depth = max(m.depth-1, 0)
		if m.depth == 0 && !m.inValue {
			m.endKey(i, true)
		}
	case '=':
		m.endKey(i, false)
	}
	return 1
}

func (m *marker) endKey(end int, header bool) {
	m.key, m.header, m.inValue = m.text[m.start:end], header, !header
	m.start, m.dots = end+1, strings.Count(m.key, ".")
	if m.depth == 0 {
		m.element = 0
	}
	if header && m.dots == 1 && strings.HasPrefix(m.key, "node.") {
		m.nodes++
	}
	m.marks = append(m.marks, m.mark)
}

func (m *marker) excess() string {
	switch {
	case m.nodes > MaxNodes:
		return tooManyNodes
	case len(m.marks) > maxKeys || m.items > maxItems:
		return "the description passes the limit of 200,000 keys or 300,000 strings, lists and tables; use at most 10,000 nodes, and shorter lists"
	case m.commas > maxCommas:
		return "the lists pass the limit of a million values in all; give a large parameter by its shape, and keep its values in a weights file"
	case m.depth > maxNesting:
		return fmt.Sprintf("brackets are nested over %d deep; close those that are open", maxNesting)
	case len(m.key) > maxKeyBytes || m.dots > maxKeyDots:
		return fmt.Sprintf("the key is too long; keep it within %d bytes and %d dots", maxKeyBytes, maxKeyDots)
	}
	return ""
}

// quotedLen is the length of the TOML string at the start of text, with its quotes.
func quotedLen(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case text[i] == '\n' && len(quote) == 1:
			return i
		case strings.HasPrefix(text[i:], quote) && (len(quote) == 1 || !strings.HasPrefix(text[i+1:], quote)):
			return i + len(quote)
		}
	}
	return len(text)
}
