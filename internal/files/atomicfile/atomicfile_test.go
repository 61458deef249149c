package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect holds the current folder to a listing of "path=content" for files and "path" for the rest.
func expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			path += "=" + string(content)
		}
		got = append(got, path)
		return err
	}))
	if !slices.Equal(got[1:], want) {
		t.Errorf("the folder holds %q, want %q", got[1:], want)
	}
}

func TestWriteAllReplacesFilesAndMakesFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("a", []byte("old and longer")))
	must(t, WriteAll(Bytes("a", []byte("new")), Bytes("b/c/d", []byte("deep"))))
	expect(t, "a=new", "b", "b/c", "b/c/d=deep")
}

func TestFailureChangesNothing(t *testing.T) {
	fullDisk := File{"b/c/last", func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return &fs.PathError{Op: "write", Path: "temporary", Err: syscall.ENOSPC}
	}}
	for name, last := range map[string]File{
		"full disk":             fullDisk,
		"folder in its place":   Bytes("folder", nil),
		"file in folder's spot": Bytes(filepath.Join("a", "last"), nil),
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, errors.Join(Write("a", []byte("old")), os.Mkdir("folder", 0o777)))
			err := WriteAll(Bytes("a", []byte("new")), Bytes("b/new", nil), last)
			if err == nil || !strings.HasPrefix(err.Error(), last.Path+": not written: ") || strings.Contains(err.Error(), "temporary") {
				t.Errorf("got the error %v, want one that names only %s", err, last.Path)
			}
			expect(t, "a=old", "folder")
		})
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix permissions")
	}
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("private", nil, 0o600), os.Symlink("private", "link")))
	must(t, Write("link", []byte("new")))
	expect(t, "link", "private=new")
	info, err := os.Stat("private")
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestDanglingLinksAreWrittenThrough(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.Mkdir("in", 0o777), os.Symlink("../second", "in/first"), os.Symlink("store/file", "second"),
		os.Symlink("store/folder/", "pkg"), os.Symlink("nowhere/../circle", "circle")))
	must(t, WriteAll(Bytes("in/first", []byte("1")), Bytes("pkg/sub/file", []byte("2"))))
	if err := Write("circle", nil); err == nil {
		t.Error("a link to itself was written")
	}
	expect(t, "circle", "in", "in/first", "pkg", "second", "store", "store/file=1", "store/folder", "store/folder/sub", "store/folder/sub/file=2")
}

func TestCheckLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(Write("a", []byte("old")), Check("a"), Check("new/folder/b")))
	if err := Check(filepath.Join("a", "b")); err == nil {
		t.Error("a file passed for a folder")
	}
	expect(t, "a=old")
}

func TestOnlyAbandonedFilesAreSwept(t *testing.T) {
	t.Chdir(t.TempDir())
	const killed = tempPrefix + "KILLED" + tempSuffix
	must(t, errors.Join(os.WriteFile(killed, nil, 0o600), os.Chtimes(killed, time.Time{}, time.Unix(1e9, 0)), os.WriteFile("mine.tmp", nil, 0o600)))
	must(t, WriteAll(File{"slow", func(io.Writer) error { return Write("quick", nil) }}))
	expect(t, "mine.tmp=", "quick=", "slow=")
}

func TestAFailedRenameTakesBackTheOthers(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, WriteAll(Bytes("a", []byte("old")), Bytes("b", []byte("kept"))))
	blocked := File{"last", func(io.Writer) error { return os.Mkdir("last", 0o777) }}
	if err := WriteAll(Bytes("a", []byte("new")), Removal("b"), Bytes("c", nil), blocked); err == nil {
		t.Error("a folder was replaced")
	}
	expect(t, "a=old", "b=kept", "last")
}

func TestUpdatesTakeTurns(t *testing.T) {
	t.Chdir(t.TempDir())
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 4 {
				if err := Update("new", func() ([]File, error) {
					tally, _ := os.ReadFile("new/tally")
					return []File{Bytes("new/tally", append(tally, '|'))}, nil
				}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if err := Update("other", func() ([]File, error) { return nil, fs.ErrInvalid }); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("got %v, want the plan's error", err)
	}
	expect(t, "new", "new/tally="+strings.Repeat("|", 32))
}
