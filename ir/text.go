package ir

import (
	"fmt"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer"
)

// CheckTokenizer fails unless the network of a description with [text] can read all that a tokenizer gives.
func CheckTokenizer(d *desc.Description, t *tokenizer.Compiled) error {
	size, specials := d.Sizes[0], t.Specials(d.Text.Task == desc.Score)
	switch {
	case size.Max <= specials:
		return fmt.Errorf("the tokenizer adds %d special tokens, which leaves none of the %d for the text; raise the max of %s", specials, size.Max, size.Name)
	case size.Min > max(specials, 1):
		return fmt.Errorf("an empty text has %d tokens, and the min of %s is %d; lower it", specials, size.Name, size.Min)
	}
	fields := Lower(d).Fields
	for i, x := range fields.X {
		what, count := "ids", t.VocabSize
		if i > 0 {
			what, count = "type ids", t.TypeCount
		}
		if ids, ok := fields.IDs[x]; ok && ids.End.Min() < count {
			return fmt.Errorf("the tokenizer has %d %s, and the network's table for %s has only %d; use the tokenizer that the model was trained with",
				count, what, d.Inputs[i].Name, ids.End.Min())
		}
	}
	return nil
}
