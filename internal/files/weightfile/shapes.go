package weightfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// Other is a tensor that a file holds, and a description lacks.
type Other struct {
	Name string
	Node string // the description's node that stands for its module, if there is one
}

// Module is the node or module that the tensor belongs to in the file.
func (o Other) Module() string { return moduleOf(o.Name) }

func moduleOf(name string) string {
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		return name[:dot]
	}
	return name
}

// Shapes tells how a file holds each of d's tensors that it has, by their names, and lists its others in order. It reads no values.
func Shapes(path string, d *desc.Description) (found map[string]safetensors.Found, others []Other, err error) {
	f, size, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	file, err := readHeader(f, size)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	found, unmatched := file.Find(stored(d))
	owners := map[string]string{}
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		owners[n.Name] = n.Name
	}
	for _, t := range d.Tensors() {
		if as, ok := found[t.Name()]; ok {
			owners[moduleOf(as.Name)] = t.Node
		}
	}
	for _, name := range slices.Sorted(slices.Values(unmatched)) {
		others = append(others, Other{name, owners[moduleOf(name)]})
	}
	return found, others, nil
}
