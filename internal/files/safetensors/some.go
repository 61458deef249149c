package safetensors

import "slices"

// Fitting narrows the file to those of some tensors that it holds in their shapes, and gives their indices.
func (f *TensorFile) Fitting(tensors []ModelTensor) (narrowed *TensorFile, indices []int) {
	byName := map[string]fileEntry{}
	for _, e := range f.entries {
		byName[e.name] = e
	}
	narrowed = &TensorFile{Metadata: f.Metadata, values: f.values}
	for i, t := range tensors {
		names := t.names()
		at := slices.IndexFunc(names, func(name string) bool { _, ok := byName[name]; return ok })
		if at >= 0 && byName[names[at]].misfit(t) == "" {
			narrowed.entries, indices = append(narrowed.entries, byName[names[at]]), append(indices, i)
		}
	}
	return narrowed, indices
}
