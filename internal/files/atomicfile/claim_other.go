//go:build !unix || aix || solaris

package atomicfile

import (
	"io/fs"
	"time"
)

// A folder cannot be locked here, so only its age tells that a file has lost its writer.

func claim(string) (release func()) { return func() {} }

func whileUnclaimed(_ string, do func()) { do() }

func abandoned(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > time.Hour
}
