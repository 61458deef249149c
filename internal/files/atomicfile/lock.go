package atomicfile

import (
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// lockName is the file that stands in a folder while it is locked.
const lockName = ".nngen.lock"

// lock waits until no other Update is at work in dir. A holder that dies lets go.
// Where locks keep failing, as on some network drives, it goes on without one.
func (tx *transaction) lock(dir string) error {
	const mostFailures, pause = 5, 10 * time.Millisecond
	for failures := 0; failures < mostFailures; {
		if err := tx.makeFolder(dir); err != nil { // each time, as a holder that fails removes what it made
			return err
		}
		l := flock.New(filepath.Join(dir, lockName), flock.SetPermissions(0o666))
		if l.Lock() != nil {
			failures++
			time.Sleep(pause)
			continue
		}
		held, _ := l.Stat()
		if named, _ := os.Stat(l.Path()); os.SameFile(held, named) {
			tx.unlock = func() { release(l) }
			break
		}
		_ = l.Unlock() // the last holder has removed that file
	}
	return nil
}

// release removes the lock's file while no one else can hold it. Windows sees to that itself: it removes no open file.
func release(l *flock.Flock) {
	if runtime.GOOS == "windows" {
		_ = l.Unlock()
	}
	_ = os.Remove(l.Path())
	_ = l.Unlock()
}
