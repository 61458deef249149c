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

// Found is how a file holds one of a model's tensors.
type Found struct {
	Name  string
	Shape []int
	Fits  bool
}

// Find looks some tensors up, and gives those that are there by their own names. It also names the file's other weights.
func (f *TensorFile) Find(tensors []ModelTensor) (found map[string]Found, others []string) {
	left := map[string]fileEntry{}
	for _, e := range f.entries {
		left[e.name] = e
	}
	found = map[string]Found{}
	for _, t := range tensors {
		for _, name := range t.names() {
			if e, ok := left[name]; ok {
				found[t.Name] = Found{name, e.Shape, e.misfit(t) == ""}
				delete(left, name)
				break
			}
		}
	}
	for name, e := range left {
		if e.isWeight() {
			others = append(others, name)
		}
	}
	return found, others
}
