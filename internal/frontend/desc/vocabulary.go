package desc

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// The limits of a vocabulary.
const (
	MaxVocabulary      = 1_000_000
	maxVocabularyBytes = 256 << 20
)

// WithVocabulary returns c as a column that fills one value, the id of its category.
func (c Column) WithVocabulary() Column {
	c.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(c.VocabularyFile()))
	return c
}

// HoldsIDs reports whether c has a vocabulary.
func (c Column) HoldsIDs() bool { return c.Digest != "" }

// VocabularyFile is what the file of c's vocabulary holds: a JSON array, with a line for each category.
func (c Column) VocabularyFile() []byte {
	data, _ := json.MarshalIndent(c.Categories, "", "") // strings cannot fail
	return append(data, '\n')
}

// MarshalJSON lets the digest stand for a vocabulary.
func (c Column) MarshalJSON() ([]byte, error) {
	if c.HoldsIDs() {
		c.Categories = nil
	}
	type plain Column
	return json.Marshal(plain(c))
}

func (r *reader) readVocabulary(t *table, c Column) Column {
	var named bool
	c.Vocabulary, named = t.text("vocabulary")
	if !named {
		return c
	} else if c.Categories != nil || c.Date != nil {
		t.faultf("vocabulary", "a column has one of vocabulary, categories and date; remove the others")
		return c
	}
	if i := slices.IndexFunc(r.known, func(known Column) bool { return known.Vocabulary == c.Vocabulary }); i >= 0 {
		c.Categories, c.Digest = r.known[i].Categories, r.known[i].Digest
		return c
	}
	var err error
	c.Categories, err = loadVocabulary(r.Resolve(c.Vocabulary))
	if err != nil {
		t.faultf("vocabulary", "%v", err)
	}
	return c.WithVocabulary()
}

func loadVocabulary(path string) (categories []string, err error) {
	data, err := readAtMost(path, maxVocabularyBytes+1)
	if err != nil {
		return nil, fmt.Errorf("%w; keep the vocabulary beside the description, or have nngen init write both again", err)
	} else if len(data) > maxVocabularyBytes {
		return nil, fmt.Errorf("%s is over the limit of 256 MiB; shorten the categories", path)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err == nil {
		err = json.Unmarshal(data, &categories)
	}
	if err != nil {
		return nil, fmt.Errorf(`%s: %w; write a JSON array of texts, such as ["a", "17"]`, path, err)
	} else if len(categories) == 0 || len(categories) > MaxVocabulary {
		return nil, fmt.Errorf("%s has %d categories; list from 1 to the limit of %d", path, len(categories), MaxVocabulary)
	}
	seen := make(map[string]bool, len(categories))
	for _, category := range categories {
		if seen[category] || category == "" {
			return nil, fmt.Errorf("%s holds %s twice, or an empty text; list each category once", path, diag.Quote(category))
		}
		seen[category] = true
	}
	return categories, nil
}
