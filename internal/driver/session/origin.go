package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// origin is what a training takes over from earlier weights: all of them, or those of some nodes, or nothing.
type origin struct {
	path    string // empty if it takes nothing that was learnt
	trained weightfile.Training
	weightfile.Provenance

	whole       bool
	kept, links Weights // unless whole: the tensors that stay, and those of sparse nodes, for their zeros
	notes       []string
}

// findOrigin goes by start. Without that it goes on from imported weights, which no training could bring back.
func findOrigin(d *desc.Description) (origin, error) {
	if d.Train.Start != "" {
		o, err := originIn(d.Resolve(d.Train.Start))
		if err != nil {
			return o, err
		}
		return o.fitted(d)
	}
	path := WeightsPath(d)
	if _, err := os.Stat(path); err != nil && d.Train.Overridden != "" {
		path = d.Resolve(d.Train.Overridden)
	}
	o, err := originIn(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist) && freezes(d):
		return o, err
	case o.path == "" || !o.Imported || d.Train.Afresh: // a file that cannot be read is simply replaced
		return o.onlyFrozen(d)
	}
	if o.Original != "" {
		if original, err := originIn(filepath.Join(filepath.Dir(path), filepath.Base(o.Original))); err == nil {
			original.Original, o = o.Original, original
		}
	}
	o.notes = []string{fmt.Sprintf(`%s: going on from these weights, as they stem from imported ones; --start "" draws new ones`, o.path)}
	if o, err = o.fitted(d); err == nil && o.whole {
		_, err = weightfile.Read(o.path, d)
	}
	if err != nil {
		return o, fmt.Errorf("%w\n%s: training goes on from imported weights, and these do not fit; to draw new ones, pass --start \"\"", err, d.Path)
	}
	return o, nil
}

// originIn takes over a whole file.
func originIn(path string) (origin, error) {
	trained, err := weightfile.Pins(path)
	if err != nil {
		return origin{}, err
	}
	o := origin{path: path, trained: trained, whole: true}
	if trained.Provenance != nil {
		o.Provenance = *trained.Provenance
	}
	o.Imported = o.Imported || !trained.ByCommand()
	return o, nil
}

// provenance is that of d's weights after a training on data.
func (data *Data) provenance(d *desc.Description) weightfile.Provenance {
	o := data.origin
	return weightfile.Provenance{
		History: data.history, ByName: data.byName,
		Imported: o.Imported, Frozen: o.frozenSince(d), Starts: startsOf(d),
	}
}
