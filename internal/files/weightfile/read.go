package weightfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Read returns the weights of all d's tensors, rounded to d's precision.
// The error for a file that is not there matches [io/fs.ErrNotExist].
func Read(path string, d *desc.Description) (map[string][]float64, error) {
	f, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return Decode(path, f, size, d)
}

func open(path string) (f *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err == nil {
		if !info.Mode().IsRegular() {
			return nil, 0, fmt.Errorf("%s: not a regular file", path)
		}
		f, err = os.Open(path)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return f, info.Size(), nil
}

// Decode is Read for the size bytes of r, which its errors call name.
// It takes no memory for values until the whole header is found to fit the file and d.
func Decode(name string, r io.ReaderAt, size int64, d *desc.Description) (map[string][]float64, error) {
	file, err := readHeader(r, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if version, ok := file.Metadata[versionKey]; ok && !safetensors.SameJSON(version, formatVersion) {
		return nil, fmt.Errorf("%s: the file has format version %q, but this nngen reads version %s; upgrade nngen", name, version, formatVersion)
	}
	faults, tensors := disagreements(file.Metadata, d), d.Tensors()
	values := make([][]float64, len(tensors))
	err = file.Read(stored(d), d.Precision.Bytes(), func(t, i int, v float64) {
		if i == 0 {
			values[t] = make([]float64, tensors[t].Len())
		}
		values[t][i] = v
	})
	if err != nil {
		faults = append(faults, strings.Split(err.Error(), "\n")...)
	}
	if len(faults) > 0 {
		return nil, report(name, faults)
	}
	weights := map[string][]float64{}
	for i, t := range tensors {
		weights[t.Name()] = values[i]
	}
	return weights, nil
}

// readHeader names the files that people most often have in place of safetensors.
func readHeader(r io.ReaderAt, size int64) (*safetensors.TensorFile, error) {
	file, err := safetensors.OpenTensors(r, size)
	if !errors.Is(err, safetensors.ErrOtherFormat) {
		return file, err
	}
	lead := make([]byte, 64)
	switch _, _ = r.ReadAt(lead, 0); { // what is not read stays zero
	case bytes.HasPrefix(lead, []byte("version https://git-lfs")):
		return nil, fmt.Errorf(`%w, but a Git LFS pointer; run "git lfs pull"`, err)
	case bytes.HasPrefix(lead, []byte("PK")), lead[0] == 0x80:
		return nil, fmt.Errorf("%w; if torch.save wrote it, use safetensors.torch.save_file(model.state_dict(), path) instead", err)
	}
	return nil, err
}

// report gives each fault a line, up to a screenful.
func report(name string, faults []string) error {
	const most = 20
	if len(faults) > most {
		faults = append(faults[:most], fmt.Sprintf("and %d more faults", len(faults)-most))
	}
	return errors.New(name + ": " + strings.Join(faults, "\n"+name+": "))
}
