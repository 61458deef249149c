package onnx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// inputs lists the graph's true inputs. Old exporters list the weights among them.
func inputs(g *onnxfile.Graph) []onnxfile.Port {
	stored := map[string]bool{}
	for _, t := range g.Initializers {
		stored[t.Name] = true
	}
	return slices.DeleteFunc(slices.Clone(g.Inputs), func(p onnxfile.Port) bool { return stored[p.Name] })
}

func checkSize(size int) {
	if size < 1 || size > desc.MaxSize {
		refuse("it has %d values, and an input or node has from 1 to %d", size, desc.MaxSize)
	}
}

// declare makes an input of the network. axis is its batch axis, or -1 if it has none.
func (c *converter) declare(p onnxfile.Port, axis int) *tensor {
	if !p.Type.IsNumber() {
		refuse("it is not a tensor of numbers")
	}
	dims := slices.Clone(p.Dims)
	if axis >= 0 {
		dims[axis] = c.batch
	}
	if !p.Shaped || slices.Contains(dims, onnxfile.Dynamic) {
		refuse("its size is not fixed; export the model with no dynamic axis but the batch")
	}
	l, size := layout{run: product(checkDims(dims)[axis+1:])}, product(dims)
	if axis >= 0 {
		l.samples, size = c.batch, size/c.batch
	}
	checkSize(size)
	c.spend(0)
	term := c.draft.Input(p.Name, size)
	if p.Type.IsFloat() {
		c.types[p.Type] = true
	}
	return l.spread(dims, p.Type, func(i int) draft.Element { return draft.Element{Of: term, Index: i} })
}

// sampleOf lists the elements that t has for one sample.
func (c *converter) sampleOf(t *tensor) []draft.Element {
	if t.at == nil || !t.dtype.IsFloat() {
		refuse("it is %v, and nngen gives only floating-point numbers", t.dtype)
	}
	l := c.layoutOf(t)
	if l.samples == 0 && t.rank() > 1 && t.dims[0] == c.batch { // a constant, repeated for each sample
		l = layout{t.len() / c.batch, c.batch}
	}
	checkSize(t.len() / max(l.samples, 1))
	return c.ofOneSample(t, l)
}

// givesFloats reports whether an output of the graph is imported unasked.
// Those that are not tensors count for the sake of scikit-learn's maps of probabilities.
func givesFloats(p onnxfile.Port) bool { return p.Type.IsFloat() || p.Type == onnxfile.Undefined }

// chooseOutputs gives the names to import, and notes on those left out.
func (s *scope) chooseOutputs(asked []string) (names, notes []string, r *refusal) {
	var all []string
	for _, p := range s.model.Graph.Outputs {
		if all = append(all, p.Name); givesFloats(p) {
			names = append(names, p.Name)
		} else {
			notes = append(notes, fmt.Sprintf("The output %q is left out, as it is %v.", p.Name, p.Type))
		}
	}
	for i, name := range asked {
		if name == "" || !s.defines(name) {
			return nil, nil, refusalf("--outputs: the model has no value %q; %s", name, diag.Suggest(name, all))
		}
		if slices.Contains(asked[:i], name) {
			return nil, nil, refusalf("--outputs names %q twice", name)
		}
	}
	switch {
	case len(asked) > 0:
		return asked, nil, nil
	case len(names) > desc.MaxNodes:
		r = refusalf("the model has %d outputs, and a description has at most %d nodes", len(names), desc.MaxNodes)
	case len(names) == 0:
		r = refusalf("the model has no floating-point output")
		r.lines = append(r.lines, s.mend(all)...)
	}
	return names, notes, r
}

// mend suggests the --outputs that import what can be, in the place of the names that cannot.
func (s *scope) mend(names []string) []string {
	importable := func(v *value) bool {
		return v.failure == nil && !v.tensor.constant && s.producers[v.name] != nil && try(func() { s.sampleOf(v.tensor) }) == nil
	}
	var others []string
	for _, p := range s.model.Graph.Outputs {
		if importable(s.get(p.Name)) {
			others = append(others, p.Name)
		}
	}
	if len(others) > 0 {
		return []string{"the other outputs can be imported: add --outputs " + shellWord(others)}
	}
	var wanted []*value
	for _, name := range names {
		wanted = append(wanted, s.get(name))
	}
	seen := map[*value]bool{}
	upstream(wanted, func(*failure) {}, func(v *value) {
		if !seen[v] && importable(v) && s.followsWork(v.tensor) {
			others = append(others, v.name)
		}
		seen[v] = true
	})
	if len(others) > 0 {
		return []string{"the part before that can be imported: add --outputs " + shellWord(others)}
	}
	return nil
}

// followsWork reports whether t is more than the model's inputs moved about.
func (s *scope) followsWork(t *tensor) bool {
	first := t.at(0).Of
	return first != nil && first.Origin.Operation != ""
}

// shellWord joins names for a command line.
func shellWord(names []string) string {
	word := strings.Join(names, ",")
	if quoted := strconv.Quote(word); strings.ContainsAny(quoted[1:len(quoted)-1], `\ '$&|;<>()*?[]`) {
		return quoted
	}
	return word
}
