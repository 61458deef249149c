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

// Write replaces the file at path with data.
func Write(path string, data []byte) error { return WriteAll(Bytes(path, data)) }

// WriteAll replaces the files, making their folders where needed. No file changes until the
// contents of all are on disk; only renames remain then, and each of those is atomic.
// A file keeps its permissions, and a symbolic link is written through.
func WriteAll(files ...File) (err error) {
	var tx transaction
	defer func() {
		if err != nil {
			tx.discard()
		}
	}()
	for _, f := range files {
		if err := tx.stage(f); err != nil {
			return describe(f.Path, err)
		}
	}
	for _, r := range tx.renames {
		if err := os.Rename(r.from, r.to); err != nil {
			return describe(r.to, err)
		}
	}
	return nil
}

// A transaction remembers what it has put on disk.
type transaction struct {
	folders []string // parents first
	renames []rename
}

type rename struct{ from, to string }

func (tx *transaction) stage(f File) error {
	path := f.Path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if err := tx.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	// The dot hides what a kill leaves behind from the go command.
	name := filepath.Join(filepath.Dir(path), ".nngen-"+rand.Text()+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	tx.renames = append(tx.renames, rename{name, path})
	return errors.Join(fill(temp, old, f.Write), temp.Close())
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

// discard tidies up after a failure, whose error matters more than any met here.
func (tx *transaction) discard() {
	for _, r := range tx.renames {
		_ = os.Remove(r.from)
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
