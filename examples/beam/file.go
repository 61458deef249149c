package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() {
	register.DoFn1x3[fileio.ReadableFile, string, fileio.ReadableFile, error](&nameResult{})
	register.DoFn3x1[context.Context, string, func(*fileio.ReadableFile) bool, error](&scoreFile{})
	register.Iter1[fileio.ReadableFile]()
}

// nameResult keys each file that Pattern has matched by the name of its result.
type nameResult struct{ Pattern string }

func (fn *nameResult) ProcessElement(file fileio.ReadableFile) (string, fileio.ReadableFile, error) {
	name, err := resultName(fn.Pattern, file.Metadata.Path)
	return name, file, err
}

// scoreFile writes the predictions for a file to Folder.
type scoreFile struct{ Folder string }

// ProcessElement may run again for a file, even at the same time, so the result gets its name only when it is whole.
func (fn *scoreFile) ProcessElement(ctx context.Context, name string, next func(*fileio.ReadableFile) bool) error {
	var file, other fileio.ReadableFile
	if next(&file); next(&other) {
		return fmt.Errorf("%s and %s would both give %s; rename one", file.Metadata.Path, other.Metadata.Path, name)
	}
	in, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer in.Close()
	fs, err := filesystem.New(ctx, fn.Folder)
	if err != nil {
		return err
	}
	defer fs.Close()

	result := strings.TrimSuffix(fn.Folder, "/") + "/" + name
	draft := result + "." + rand.Text()
	out, err := fs.OpenWrite(ctx, draft)
	if err != nil {
		return err
	}
	if err := errors.Join(score(out, in), out.Close()); err != nil {
		if remover, ok := fs.(filesystem.Remover); ok {
			err = errors.Join(err, remover.Remove(ctx, draft))
		}
		return fmt.Errorf("%s: %w", file.Metadata.Path, err)
	}
	return filesystem.Rename(ctx, fs, draft, result)
}
