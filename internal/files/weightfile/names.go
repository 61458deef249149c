package weightfile

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/files/safetensors"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// stored lists d's tensors as a file knows them.
func stored(d *desc.Description) (tensors []safetensors.ModelTensor) {
	names := StoredNames(d)
	for _, t := range d.Tensors() {
		tensors = append(tensors, safetensors.ModelTensor{Name: t.Name(), Stored: names[t.Name()], Shape: t.Shape, Type: string(t.Type)})
	}
	return tensors
}

// StoredNames gives, by their own names, the tensors that have others in files: from [weight_names], or in PyTorch.
// A tensor is written under the first, so that it loads back where it came from, and read under any.
func StoredNames(d *desc.Description) map[string][]string {
	keys := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(d.WeightNames)) {
		keys[d.WeightNames[key]] = key
	}
	nodes := map[string]*desc.Node{}
	for _, n := range slices.Concat(d.Inputs, d.States, d.Nodes) {
		nodes[n.Name] = n
	}
	all, taken := map[string][]string{}, map[string]bool{}
	for _, t := range d.Tensors() {
		var names []string
		if key, ok := keys[t.Name()]; ok {
			names = []string{key}
		} else if module, ok := keys[t.Node]; ok {
			names = namesIn(module, nodes[t.Node], t.Param)
		} else {
			others := slices.DeleteFunc(namesIn(t.Node, nodes[t.Node], t.Param), func(name string) bool { return name == t.Name() })
			names = append([]string{t.Name()}, others...)
		}
		if taken[names[0]] || names[0] == safetensors.MetadataKey {
			return nil // one entry cannot hold two tensors, so only their own names will do
		}
		taken[names[0]] = true
		if !slices.Equal(names, []string{t.Name()}) {
			all[t.Name()] = names
		}
	}
	return all
}

// StoredTypes gives, by their own names, the tensors that files hold in another type than the precision.
func StoredTypes(d *desc.Description) map[string]string {
	types := map[string]string{}
	for _, t := range d.Tensors() {
		if t.Type != "" {
			types[t.Name()] = string(t.Type)
		}
	}
	return types
}

// layerOfModule matches the name of one layer of a recurrent module, such as lstm_l1.
var layerOfModule = regexp.MustCompile(`^(.*)(_l\d+)$`)

var inMultiheadAttention = map[string]string{
	"in_weight": "in_proj_weight", "in_bias": "in_proj_bias", "out_weight": "out_proj.weight", "out_bias": "out_proj.bias",
}

// namesIn lists the names that a parameter of n may have in a module of a state dict, the likeliest first.
func namesIn(module string, n *desc.Node, param string) []string {
	plain := within(module, param)
	if n.Kind == desc.Attention && inMultiheadAttention[param] != "" {
		return []string{within(module, inMultiheadAttention[param]), plain}
	}
	base, reverse := strings.CutSuffix(param, "_reverse")
	if n.Kind.CellStates() == nil || !slices.Contains([]string{"weight_ih", "weight_hh", "bias_ih", "bias_hh"}, base) {
		return []string{plain}
	}
	inLayer := func(module, layer string) string {
		if reverse {
			layer += "_reverse"
		}
		return within(module, base+layer)
	}
	switch match := layerOfModule.FindStringSubmatch(module); {
	case match != nil:
		return []string{inLayer(match[1], match[2]), inLayer(module, "_l0"), plain}
	case n.Cell.Stream: // as LSTMCell
		return []string{plain, inLayer(module, "_l0")}
	}
	return []string{inLayer(module, "_l0"), plain}
}

// within names a parameter of a module. The module that was itself saved has no name.
func within(module, param string) string {
	if module == "" {
		return param
	}
	return module + "." + param
}

// Orders gives, by their keys in the metadata, the lists of d in which no name may have moved since training.
func Orders(d *desc.Description) map[string][]string {
	orders := map[string][]string{}
	for _, o := range ordersOf(d) {
		if len(o.names) > 1 {
			orders[o.key] = o.names
		}
	}
	return orders
}
