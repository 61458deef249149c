package tokenizer

import (
	"sync"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// normalForms is the data of Unicode's normal forms.
type normalForms struct {
	canonical, compatible mapping
	reorder               *tokens.Reorder
	compose               *tokens.Compose
}

// forms are those of Unicode 9, as tokenizers has them. A character's forms never change,
// so they are x/text's, for the characters that were assigned then.
var forms = sync.OnceValue(func() *normalForms {
	const lastWithForms = 0x2FFFF
	var (
		canonical, compatible = map[rune][]rune{}, map[rune][]rune{}
		classes, joining      tokens.RunesBuilder
		composites            []rune
	)
	rangetable.Visit(rangetable.Assigned("9.0.0"), func(r rune) {
		if r > lastWithForms {
			return
		}
		text := string(r)
		class := int(norm.NFD.PropertiesString(text).CCC())
		classes.Add(r, r, class)
		joining.Add(r, r, class)
		if norm.NFKD.IsNormalString(text) {
			return
		}
		compatible[r] = []rune(norm.NFKD.String(text))
		if !norm.NFD.IsNormalString(text) {
			canonical[r] = []rune(norm.NFD.String(text))
			if norm.NFC.IsNormalString(text) {
				composites = append(composites, r)
			}
		}
	})
	pairs, seconds := tokens.NewPairs(len(composites)), []runeRange{}
	for _, r := range composites {
		parts := canonical[r]
		first, second := []rune(norm.NFC.String(string(parts[:len(parts)-1])))[0], parts[len(parts)-1]
		pairs.Set(first, second, r)
		seconds = append(seconds, runeRange{second, second})
	}
	setOf(seconds).addTo(&joining, tokens.Joins)
	return &normalForms{
		canonical:  mappingOf(canonical),
		compatible: mappingOf(compatible),
		reorder:    &tokens.Reorder{Classes: classes.Runes()},
		compose:    &tokens.Compose{Classes: joining.Runes(), Composites: pairs.Pairs()},
	}
})
