package tokenizer

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// preTokenizer has the keys of every type of pre-tokenizer.
type preTokenizer struct {
	Type string

	AddPrefixSpace *bool `json:"add_prefix_space"`
	UseRegex       *bool `json:"use_regex"`

	Replacement   string
	PrependScheme string `json:"prepend_scheme"`
	Split         *bool

	Pattern  pattern
	Behavior string
	Invert   bool

	IndividualDigits bool `json:"individual_digits"`
	Delimiter        string
	PreTokenizers    []preTokenizer
}

const gpt2Words = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`

func (c *compiler) preTokenizer(p *preTokenizer) error {
	if p == nil {
		return nil
	}
	if err := c.countPart(); err != nil {
		return err
	}
	switch p.Type {
	case "Sequence":
		for i := range p.PreTokenizers {
			if err := c.preTokenizer(&p.PreTokenizers[i]); err != nil {
				return err
			}
		}
		return nil
	case "BertPreTokenizer":
		return c.keepMatches(`[^\s%s]+|[%[1]s]`, class("punctuation"))
	case "Whitespace":
		return c.keepMatches(`[%s]+|[^\s%[1]s]+`, class("word"))
	case "WhitespaceSplit":
		return c.splitAt(class("space"), "Removed")
	case "Punctuation":
		return c.splitAt(class("punctuation"), cmp.Or(p.Behavior, "Isolated"))
	case "Digits":
		if p.IndividualDigits {
			return c.splitAt(class("numeric"), "Isolated")
		}
		return c.splitAt(class("numeric"), "Contiguous")
	case "CharDelimiterSplit":
		delimiter, err := oneCharacter(p.Delimiter, "delimiter")
		if err != nil {
			return err
		}
		return c.splitAt(delimiter, "Removed")
	case "Split":
		return c.split(p.Pattern, p.Behavior, p.Invert)
	case "ByteLevel":
		return c.byteLevel(p)
	case "Metaspace":
		return c.metaspace(p)
	}
	return unsupported("the pre-tokenizer %q", p.Type)
}

func oneCharacter(text, key string) (set, error) {
	runes := []rune(text)
	if len(runes) != 1 {
		return nil, damaged("the %s of a pre-tokenizer is %q, and must be one character", key, text)
	}
	return set{{runes[0], runes[0]}}, nil
}

func (c *compiler) byteLevel(p *preTokenizer) error {
	if valueOr(p.AddPrefixSpace, true) {
		c.add(&tokens.Prepend{Text: " ", IfMissing: true})
	}
	if valueOr(p.UseRegex, true) {
		if err := c.split(pattern{Regex: gpt2Words}, "Isolated", false); err != nil {
			return err
		}
	}
	c.add(&tokens.ByteLevel{})
	return c.grow(utf8.UTFMax)
}

func (c *compiler) metaspace(p *preTokenizer) error {
	mark, err := oneCharacter(p.Replacement, "replacement")
	if err != nil {
		return err
	}
	scheme := cmp.Or(p.PrependScheme, "always")
	if p.PrependScheme == "" && !valueOr(p.AddPrefixSpace, true) { // from before there were schemes
		scheme = "never"
	}
	c.mapBy(replacing(set{{' ', ' '}}, mark[0].first))
	switch scheme {
	case "always", "first":
		c.add(&tokens.Prepend{Text: p.Replacement, IfMissing: true, OnlyAtStart: scheme == "first"})
	case "never":
	default:
		return unsupported("the prepend_scheme %q", scheme)
	}
	if !valueOr(p.Split, true) {
		return nil
	}
	return c.splitAt(mark, "MergedWithNext")
}

// keepMatches makes a word of each match of a pattern, in which a set is spelt, and drops the rest.
func (c *compiler) keepMatches(format string, chars set) error {
	return c.split(pattern{Regex: fmt.Sprintf(format, chars)}, "Removed", true)
}

func (c *compiler) splitAt(chars set, behavior string) error {
	return c.split(pattern{Regex: "[" + chars.String() + "]"}, behavior, false)
}

// joins says for each behavior whether two neighbours stay together, given which are delimiters.
var joins = map[string]func(left, right bool) bool{
	"Removed":            func(_, _ bool) bool { return false },
	"Isolated":           func(_, _ bool) bool { return false },
	"Contiguous":         func(left, right bool) bool { return left == right },
	"MergedWithPrevious": func(left, right bool) bool { return !left && right },
	"MergedWithNext":     func(left, right bool) bool { return left && !right },
}

// split cuts at delimiters, which are the matches of a pattern or, if it is inverted, the texts between them.
func (c *compiler) split(p pattern, behavior string, inverted bool) error {
	if joins[behavior] == nil {
		return unsupported("the behavior %q of a pre-tokenizer", behavior)
	}
	matches, err := p.compile("Split")
	if err != nil {
		return err
	}
	step, delimits := &tokens.Split{Matches: matches}, [2]bool{inverted, !inverted}
	for left := range 2 {
		step.Drops[left] = behavior == "Removed" && delimits[left]
		for right := range 2 {
			// Text between matches follows its like only where it was read in two parts.
			step.Cuts[left][right] = left+right > 0 && !joins[behavior](delimits[left], delimits[right])
		}
	}
	c.add(step)
	return nil
}
