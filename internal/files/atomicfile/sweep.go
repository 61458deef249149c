package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
)

// The dot hides a temporary file from the go command.
const tempPrefix, tempSuffix = ".nngen-", ".tmp"

// Sweep removes the temporary files that killed writers have left in dir. A failure only leaves them there.
func Sweep(dir string) {
	whileUnclaimed(dir, func() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix) && abandoned(entry) {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	})
}
