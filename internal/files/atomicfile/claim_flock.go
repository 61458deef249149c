//go:build unix && !aix && !solaris

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// claim keeps Sweep, in any process, out of dir until the claim is released or its holder dies.
func claim(dir string) (release func()) {
	f, err := os.Open(dir)
	if err == nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_SH) // where locks fail, Sweep gets none either
	}
	return func() { _ = f.Close() }
}

func whileUnclaimed(dir string, do func()) {
	f, err := os.Open(dir)
	if err != nil {
		return
	}
	defer f.Close()
	if syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		do()
	}
}

func abandoned(fs.DirEntry) bool { return true }
