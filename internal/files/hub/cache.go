package hub

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

// cache is the folder of one model:
//
//	COMMIT/FILE          a file, so that each commit is a model's folder
//	hashes/COMMIT/FILE   its SHA-256, or nothing if the commit lacks it
//	revisions/REVISION   the commit that a branch or a tag was last
type cache string

func (c cache) revisionPath(revision string) string {
	return filepath.Join(string(c), "revisions", url.QueryEscape(revision))
}

// commitOf is empty if the revision has not been fetched.
func (c cache) commitOf(revision string) string {
	commit, _ := os.ReadFile(c.revisionPath(revision))
	return string(commitID.Find(commit))
}

func (c cache) setCommitOf(revision, commit string) error {
	return atomicfile.Write(c.revisionPath(revision), []byte(commit))
}

// entry is where a file and its hash are kept.
type entry struct{ path, hashPath string }

func (c cache) entry(commit, file string) entry {
	return entry{filepath.Join(string(c), commit, file), filepath.Join(string(c), "hashes", commit, file)}
}

// isSound reports whether the file is there, and still as it came.
func (e entry) isSound() bool {
	want, err := os.ReadFile(e.hashPath)
	if err != nil {
		return false
	}
	f, err := os.Open(e.path)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == string(want)
}

func (e entry) isAbsent() bool {
	info, err := os.Stat(e.hashPath)
	return err == nil && info.Size() == 0
}

func (e entry) markAbsent() error { return atomicfile.Write(e.hashPath, nil) }

// stamp is what a file must be.
type stamp struct {
	size int64  // -1 if it is not known
	hash string // SHA-256, or Git's id of a small file
}

var knownHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func (s stamp) hasHash() bool { return knownHash.MatchString(s.hash) }

// maxFileBytes is more than the weights that nngen can import.
const maxFileBytes = 4 << 30

// store keeps what body holds if that fits the stamp, and else nothing.
func (e entry) store(want stamp, body io.Reader) error {
	if want.size > maxFileBytes {
		return fmt.Errorf("it has %d bytes, and nngen imports at most 4 GiB; choose a smaller model", want.size)
	}
	var damage error
	sum := sha256.New()
	err := atomicfile.WriteAll(
		atomicfile.File{Path: e.path, Write: func(w io.Writer) error {
			damage = want.copy(w, sum, body)
			return damage
		}},
		atomicfile.File{Path: e.hashPath, Write: func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "%x", sum.Sum(nil))
			return err
		}},
	)
	return cmp.Or(damage, err)
}

const tryAgain = "; nothing of it was kept, so try again"

// copy writes a file to w and its SHA-256 to sum, and fails unless it is what s says.
func (s stamp) copy(w io.Writer, sum hash.Hash, body io.Reader) error {
	var small bytes.Buffer // Git's id begins with the size, which may not be known yet
	to, most, isOfGit := io.MultiWriter(w, sum), int64(maxFileBytes), len(s.hash) == 2*sha1.Size
	if isOfGit {
		to = io.MultiWriter(to, &small)
	}
	if s.size >= 0 {
		most = s.size
	}
	size, err := io.Copy(to, io.LimitReader(body, most+1))
	got := hex.EncodeToString(sum.Sum(nil))
	if isOfGit {
		got = fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", size), small.Bytes()...)))
	}
	switch {
	case err != nil:
		return fmt.Errorf("the download broke off after %d bytes: %w"+tryAgain, size, err)
	case size > most || size < s.size:
		return fmt.Errorf("the download does not have the size that the hub states, %d bytes"+tryAgain, most)
	case s.hasHash() && got != s.hash:
		return fmt.Errorf("the download has the hash %s, and the hub states %s"+tryAgain, got, s.hash)
	}
	return nil
}
