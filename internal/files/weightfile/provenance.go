package weightfile

import (
	"fmt"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/training/holdout"
)

const provenanceKey = "nngen.provenance"

// Provenance is how a file's weights came about, as far as later commands must know.
type Provenance struct {
	History holdout.History `json:"history"`

	ByName bool `json:"by_name,omitempty"` // targets went to outputs by name, so their order in [train] tells nothing

	// Imported is set if the weights go back to some that no command has trained.
	// Original names the file beside this one that keeps those, if there is one.
	Imported bool   `json:"imported,omitempty"`
	Original string `json:"original,omitempty"`

	// Frozen gives, for each frozen tensor, from how many of the first trainings in History it has learnt, or Drawn.
	Frozen map[string]int    `json:"frozen,omitempty"`
	Starts map[string]uint32 `json:"starts,omitempty"` // by tensor, a checksum of the starting values that were written
}

// Drawn marks a frozen tensor that holds just its starting values.
const Drawn = -1

// JSON is p as [desc.Train] carries it to a file.
func (p Provenance) JSON() []byte { return toJSON(p) }

// ByCommand reports whether train, prune or grow wrote the file, as opposed to import or another program.
func (t Training) ByCommand() bool { return t.Targets != nil || t.Columns != nil }

// FollowLoss gives d the cross-entropy by which the weights have learnt, unless it names a loss itself.
func (t Training) FollowLoss(d *desc.Description) {
	if t.Logits {
		d.TakeAsLogits()
	}
}

// ReadFitting returns those of d's tensors that are wanted, and that the file holds in their shapes.
func ReadFitting(path string, d *desc.Description, wanted func(desc.Tensor) bool) (map[string][]float64, error) {
	f, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := readHeader(f, size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	tensors, all := d.Tensors(), stored(d)
	file, indices := file.Fitting(all)
	var chosen []safetensors.ModelTensor
	var names []string
	for _, i := range indices {
		if wanted(tensors[i]) {
			chosen, names = append(chosen, all[i]), append(names, tensors[i].Name())
		}
	}
	file, _ = file.Fitting(chosen)
	weights := map[string][]float64{}
	err = file.Read(chosen, d.Precision.Bytes(), func(t, _ int, v float64) { weights[names[t]] = append(weights[names[t]], v) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return weights, nil
}
