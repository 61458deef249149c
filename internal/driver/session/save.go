package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/nngen-go/nngen/internal/files/atomicfile"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/training/fit"
)

// Save writes s.Weights, the outcome of a training, to path. The file remembers the labels and columns
// even if the description pins none. If it replaces imported weights, Save keeps a copy of those, and names it.
func (s *Session) Save(path string, result fit.Result) (copied string, err error) {
	if copied, err = keepOriginal(path); err != nil {
		return "", err
	}
	pinned, provenance, from := s.Data.Pin(s.Description), s.Data.provenance(s.Description), s.Data.origin
	if provenance.Imported && sameFile(filepath.Dir(from.path), filepath.Dir(path)) {
		provenance.Original = from.Original
		if copied != "" && sameFile(from.path, path) {
			provenance.Original = filepath.Base(copied)
		} else if !from.trained.ByCommand() {
			provenance.Original = filepath.Base(from.path)
		}
	}
	pinned.Train.Provenance = provenance.JSON()
	return copied, weightfile.WriteFit(path, pinned, s.Tensors(), s.uncertainty(result))
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// keepOriginal copies the file at path if it holds weights that no command has trained, and gives the copy's path.
func keepOriginal(path string) (string, error) {
	if !isOriginal(path) {
		return "", nil
	}
	weights, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for name, n := "original", 2; ; name, n = fmt.Sprint("original", n), n+1 {
		copied := Beside(path, name)
		switch other, err := os.ReadFile(copied); {
		case errors.Is(err, fs.ErrNotExist):
			return copied, atomicfile.Write(copied, weights)
		case err != nil || bytes.Equal(other, weights):
			return copied, err
		}
	}
}

func isOriginal(path string) bool {
	trained, err := weightfile.Pins(path)
	return err == nil && !trained.ByCommand()
}

// Beside names another version of a weights file: net.WORD.safetensors.
func Beside(path, word string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + "." + word + ".safetensors"
}

// LossOf is the mean loss of the weights in a file on the held rows or, without any, on the training rows.
// It is infinite if they are not there, or not those of this network. If they have another trunk, they cannot be measured, and count as the best.
func (s *Session) LossOf(path string) float64 {
	weights, err := weightfile.Read(path, s.Description)
	if err != nil {
		return math.Inf(1)
	}
	if !s.hasTrunkOf(weights) {
		return math.Inf(-1)
	}
	p := s.Problem()
	p.Weights = s.Engine.Pack(weights)
	if len(p.Held) > 0 {
		p.Train, p.Held = p.Held, nil
	}
	if result, _ := s.measure(p); result.Stop == fit.Cancelled && !math.IsNaN(result.Loss) {
		return result.Loss
	}
	return math.Inf(1)
}

// measure gives the losses of a problem's weights.
func (s *Session) measure(p fit.Problem) (fit.Result, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel() // so the run takes no step
	return fit.Run(ctx, s.Engine, p, fit.Options{})
}
