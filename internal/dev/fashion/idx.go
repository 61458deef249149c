package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
)

const pixels = 28 * 28

// writeTable turns a set of the IDX files in a folder into CSV: a row for each image, with its class first.
func writeTable(path, folder, set string) error {
	images, err := readIDX(filepath.Join(folder, set+"-images-idx3-ubyte.gz"), 3)
	if err != nil {
		return err
	}
	labels, err := readIDX(filepath.Join(folder, set+"-labels-idx1-ubyte.gz"), 1)
	if err != nil {
		return err
	}
	if len(images) != pixels*len(labels) {
		return fmt.Errorf("%s: %d pixels are not %d images", folder, len(images), len(labels))
	}
	return atomicfile.WriteAll(atomicfile.File{Path: path, Write: func(w io.Writer) error {
		out := bufio.NewWriter(w)
		fmt.Fprint(out, "garment")
		for i := range pixels {
			fmt.Fprint(out, ",pixel", i)
		}
		for i, label := range labels {
			line := strconv.AppendInt([]byte{'\n'}, int64(label), 10)
			for _, pixel := range images[i*pixels:][:pixels] {
				line = strconv.AppendInt(append(line, ','), int64(pixel), 10)
			}
			_, _ = out.Write(line) // Flush reports a failure
		}
		fmt.Fprintln(out)
		return out.Flush()
	}})
}

// readIDX returns the bytes of an array with so many axes.
func readIDX(path string, axes int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; install Debian's dataset-fashion-mnist, or pass -images", err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.CopyN(io.Discard, unzipped, int64(4+4*axes))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return io.ReadAll(unzipped)
}
