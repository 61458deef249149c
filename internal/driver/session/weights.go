package session

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/worker"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Weights holds the row-major values of each tensor by name.
type Weights = worker.Weights

// WeightsPath is d's weights file: the one that it names, or else the one beside it.
func WeightsPath(d *desc.Description) string {
	if d.Weights != "" {
		return d.Resolve(d.Weights)
	}
	return WeightsBeside(d.Path)
}

// WeightsBeside is NET.safetensors for NET.toml.
func WeightsBeside(description string) string {
	return strings.TrimSuffix(description, filepath.Ext(description)) + ".safetensors"
}

// draw takes starting weights from the generated package, means and scales from the data, and what is frozen from its origin.
func (s *Session) draw(front *trunk) (Weights, error) {
	weights, parts := Weights{}, []*worker.Worker{s.Engine}
	if front != nil {
		parts = append(parts, front.Worker)
	}
	for _, part := range parts {
		array, err := part.New(or(s.Description.Train.Seed, DefaultSeed))
		if err != nil {
			return nil, err
		}
		maps.Copy(weights, part.Unpack(array))
	}
	s.Data.standardize(s.Description, weights)
	s.Data.keepReach(s.Description, weights)
	s.Data.origin.restore(s.Description, weights)
	return weights, nil
}

// Tensors gives s.Weights by tensor, with those of a trunk.
func (s *Session) Tensors() Weights {
	weights := s.Engine.Unpack(s.Weights)
	maps.Copy(weights, s.apart)
	return weights
}

// SetTensors replaces s.Weights.
func (s *Session) SetTensors(weights Weights) { s.Weights = s.Engine.Pack(weights) }

// Indices gives, for each tensor, where its elements lie in s.Weights.
func (s *Session) Indices() map[string][]int {
	indices := map[string][]int{}
	for _, t := range s.Engine.Tensors() {
		indices[t.Name] = t.Indices()
	}
	return indices
}
