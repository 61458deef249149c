package worker

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// A program's name in the cache holds a hash of its source, by which it is found, and a checksum of its own
// bytes, by which damage shows. One rename publishes both, and no two builds have the same bytes, which name the folder
// that they were made in. So commands that race need no lock.

// unusedLife is how long the cache keeps a program that is not run.
const unusedLife = 14 * 24 * time.Hour

// cacheDir is in the user's cache or else in Go's, which is what a container without a home sets.
func cacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err == nil {
		dir := filepath.Join(base, "nngen")
		if err = os.MkdirAll(dir, 0o700); err == nil {
			return dir, nil
		}
	}
	if base := os.Getenv("GOCACHE"); filepath.IsAbs(base) {
		dir := filepath.Join(base, "nngen")
		return dir, os.MkdirAll(dir, 0o700)
	}
	return "", err
}

func keyOf(files map[string][]byte) string {
	hash := sha256.New()
	fmt.Fprintln(hash, goMod, buildEnv)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d\n%s", name, len(files[name]), files[name])
	}
	return fmt.Sprintf("network-%x-", hash.Sum(nil)[:16])
}

// nameOf is what the program at path must be called.
func nameOf(key, path string) (string, error) {
	program, err := os.ReadFile(path)
	name := fmt.Sprintf("%s%08x", key, crc32.ChecksumIEEE(program))
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return name, err
}

// lookUp finds a sound program, and removes the damaged ones that it meets.
func lookUp(cache, key string) (program string, found bool) {
	names, _ := fs.Glob(os.DirFS(cache), key+"*") // only a bad pattern fails
	for _, name := range names {
		program = filepath.Join(cache, name)
		right, err := nameOf(key, program)
		if _, unfit := exec.LookPath(program); err == nil && name == right && unfit == nil {
			now := time.Now()
			_ = os.Chtimes(program, now, now) // at worst it is built again some day
			return program, true
		}
		_ = os.RemoveAll(program)
	}
	return "", false
}

// keep moves a new program into the cache.
func keep(cache, key, built string) (string, error) {
	name, err := nameOf(key, built)
	if err != nil {
		return "", err
	}
	program := filepath.Join(cache, name)
	return program, os.Rename(built, program)
}

// trim removes what was last used before the given time. A failure only leaves the cache larger.
func trim(cache string, before time.Time) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(before) {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
