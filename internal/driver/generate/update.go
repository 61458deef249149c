package generate

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/origin"
)

// Write brings the folder up to date, and reports whether that changed it.
// It touches no file that is current, and removes none that nngen did not write.
func (p *Package) Write() (changed bool, err error) {
	atomicfile.Sweep(p.Dir)
	if p.changes() == nil { // the folder may be read-only
		return false, nil
	}
	err = atomicfile.Update(p.Dir, func() ([]atomicfile.File, error) {
		f, err := readFolder(p.Dir) // another gen may have been here since
		if err != nil {
			return nil, err
		}
		p.previous = f.generated
		changes := p.changes()
		changed = changes != nil
		return changes, f.admit(p.description, p.Name, p.Files)
	})
	return changed && err == nil, err
}

func (p *Package) changes() (files []atomicfile.File) {
	outdated, leftOver := p.compare()
	for _, name := range outdated {
		files = append(files, atomicfile.Bytes(filepath.Join(p.Dir, name), p.Files[name]))
	}
	for _, name := range leftOver {
		files = append(files, atomicfile.Removal(filepath.Join(p.Dir, name)))
	}
	return files
}

// Check names each file that Write would change.
func (p *Package) Check() error {
	outdated, leftOver := p.compare()
	var lines []string
	for _, name := range outdated {
		state := "stale"
		if p.previous[name] == nil {
			state = "missing"
		}
		lines = append(lines, filepath.Join(p.Dir, name)+": "+state)
	}
	for _, name := range leftOver {
		lines = append(lines, filepath.Join(p.Dir, name)+": no longer generated")
	}
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%s\n%s: the package is out of date; run this command without --check", strings.Join(lines, "\n"), p.Dir)
}

func (p *Package) compare() (outdated, leftOver []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if !p.isCurrent(name) {
			outdated = append(outdated, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.previous)) {
		if p.Files[name] == nil {
			leftOver = append(leftOver, name)
		}
	}
	return outdated, leftOver
}

func (p *Package) isCurrent(name string) bool {
	if origin.IsData(p.previous[name]) {
		return holds(filepath.Join(p.Dir, name), p.Files[name])
	}
	return bytes.Equal(origin.PlainText(p.previous[name]), p.Files[name])
}

// holds reports whether the file at path can be read, and has just the bytes of want.
func holds(path string, want []byte) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for chunk := make([]byte, 1<<16); ; {
		n, err := file.Read(chunk)
		rest, same := bytes.CutPrefix(want, chunk[:n])
		if !same || err != nil {
			return same && err == io.EOF && len(rest) == 0
		}
		want = rest
	}
}
