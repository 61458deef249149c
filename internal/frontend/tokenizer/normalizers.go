package tokenizer

import (
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// normalizer has the keys of every type of normalizer.
type normalizer struct {
	Type string

	CleanText    *bool `json:"clean_text"`
	Chinese      *bool `json:"handle_chinese_chars"`
	StripAccents *bool `json:"strip_accents"`
	Lowercase    *bool

	StripLeft  *bool `json:"strip_left"`
	StripRight *bool `json:"strip_right"`

	Pattern     pattern
	Content     string
	Prepend     string
	Charsmap    string `json:"precompiled_charsmap"`
	Normalizers []normalizer
}

func (c *compiler) normalizer(n *normalizer) error {
	if n == nil {
		return nil
	}
	if err := c.countPart(); err != nil {
		return err
	}
	switch n.Type {
	case "Sequence":
		for i := range n.Normalizers {
			if err := c.normalizer(&n.Normalizers[i]); err != nil {
				return err
			}
		}
	case "BertNormalizer":
		c.bertNormalizer(n)
	case "NFD":
		c.decompose(forms().canonical)
	case "NFKD":
		c.decompose(forms().compatible)
	case "NFC":
		c.decompose(forms().canonical)
		c.add(forms().compose)
	case "NFKC":
		c.decompose(forms().compatible)
		c.add(forms().compose)
	case "Lowercase":
		c.mapBy(lowercase())
	case "StripAccents":
		c.mapBy(replacing(class("mark")))
	case "Nmt":
		c.mapBy(replacing(nmtControls), replacing(nmtSpaces, ' '))
	case "Strip":
		c.add(&tokens.Strip{Left: valueOr(n.StripLeft, true), Right: valueOr(n.StripRight, true)})
	case "Prepend":
		c.add(&tokens.Prepend{Text: n.Prepend})
		return c.grow(1 + utf8.RuneCountInString(n.Prepend))
	case "Replace":
		matches, err := n.Pattern.compile("Replace")
		if err != nil {
			return err
		}
		c.add(&tokens.Replace{Matches: matches, Text: n.Content})
		return c.grow(utf8.RuneCountInString(n.Content))
	case "ByteLevel":
		c.add(&tokens.ByteLevel{})
		return c.grow(utf8.UTFMax)
	case "Precompiled":
		return c.precompiled(n.Charsmap)
	default:
		return unsupported("the normalizer %q", n.Type)
	}
	return nil
}

var (
	nmtControls = set{{1, 8}, {0xb, 0xb}, {0xe, 0x1f}, {0x7f, 0x7f}, {0x8f, 0x8f}, {0x9f, 0x9f}}
	nmtSpaces   = set{{9, 0xa}, {0xc, 0xd}, {0x1680, 0x1680}, {0x200b, 0x200f}, {0x2028, 0x2029}, {0x2581, 0x2581}, {0xfeff, 0xfeff}, {0xfffd, 0xfffd}}
)

func (c *compiler) mapBy(mappings ...mapping) { c.mappings = append(c.mappings, mappings...) }

func (c *compiler) decompose(by mapping) {
	c.mapBy(by)
	c.add(forms().reorder)
}

func (c *compiler) bertNormalizer(n *normalizer) {
	if valueOr(n.CleanText, true) {
		c.mapBy(replacing(class("control")), replacing(class("space"), ' '))
	}
	if valueOr(n.Chinese, true) {
		c.mapBy(replacing(class("chinese"), ' ', tokens.Itself, ' '))
	}
	lowers := valueOr(n.Lowercase, true)
	if valueOr(n.StripAccents, lowers) {
		c.decompose(forms().canonical)
		c.mapBy(replacing(class("accent")))
	}
	if lowers {
		c.mapBy(lowercase())
	}
}
