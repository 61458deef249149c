package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// mostLinks is Linux's limit on the symbolic links in one path.
const mostLinks = 40

// resolve is filepath.EvalSymlinks for a path whose end, or the target of whose links, is yet to be made.
func resolve(path string, links int) (string, error) {
	if found, err := filepath.EvalSymlinks(path); !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	const separator = string(filepath.Separator)
	parent, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), separator))
	if name == "" || name == "." && parent == "" {
		return "", fs.ErrNotExist // a drive, or the working folder
	}
	dir, err := resolve(cmp.Or(parent, "."), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path, nil
	case links == 0:
		return "", errors.New("its symbolic links go round in a circle")
	case !filepath.IsAbs(target):
		target = dir + separator + target // Join would cancel a link in it against a ".."
	}
	return resolve(target, links-1)
}
