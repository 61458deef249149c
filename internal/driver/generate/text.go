package generate

import (
	"errors"
	"os"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// TextFiles is Files with the functions on text, for which it reads the tokenizer that d names.
func TextFiles(d *desc.Description, trained map[string][]float64, pkg string) (map[string][]byte, error) {
	tokenizer, err := ReadTokenizer(d)
	if err != nil {
		return nil, err
	}
	return compile(d, trained, emit.Options{Package: pkg, Tokenizer: tokenizer})
}

// ReadTokenizer gives the bytes of d's tokenizer.json, or nil if d has no [text].
func ReadTokenizer(d *desc.Description) ([]byte, error) {
	if d.Text == nil {
		return nil, nil
	}
	path := d.Resolve(d.Text.Tokenizer)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf(d.Path, d.Line("text", "tokenizer"), "%s: %v; name the model's tokenizer.json, or import the model again", path, errors.Unwrap(err))
	}
	return data, nil
}
