package onnxfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// sideFiles is the folder whose files a model may name. Every access goes through os.Root,
// so that no name or symbolic link leads out of it.
type sideFiles struct {
	folder  string
	spans   map[sideSpan]sideData // tensors may share their bytes
	claimed map[string]int64      // of each file, by all its spans
}

// sideSpan is the bytes of one tensor in a side file.
type sideSpan struct {
	folder, name   string
	offset, length int64
}

// sideData reads a span, the first time that it is called.
type sideData = func() ([]byte, error)

// locate checks a tensor's external_data entries against the length that its shape calls for.
func (s *sideFiles) locate(where map[string]string, length int64) (sideData, error) {
	name := where["location"]
	if !filepath.IsLocal(name) {
		return nil, fmt.Errorf("its side file %q is outside the model's folder; export the model again with its weights beside it", name)
	}
	offset, err := strconv.ParseInt(cmp.Or(where["offset"], "0"), 10, 64)
	if err != nil || offset < 0 {
		return nil, fmt.Errorf("its offset in %q is %q: %w", name, where["offset"], errDamagedEntry)
	}
	if stated, ok := where["length"]; ok && stated != strconv.FormatInt(length, 10) {
		return nil, fmt.Errorf("its shape needs %d bytes but its length in %q is %q: %w", length, name, stated, errDamagedEntry)
	}
	size, err := s.size(name)
	if err != nil {
		return nil, err
	}
	if offset > size-length {
		return nil, fmt.Errorf("its side file %q is cut short: it has %d bytes, and %d are needed from byte %d; copy it again", name, size, length, offset)
	}
	span := sideSpan{s.folder, filepath.Clean(name), offset, length}
	if s.spans[span] == nil {
		s.spans[span] = sync.OnceValues(span.read)
		s.claimed[span.name] += length
	}
	if s.claimed[span.name] > size {
		return nil, fmt.Errorf("it overlaps other tensors in %q: %w", name, errDamagedEntry)
	}
	return s.spans[span], nil
}

var errDamagedEntry = errors.New("the model is damaged, so export it again")

func (s *sideFiles) size(name string) (int64, error) {
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, fmt.Errorf("its side file %q is missing; put it beside the model", name)
	case err != nil:
		return 0, fmt.Errorf("its side file %q is unreadable or a link to outside the model's folder (%w); put the file itself beside the model", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return 0, fmt.Errorf("its side file %q is not an ordinary file", name)
	}
	return info.Size(), nil
}

func (s sideSpan) read() ([]byte, error) {
	file, err := os.OpenInRoot(s.folder, s.name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, s.length)
	if _, err := file.ReadAt(data, s.offset); err != nil {
		return nil, fmt.Errorf("reading its side file %q: %w", s.name, err)
	}
	return data, nil
}
