package desc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/nngen-go/nngen/internal/diag"
)

// The TOML library lists the keys in order, but not their lines. Each key is either a [header] or
// has an equals sign, so it is enough to find those, outside strings and comments.

// mark is where one key is written.
type mark struct {
	line    int
	header  bool
	element int // in key = [{...}, {...}], the number of the inline table, from 1
}

// No description comes near these, and the TOML library's time or stack has no bound without them.
const (
	maxKeys     = 200_000
	maxKeyBytes = 1024
	maxKeyDots  = 8
	maxNesting  = 8
)

// markKeys finds the keys of a TOML text, and refuses a text that would be too costly to decode.
func markKeys(path, text string) ([]mark, error) {
	var (
		marks          []mark
		line           = 1
		depth, element int
		nodes          int
		inValue        bool
		start, dots    int // of the key that may be under way
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case '"', '\'':
			quoted := text[i : i+quotedLen(text[i:])]
			line += strings.Count(quoted, "\n")
			i += len(quoted) - 1
		case '\n':
			line++
			inValue = inValue && depth > 0
			start, dots = i, 0
		case ',':
			start, dots = i, 0
		case '.':
			dots++
		case '[', '{':
			if c == '{' && depth == 1 {
				element++
			}
			if depth++; depth > maxNesting {
				return nil, diag.Errorf(path, line, "brackets are nested over %d deep; close those that are open", maxNesting)
			}
			start, dots = i, 0
		case ']', '}', '=':
			if c != '=' {
				depth = max(depth-1, 0)
			}
			header := c == ']' && depth == 0 && !inValue
			if c != '=' && !header {
				continue
			}
			if i-start > maxKeyBytes || dots > maxKeyDots {
				return nil, diag.Errorf(path, line, "the key is too long; the limit is %d bytes and %d dots", maxKeyBytes, maxKeyDots)
			}
			if depth == 0 {
				element = 0
			}
			inValue = !header
			marks = append(marks, mark{line, header, element})
			if header && dots == 1 && strings.HasPrefix(text[start:], "[node.") {
				nodes++
			}
			if nodes > MaxNodes {
				return nil, diag.Errorf(path, line, tooManyNodes)
			}
			if len(marks) > maxKeys {
				return nil, diag.Errorf(path, line, "the description passes the limit of 200,000 keys; use fewer nodes or parameters")
			}
		}
	}
	return marks, nil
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

// places tells where each key first appears. An element of an array of tables has its index in its key.
type places map[string]place

type place struct{ line, order int }

func joinKey(key []string) string { return strings.Join(key, "\x00") }

func locate(keys []toml.Key, marks []mark) places {
	p := make(places, len(keys))
	headers := map[string]int{}
	for i, key := range keys[:min(len(keys), len(marks))] {
		if len(key) > 0 && (key[0] == "input" || key[0] == "column") {
			if marks[i].header && len(key) == 1 {
				headers[key[0]]++
			}
			if index := max(headers[key[0]], marks[i].element); index > 0 {
				key = slices.Insert(slices.Clone(key), 1, strconv.Itoa(index-1))
			}
		}
		for ; len(key) > 0; key = key[:len(key)-1] {
			joined := joinKey(key)
			if _, seen := p[joined]; seen {
				break
			}
			p[joined] = place{marks[i].line, i}
		}
	}
	return p
}

func (p places) line(key []string) int {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if at, ok := p[joinKey(key)]; ok {
			return at.line
		}
	}
	return 1
}
