package session

import (
	"path/filepath"
	"slices"

	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Rewrite turns d, whose nodes have been changed, into a description for a file at path
// that has the same table, and weights of its own beside it.
func Rewrite(d *desc.Description, path string) (*desc.Description, error) {
	moved := *d
	moved.Weights, moved.Train.Start = filepath.Base(WeightsBeside(path)), ""
	if data := d.Train.Data; data != "" && !filepath.IsAbs(data) {
		moved.Train.Data = relative(filepath.Dir(path), d.Resolve(data))
	}
	moved.Columns = ColumnsAt(d, path)
	return desc.ParseWith(path, desc.Format(&moved, nil), moved.Columns)
}

// ColumnsAt gives d's columns for a description at path, which shares their vocabularies.
func ColumnsAt(d *desc.Description, path string) []desc.Column {
	columns := slices.Clone(d.Columns)
	for i, c := range columns {
		if c.HoldsIDs() {
			columns[i].Vocabulary = relative(filepath.Dir(path), d.Resolve(c.Vocabulary))
		}
	}
	return columns
}

// relative spells target as seen from dir, or in full if there is no way from one to the other.
func relative(dir, target string) string {
	dir, _ = filepath.Abs(dir) // it fails only without a working folder, and then so will writing
	target, _ = filepath.Abs(target)
	if rel, err := filepath.Rel(dir, target); err == nil {
		target = rel
	}
	return filepath.ToSlash(target)
}

// WriteNetwork saves a description and the weights that it has learnt from data: both, or neither.
func (data *Data) WriteNetwork(to seal.Network, d *desc.Description, weights Weights) error {
	to.Source, to.Weights = d.Source, weightfile.File(to.Weights.Path, data.Pin(d), weights)
	return to.Write()
}
