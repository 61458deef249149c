package tokenizer

import (
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// postProcessor has the keys of every type of post-processor.
type postProcessor struct {
	Type string

	Single, Pair  []templatePiece
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`

	Cls, Sep       [2]any // a token and its id
	TrimOffsets    *bool  `json:"trim_offsets"`
	AddPrefixSpace *bool  `json:"add_prefix_space"`

	Processors []postProcessor
}

type templatePiece struct {
	Sequence, SpecialToken *struct {
		ID   string
		Type int32 `json:"type_id"`
	}
}

const maxTemplateLength = 1 << 10

func (c *compiler) templates(p *postProcessor) error {
	if p != nil {
		if err := c.postProcessor(p); err != nil {
			return err
		}
	}
	if c.Single == nil {
		c.Single = []tokens.Slot{{ID: tokens.FirstText}}
		c.Pair = []tokens.Slot{{ID: tokens.FirstText}, {ID: tokens.SecondText, Type: 1}}
	}
	for _, slot := range slices.Concat(c.Single, c.Pair) {
		if slot.Type < 0 || slot.Type >= maxIDs {
			return damaged("the post-processor has the type id %d", slot.Type)
		}
		c.TypeCount = max(c.TypeCount, int(slot.Type)+1)
	}
	return nil
}

func (c *compiler) postProcessor(p *postProcessor) error {
	if p.Type == "ByteLevel" || p.Type == "RobertaProcessing" {
		if valueOr(p.TrimOffsets, true) {
			c.TrimsOffsets, c.KeepsFirstSpace = true, valueOr(p.AddPrefixSpace, true)
		}
	}
	switch p.Type {
	case "ByteLevel":
		return nil
	case "Sequence":
		for i := range p.Processors {
			if err := c.postProcessor(&p.Processors[i]); err != nil {
				return err
			}
		}
		return nil
	case "TemplateProcessing", "BertProcessing", "RobertaProcessing":
		if c.Single != nil {
			return unsupported("a Sequence of post-processors with two templates")
		}
		if p.Type == "TemplateProcessing" {
			return c.spelledTemplates(p)
		}
		return c.bertTemplates(p)
	}
	return unsupported("the post-processor %q", p.Type)
}

func (c *compiler) bertTemplates(p *postProcessor) error {
	var ids [2]int32
	for i, special := range [][2]any{p.Cls, p.Sep} {
		token, _ := special[0].(string)
		id, ok := special[1].(float64)
		if !ok || id != float64(int32(id)) {
			return damaged("the cls and sep of %s must each be a token and its id", p.Type)
		}
		ids[i] = int32(id)
		if err := c.noteID(ids[i], token); err != nil {
			return err
		}
	}
	cls, sep := tokens.Slot{ID: ids[0]}, tokens.Slot{ID: ids[1]}
	c.Single = []tokens.Slot{cls, {ID: tokens.FirstText}, sep}
	second := []tokens.Slot{{ID: tokens.SecondText, Type: 1}, {ID: sep.ID, Type: 1}}
	if p.Type == "RobertaProcessing" {
		second = []tokens.Slot{sep, {ID: tokens.SecondText}, sep}
	}
	c.Pair = slices.Concat(c.Single, second)
	return nil
}

func (c *compiler) spelledTemplates(p *postProcessor) (err error) {
	c.Single, err = c.template(p, p.Single, "A")
	if err == nil {
		c.Pair, err = c.template(p, p.Pair, "A", "B")
	}
	return err
}

// template reads one that must have each of the texts once.
func (c *compiler) template(p *postProcessor, pieces []templatePiece, texts ...string) (slots []tokens.Slot, err error) {
	var found []string
	for _, piece := range pieces {
		switch {
		case piece.Sequence != nil:
			id := map[string]int32{"A": tokens.FirstText, "B": tokens.SecondText}[piece.Sequence.ID]
			slots, found = append(slots, tokens.Slot{ID: id, Type: piece.Sequence.Type}), append(found, piece.Sequence.ID)
		case piece.SpecialToken != nil:
			name := piece.SpecialToken.ID
			special, ok := p.SpecialTokens[name]
			if !ok {
				return nil, damaged("the post-processor's special_tokens lack %q", name)
			}
			for _, id := range special.IDs {
				if err := c.noteID(id, name); err != nil {
					return nil, err
				}
				slots = append(slots, tokens.Slot{ID: id, Type: piece.SpecialToken.Type})
			}
		default:
			return nil, damaged("a template of the post-processor has a piece that is no Sequence or SpecialToken")
		}
		if len(slots) > maxTemplateLength {
			return nil, unsupported("a template of more than %d tokens", maxTemplateLength)
		}
	}
	slices.Sort(found)
	if !slices.Equal(found, texts) {
		return nil, unsupported("a template that has the texts %q in place of %q", found, texts)
	}
	return slots, nil
}
