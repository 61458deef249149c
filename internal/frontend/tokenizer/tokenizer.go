// Package tokenizer compiles Hugging Face's tokenizer.json to the steps and tables that package tokens runs.
// They give the ids that the tokenizers library gives. What they could not is refused by name.
package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/tokenizer/tokens"
)

// Compiled is a tokenizer that is ready to run, or to be put in a package.
type Compiled struct {
	*tokens.Tokenizer
	Kind      string // "WordPiece", "BPE" or "Unigram"
	VocabSize int    // the greatest id plus 1
	TypeCount int    // the greatest type id plus 1
}

const (
	maxFileBytes = 128 << 20
	maxIDs       = 1 << 20
	maxSteps     = 32
	maxGrowth    = 1 << 12 // of a character, by the replacements that the file spells out
)

// file is what we read of a tokenizer.json. Its truncation and padding are the caller's to decide.
type file struct {
	Version       string
	AddedTokens   []addedToken `json:"added_tokens"`
	Normalizer    *normalizer
	PreTokenizer  *preTokenizer  `json:"pre_tokenizer"`
	PostProcessor *postProcessor `json:"post_processor"`
	Model         *model
}

// Read compiles a file.
func Read(path string) (*Compiled, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse compiles the contents of a file. The path is for messages.
func Parse(path string, data []byte) (*Compiled, error) {
	f, err := decode(path, bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err != nil {
		return nil, err
	}
	c := compiler{Compiled: Compiled{Tokenizer: new(tokens.Tokenizer)}, growth: 1}
	err = c.compile(f)
	if err != nil {
		return nil, diag.Errorf(path, 0, "%v", err)
	}
	return &c.Compiled, nil
}

const fetchAgain = "fetch the model's tokenizer.json again"

func decode(path string, data []byte) (*file, error) {
	switch {
	case len(data) > maxFileBytes:
		return nil, diag.Errorf(path, 0, "is larger than %d MiB, which no tokenizer is; %s", maxFileBytes>>20, fetchAgain)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, diag.Errorf(path, 0, `is only a pointer of Git LFS; run "git lfs pull"`)
	case !utf8.Valid(data):
		return nil, diag.Errorf(path, 0, "is not in UTF-8; save it so, or %s", fetchAgain)
	}
	var (
		f        file
		syntax   *json.SyntaxError
		mismatch *json.UnmarshalTypeError
	)
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:max(0, offset-1)], []byte("\n")) }
	err := json.Unmarshal(data, &f)
	switch {
	case errors.As(err, &syntax):
		return nil, diag.Errorf(path, lineAt(syntax.Offset), "is not JSON: %v; %s", err, fetchAgain)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return nil, diag.Errorf(path, lineAt(mismatch.Offset), "%s cannot be a JSON %s; %s", strings.ToLower(mismatch.Field), mismatch.Value, fetchAgain)
	case err != nil || f.Model == nil:
		return nil, diag.Errorf(path, 0, `has no "model", so it is not a tokenizer.json of Hugging Face's tokenizers; name that file`)
	case f.Version != "" && f.Version != "1.0":
		return nil, diag.Errorf(path, 0, "%v", unsupported("the version %q", f.Version))
	}
	return &f, nil
}

// unsupported is the error for what the tokenizers library would take.
func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s is not supported; import the ONNX file alone, and give the package ids", fmt.Sprintf(format, args...))
}

// damaged is the error for what it would not.
func damaged(format string, args ...any) error {
	return fmt.Errorf("%s; %s", fmt.Sprintf(format, args...), fetchAgain)
}

// A compiler collects the parts of one tokenizer.
type compiler struct {
	Compiled
	vocabulary map[string]int32
	modelSize  int       // its number of entries in the file, after which the ids of added tokens begin
	mappings   []mapping // not yet in Steps, so that neighbours become one table
	parts      int
	growth     int
}

func (c *compiler) compile(f *file) error {
	if err := c.model(f.Model); err != nil {
		return err
	}
	if err := c.normalizer(f.Normalizer); err != nil {
		return err
	}
	c.flush()
	if err := c.addedTokens(f.AddedTokens); err != nil {
		return err
	}
	if err := c.preTokenizer(f.PreTokenizer); err != nil {
		return err
	}
	c.flush()
	return c.templates(f.PostProcessor)
}

func (c *compiler) add(steps ...tokens.Step) {
	c.flush()
	c.Steps = append(c.Steps, steps...)
}

func (c *compiler) flush() {
	if len(c.mappings) > 0 {
		c.Steps, c.mappings = append(c.Steps, tabulate(c.mappings)), nil
	}
}

// countPart refuses a file with more parts than any tokenizer needs, since each may take a table.
func (c *compiler) countPart() error {
	c.parts++
	if c.parts > maxSteps {
		return unsupported("a tokenizer with more than %d normalizers and pre-tokenizers", maxSteps)
	}
	return nil
}

// grow notes a step that can make one character into so many. A few such steps could fill any memory.
func (c *compiler) grow(factor int) error {
	c.growth *= max(1, min(factor, maxGrowth+1))
	if c.growth > maxGrowth {
		return unsupported("a tokenizer that can make one character into more than %d", maxGrowth)
	}
	return nil
}

// noteID takes in an id that the tokenizer can give.
func (c *compiler) noteID(id int32, token string) error {
	if id < 0 || id >= maxIDs {
		return damaged("the token %q has the id %d, and ids go from 0 to %d", token, id, maxIDs-1)
	}
	c.VocabSize = max(c.VocabSize, int(id)+1)
	return nil
}

// valueOr is what an optional key holds.
func valueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}
