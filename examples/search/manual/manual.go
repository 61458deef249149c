// Package manual cuts Markdown pages into passages, and ranks those.
package manual

import (
	"cmp"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Passage is a paragraph, an item of a list or a row of a table.
type Passage struct {
	Page    string
	Line    int
	Heading string
	Text    string
	Score   float32 // set by Best
}

// String is what a model reads: the heading often names what the text only implies.
func (p Passage) String() string { return p.Heading + ": " + p.Text }

// Read gives the passages of all pages in a folder.
func Read(folder fs.FS) (passages []Passage, err error) {
	pages, _ := fs.Glob(folder, "*.md") // only a bad pattern fails
	for _, page := range pages {
		text, err := fs.ReadFile(folder, page)
		if err != nil {
			return nil, err
		}
		passages = append(passages, cut(page, string(text))...)
	}
	if len(passages) == 0 {
		return nil, errors.New("there is no Markdown page with text in it")
	}
	return passages, nil
}

var link = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)

// minWords leaves out what says too little by itself, such as the head of a table.
const minWords = 8

func cut(page, text string) (passages []Passage) {
	heading, inCode, isOpen := "", false, false
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(link.ReplaceAllString(line, "$1"))
		switch {
		case strings.HasPrefix(line, "```"):
			inCode, isOpen = !inCode, false
		case inCode || line == "":
			isOpen = false
		case line[0] == '#':
			heading, isOpen = strings.TrimLeft(line, "# "), false
		case isOpen && line[0] != '|' && !strings.HasPrefix(line, "- "):
			passages[len(passages)-1].Text += " " + line
		default:
			passages, isOpen = append(passages, Passage{Page: page, Line: i + 1, Heading: heading, Text: line}), true
		}
	}
	return slices.DeleteFunc(passages, func(p Passage) bool { return len(strings.Fields(strings.ReplaceAll(p.Text, "|", " "))) < minWords })
}

// Best gives at most so many passages, those with the highest scores first.
func Best(passages []Passage, count int, score func(i int) float32) []Passage {
	ranked := slices.Clone(passages)
	for i := range ranked {
		ranked[i].Score = score(i)
	}
	slices.SortStableFunc(ranked, func(a, b Passage) int { return cmp.Compare(b.Score, a.Score) })
	return ranked[:min(count, len(ranked))]
}
