package textmodel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/nngen-go/nngen/internal/files/hub"
	"github.com/nngen-go/nngen/internal/files/origin"
)

// Source has the files of a model, under names with slashes.
type Source interface {
	// Fetch gives the path of a file. The error is fs.ErrNotExist if the model lacks it.
	Fetch(ctx context.Context, file string) (path string, err error)
	fmt.Stringer
}

// Folder is a model on disk.
type Folder string

func (f Folder) String() string { return string(f) }

// Fetch finds a file. Outside the top and its folder onnx, the model's settings have chosen the name, so no link may lead away.
func (f Folder) Fetch(_ context.Context, file string) (string, error) {
	place := filepath.Join(string(f), file)
	switch info, err := os.Stat(place); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not an ordinary file; put the model's own in its place", place)
	case path.Dir(file) != "." && path.Dir(file) != "onnx" && !f.holds(place):
		return "", fmt.Errorf("%s is a link to outside the model's folder; put the file itself in its place", place)
	}
	return place, nil
}

// holds follows links. In the cache of Hugging Face's own tools, each file of snapshots/COMMIT is one into blobs.
func (f Folder) holds(file string) bool {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name)
		name, _ = filepath.EvalSymlinks(name) // a failure gives "", which nothing is within
		return name
	}
	root, file := resolve(string(f)), resolve(file)
	if snapshots := filepath.Dir(root); filepath.Base(snapshots) == "snapshots" && filepath.Dir(file) == filepath.Join(snapshots, "..", "blobs") {
		return true
	}
	within, err := filepath.Rel(root, file)
	return err == nil && filepath.IsLocal(within)
}

// files reads those of a Source.
type files struct {
	ctx    context.Context
	source Source
}

// name is how messages spell a file.
func (f files) name(file string) string {
	if m, ok := f.source.(*hub.Model); ok {
		return hub.Scheme + m.Name + "/" + file
	}
	return filepath.Join(f.source.String(), file)
}

func (f files) faultf(file, format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.name(file), fmt.Sprintf(format, args...))
}

// first finds the first of some files that the model has. If it has none, both results are empty.
func (f files) first(choices ...string) (file, place string, err error) {
	for _, file := range choices {
		if place, err := f.source.Fetch(f.ctx, file); !errors.Is(err, fs.ErrNotExist) {
			return file, place, err
		}
	}
	return "", "", nil
}

const maxSettingsBytes = 16 << 20

// readJSON fills v from a file of settings, if the model has it.
func (f files) readJSON(file string, v any) (found bool, err error) {
	_, place, err := f.first(file)
	if place == "" {
		return false, err
	}
	if info, err := os.Stat(place); err == nil && info.Size() > maxSettingsBytes {
		return true, f.faultf(file, "it is over the limit of 16 MiB for settings; put the model's own file in its place")
	}
	data, err := os.ReadFile(place)
	if err != nil {
		return true, err
	}
	data = origin.PlainText(data)
	err = json.Unmarshal(data, v)
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		file = fmt.Sprintf("%s:%d", file, 1+bytes.Count(data[:max(0, broken.Offset-1)], []byte("\n")))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return true, f.faultf(file, "%s cannot be a JSON %s; mend it, or fetch the file again", wrong.Field, wrong.Value)
	} else if err != nil {
		return true, f.faultf(file, "it is not such JSON as a model has (%v); mend it, save it as UTF-8, or fetch it again", err)
	}
	return true, nil
}
