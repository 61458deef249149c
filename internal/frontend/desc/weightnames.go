package desc

import (
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/diag"
)

func (r *reader) readWeightNames(t *table) {
	if len(t.values) == 0 {
		return
	}
	var names []string
	for _, n := range r.pending {
		names = append(names, n.Name)
		for _, tensor := range n.Tensors {
			names = append(names, tensor.Name())
		}
	}
	known := map[string]bool{}
	for _, name := range names {
		known[name] = true
	}
	r.WeightNames = map[string]string{}
	t.eachWeightName(func(t *table, key, name string) {
		stored := strings.Join(t.keyOf(key)[1:], ".")
		if _, twice := r.WeightNames[stored]; twice {
			t.faultf(key, "%s is given twice; list it once", diag.Quote(stored))
		}
		node, _, _ := strings.Cut(name, ".")
		hidden := r.byName[node] != nil && r.byName[node].hidden
		if !known[name] && !hidden && !r.faults.Full() {
			t.faultf(key, "there is no node or tensor %s; %s", diag.Quote(name), diag.Suggest(name, names))
		}
		r.WeightNames[stored] = name
	})
}

// eachWeightName also goes into inner tables, which is what TOML makes of net.0 without quotes.
func (t *table) eachWeightName(visit func(t *table, key, name string)) {
	for _, key := range t.keys() {
		if _, nested := t.values[key].(map[string]any); nested {
			t.table(key, t.title).eachWeightName(visit)
		} else if name, ok := t.text(key); ok {
			visit(t, key, name)
		}
	}
}
