package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
)

func init() { register.DoFn2x1[context.Context, fileio.ReadableFile, error](&scoreFile{}) }

// scoreFile writes the predictions for NAME.csv, or NAME.csv.gz, to NAME.predicted in Folder.
type scoreFile struct{ Folder string }

// ProcessElement may run again for a file, even at the same time, so the result gets its name only when it is whole.
func (fn *scoreFile) ProcessElement(ctx context.Context, file fileio.ReadableFile) error {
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

	name, _, _ := strings.Cut(path.Base(filepath.ToSlash(file.Metadata.Path)), ".csv")
	result := strings.TrimSuffix(fn.Folder, "/") + "/" + name + ".predicted"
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
