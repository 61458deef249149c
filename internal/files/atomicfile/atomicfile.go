// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// File is a path and the function that writes its new contents.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Bytes is the File that holds data.
func Bytes(path string, data []byte) File {
	return File{path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

// Removal is the File that is to be there no more.
func Removal(path string) File { return File{Path: path} }

// Write replaces the file at path with data.
func Write(path string, data []byte) error { return WriteAll(Bytes(path, data)) }

// WriteAll replaces the files in their order, making their folders where needed. No file changes until
// the contents of all are on disk; only renames remain then, and each of those is atomic.
// A file keeps its permissions, and a symbolic link is written through, whether or not its target exists.
func WriteAll(files ...File) (err error) {
	tx := begin()
	defer func() { tx.end(err == nil) }()
	return tx.write(files)
}

// Update is WriteAll for files that depend on what a folder holds. The Updates of one folder take turns,
// in whatever process, so none comes between the plan of another and its last change.
func Update(dir string, plan func() ([]File, error)) (err error) {
	tx := begin()
	defer func() { tx.end(err == nil) }()
	place, err := resolve(dir, mostLinks)
	if err == nil {
		err = tx.lock(place)
	}
	if err != nil {
		return describe(dir, err)
	}
	files, err := plan()
	if err != nil {
		return err
	}
	return tx.write(files)
}

// Check fails as a write to path would, and leaves nothing behind. It is for the start of long work.
func Check(path string) error {
	tx := begin()
	defer tx.end(false)
	if err := tx.stage(Bytes(path, []byte{0})); err != nil {
		return describe(path, err)
	}
	return nil
}

// writing is held for reading by every transaction.
var writing sync.RWMutex

// Halt waits for the writes that are under way, and lets no other begin. The process may then exit.
func Halt() { writing.Lock() }

// A transaction remembers what it has put on disk.
type transaction struct {
	folders []string // those that it made, parents first
	temps   []string
	changes []change
	claims  map[string]func() // what releases each folder that it writes in
	unlock  func()
}

func begin() *transaction {
	writing.RLock()
	return &transaction{claims: map[string]func(){}, unlock: func() {}}
}

func (tx *transaction) write(files []File) error {
	for _, f := range files {
		if err := tx.stage(f); err != nil {
			return describe(f.Path, err)
		}
	}
	return tx.commit()
}

func (tx *transaction) stage(f File) error {
	if f.Write == nil {
		tx.changes = append(tx.changes, change{path: f.Path})
		return nil
	}
	path, err := resolve(f.Path, mostLinks)
	if err != nil {
		return err
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	dir := filepath.Dir(path)
	if err := tx.makeFolder(dir); err != nil {
		return err
	}
	name := tx.tempName(dir)
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	tx.changes = append(tx.changes, change{path, name})
	return errors.Join(fill(temp, old, f.Write), temp.Close())
}

// tempName is for a file in dir that lasts no longer than the transaction.
func (tx *transaction) tempName(dir string) string {
	if tx.claims[dir] == nil {
		Sweep(dir)
		tx.claims[dir] = claim(dir)
	}
	name := filepath.Join(dir, tempPrefix+rand.Text()+tempSuffix)
	tx.temps = append(tx.temps, name)
	return name
}

func fill(temp *os.File, old fs.FileInfo, write func(io.Writer) error) error {
	if old != nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	buffered := bufio.NewWriterSize(temp, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return temp.Sync()
}

func (tx *transaction) makeFolder(dir string) error {
	_, err := os.Stat(dir)
	if !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := tx.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	tx.folders = append(tx.folders, dir)
	return os.MkdirAll(dir, 0o777)
}

// end tidies up. The error of a failure matters more than any met here.
func (tx *transaction) end(committed bool) {
	defer writing.RUnlock()
	for _, name := range tx.temps {
		_ = os.Remove(name)
	}
	for _, release := range tx.claims {
		release()
	}
	if tx.unlock(); committed {
		return
	}
	for i := len(tx.folders) - 1; i >= 0; i-- {
		_ = os.Remove(tx.folders[i])
	}
}

// describe names the user's file in place of the temporary one.
func describe(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: not written: %w", path, err)
}
