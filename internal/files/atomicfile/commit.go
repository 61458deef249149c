package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A change is a staged file and its place. Without a staged file, it is a removal.
type change struct{ path, staged string }

// commit makes the changes. If one fails, it takes back those before it.
func (tx *transaction) commit() error {
	var undo []func() error
	for i, c := range tx.changes {
		var restore func() error
		if i < len(tx.changes)-1 {
			restore = tx.backUp(c.path)
		}
		if err := c.apply(); err != nil {
			err = describe(c.path, err)
			for _, restore := range slices.Backward(undo) {
				err = errors.Join(err, restore())
			}
			return err
		}
		undo = append(undo, restore)
	}
	return nil
}

func (c change) apply() error {
	if c.staged == "" {
		return os.Remove(c.path)
	}
	return os.Rename(c.staged, c.path)
}

// backUp returns what makes path as it is now. It needs a file system with hard links.
func (tx *transaction) backUp(path string) (restore func() error) {
	old := tx.tempName(filepath.Dir(path))
	switch err := os.Link(path, old); {
	case errors.Is(err, fs.ErrNotExist):
		return func() error { return os.Remove(path) }
	case err != nil:
		return func() error { return fmt.Errorf("%s: already changed, and not restored: %w", path, errors.Unwrap(err)) }
	}
	return func() error { return os.Rename(old, path) }
}
