package seal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/origin"
)

// Network is a description and its weights, as a command is to write them.
type Network struct {
	Command string
	Force   bool // replace whatever is there

	Path    string
	Source  []byte          // nil until it is known
	Weights atomicfile.File // without Write until they are known

	TokenizerPath string // empty unless a tokenizer goes with them
	Tokenizer     []byte
}

// Write saves all files or none, unless Check fails.
func (n Network) Write() error {
	return atomicfile.Update(filepath.Dir(n.Path), func() ([]atomicfile.File, error) {
		sum := crc32.NewIEEE()
		files := []atomicfile.File{{Path: n.Weights.Path, Write: func(w io.Writer) error { return n.Weights.Write(io.MultiWriter(w, sum)) }}}
		body := n.Source
		if n.TokenizerPath != "" {
			files, body = append(files, atomicfile.Bytes(n.TokenizerPath, n.Tokenizer)), append(tokenizerLine(n.Tokenizer), body...)
		}
		return append(files, atomicfile.File{Path: n.Path, Write: func(w io.Writer) error {
			_, err := w.Write(Text(n.Command, append(n.weightsLine(sum.Sum32()), body...)))
			return err
		}}), n.Check()
	})
}

func (n Network) weightsLine(sum uint32) []byte {
	return fmt.Appendf(nil, "# Nor will %s replace the weights once they have changed (checksum %08x).\n", n.Command, sum)
}

func tokenizerLine(tokenizer []byte) []byte {
	return fmt.Appendf(nil, "# The same holds for the tokenizer (checksum %08x).\n", crc32.ChecksumIEEE(origin.PlainText(tokenizer)))
}

// Check fails if Write would lose something. Each file must be absent, empty, as the
// command left it, or the same as what replaces it.
func (n Network) Check() error {
	for _, path := range []string{n.Path, n.Weights.Path, n.TokenizerPath} {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // reading a pipe would never end
			return fmt.Errorf("%s is not a regular file; give -o another name", path)
		}
	}
	if n.Force {
		return nil
	}
	old, err := os.ReadFile(n.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old = origin.PlainText(old)
	var lost []error
	if len(old) > 0 && !IsIntact(n.Command, old) && !bytes.Equal(old, n.Source) {
		lost = append(lost, fmt.Errorf("%s exists, and is not as %s wrote it", n.Path, n.Command))
	}
	if spare, err := n.canSpareWeights(old); err != nil {
		return err
	} else if !spare {
		lost = append(lost, fmt.Errorf("%s exists, and is not as %s wrote it; it may hold trained weights", n.Weights.Path, n.Command))
	}
	tokenizer, _ := os.ReadFile(n.TokenizerPath) // mostly there is none
	if len(tokenizer) > 0 && !bytes.Contains(append(tokenizerLine(n.Tokenizer), old...), tokenizerLine(tokenizer)) {
		lost = append(lost, fmt.Errorf("%s exists, and is not as %s wrote it", n.TokenizerPath, n.Command))
	}
	if lost == nil {
		return nil
	}
	return fmt.Errorf("%w\nnothing was written; pass --force to replace what is there, or -o to name another file", errors.Join(lost...))
}

// canSpareWeights judges the old weights by the old description.
func (n Network) canSpareWeights(description []byte) (bool, error) {
	f, err := os.Open(n.Weights.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	defer f.Close()
	old, fresh := crc32.NewIEEE(), crc32.NewIEEE()
	switch size, err := io.Copy(old, f); {
	case err != nil:
		return false, err
	case size == 0 || bytes.Contains(description, n.weightsLine(old.Sum32())):
		return true, nil
	case n.Weights.Write == nil:
		return false, nil
	}
	if err := n.Weights.Write(fresh); err != nil {
		return false, fmt.Errorf("%s: not written: %w", n.Weights.Path, err)
	}
	return fresh.Sum32() == old.Sum32(), nil
}
