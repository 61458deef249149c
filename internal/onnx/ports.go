package onnx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

func checkSize(size int) {
	if size < 1 || size > desc.MaxValues {
		refuse("it has %d values, and an input or node has from 1 to %d", size, desc.MaxValues)
	}
}

// bindInputs gives each input its value. One that cannot have any is a failure for whatever reads it.
func (e *evaluation) bindInputs(inputs []*input, openSize int) {
	for _, in := range inputs {
		v := &value{dtype: in.Type}
		if f := try(func() { v.tensor = e.declare(in, openSize) }); f != nil {
			v.failure = &failure{fault: f, place: in.place()}
			e.note("The input %q is left out, as nothing imported reads it and it is not numbers of a fixed size.", in.Name)
		} else if in.set == nil && in.next == "" {
			port := in.port(v.tensor)
			if e.Sizes != nil {
				port.Type = sliceType(in.Type)
			}
			e.Inputs = append(e.Inputs, port)
		}
		e.values[in.Name] = v
	}
}

func (in *input) port(x tensor) draft.Port {
	return draft.Port{Name: in.Name, Value: x, Range: in.span, Mask: strings.Contains(strings.ToLower(in.Name), "mask")}
}

func (e *evaluation) declare(in *input, openSize int) tensor {
	if e.defines(in.Name) {
		refuse("the graph defines this name twice")
	}
	if !in.Type.IsNumber() {
		refuse("it is not a tensor of numbers")
	}
	shape := e.shapeOf(in, openSize)
	switch len(in.set) {
	case 0:
	case 1:
		return e.draft.Full(shape, in.set[0])
	default:
		return draft.Vector(e.draft, in.set).Reshape(shape...)
	}
	e.draft.Origin = draft.Origin{Place: in.place()}
	x := e.draft.Input(shape, integerOf(in.Type))
	e.types[in.Type] = true
	if x.Count().Max() <= maxSetting {
		e.settable = append(e.settable, draft.Port{Name: in.Name, Value: x})
	}
	return x
}

// dropEmptyInputs takes the file at its word where it gives the size 0 to an input whose values nothing reads.
func (e *evaluation) dropEmptyInputs(inputs []*input) {
	for _, in := range inputs {
		if !in.given && slices.Contains(in.Sizes, onnxfile.Zero) {
			e.Inputs = slices.DeleteFunc(e.Inputs, func(p draft.Port) bool { return p.Name == in.Name && !e.Reads(p.Value) })
		}
	}
}

// maxSetting is the most values of an input for which a refusal suggests --set.
const maxSetting = 8

// result is a value that the network is to give.
func (s *scope) result(name string) *value {
	switch v := s.get(name); {
	case v.failure != nil:
		return v
	case !v.tensor.Exists():
		return failed("output "+strconv.Quote(name), "it is a sequence or text, and nngen gives only tensors of numbers")
	case v.tensor.IsEmpty():
		return failed("output "+strconv.Quote(name), "it has the shape %v, and so no values", v.tensor.Shape)
	default:
		s.types[v.dtype] = true
		return v
	}
}

// bindState makes an input a state, and lists what hinders that.
func (e *evaluation) bindState(in *input) []*value {
	now, next := e.values[in.Name], e.result(in.next)
	switch {
	case now.failure != nil || next.failure != nil:
		return []*value{now, next}
	case now.tensor.Count() != next.tensor.Count():
		return []*value{failed("--state "+shellWord(in.Name+"="+in.next),
			"the input has the shape %v and the output %v, and a state keeps its size; give one that lasts with --shape", now.tensor.Shape, next.tensor.Shape)}
	}
	e.States = append(e.States, draft.State{Port: in.port(now.tensor), Next: next.tensor})
	return nil
}

// givesFloats reports whether an output of the graph is imported unasked.
// Those that are not tensors count for the sake of scikit-learn's maps of probabilities.
func givesFloats(p onnxfile.Port) bool { return p.Type.IsFloat() || p.Type == onnxfile.Undefined }

func isFedBack(name string, inputs []*input) bool {
	return slices.ContainsFunc(inputs, func(in *input) bool { return in.next == name })
}

// leftOut has a note for each output that is not imported unasked.
func (s *scope) leftOut(inputs []*input) (notes []string) {
	for _, p := range s.model.Graph.Outputs {
		if !givesFloats(p) && !isFedBack(p.Name, inputs) {
			notes = append(notes, fmt.Sprintf("The output %q is left out, as it is %v.", p.Name, p.Type))
		}
	}
	return notes
}

// chooseOutputs gives the names to import.
func (s *scope) chooseOutputs(asked []string, inputs []*input) (names []string, r *refusal) {
	var all []string
	for _, p := range s.model.Graph.Outputs {
		if all = append(all, p.Name); givesFloats(p) && !isFedBack(p.Name, inputs) {
			names = append(names, p.Name)
		}
	}
	r = &refusal{}
	check := func(flag, name string) {
		if name == "" || !s.defines(name) {
			r.lines = append(r.lines, fmt.Sprintf("%s: the model has no value %q; %s", flag, name, diag.Suggest(name, all)))
		}
	}
	for i, name := range asked {
		if check("--outputs", name); slices.Contains(asked[:i], name) {
			r.lines = append(r.lines, fmt.Sprintf("--outputs names %q twice", name))
		}
	}
	for _, in := range inputs {
		if in.next != "" {
			check("--state", in.next)
		}
	}
	switch {
	case len(r.lines) > 0:
		return nil, r
	case len(asked) > 0:
		return asked, nil
	case len(all) > desc.MaxNodes:
		return nil, refusalf("the model has %d outputs, and a description has at most %d nodes", len(all), desc.MaxNodes)
	case len(names) > 0:
		return names, nil
	}
	var values []*value
	for _, name := range all {
		values = append(values, s.get(name))
	}
	r = refusalOf(values)
	r.lines = slices.Concat([]string{"the model has no floating-point output that is not a state"}, r.lines, s.mend(all))
	return nil, r
}

// mend suggests the --outputs that import what can be, in the place of the names that cannot.
func (s *scope) mend(names []string) []string {
	importable := func(v *value) (ok bool) {
		return v.failure == nil && v.tensor.Exists() && s.producers[v.name] != nil &&
			try(func() { checkSize(v.tensor.Count().Max()); ok = v.tensor.Computes() }) == nil && ok
	}
	var others []string
	for _, p := range s.model.Graph.Outputs {
		if importable(s.get(p.Name)) {
			others = append(others, p.Name)
		}
	}
	if len(others) > 0 {
		return []string{"these outputs can be imported: add --outputs " + shellWord(strings.Join(others, ","))}
	}
	var wanted []*value
	for _, name := range names {
		wanted = append(wanted, s.get(name))
	}
	seen := map[*value]bool{}
	upstream(wanted, func(*failure) {}, func(v *value) {
		if !seen[v] && importable(v) {
			others = append(others, v.name)
		}
		seen[v] = true
	})
	if len(others) > 0 {
		return []string{"the part before that can be imported: add --outputs " + shellWord(strings.Join(others, ","))}
	}
	return nil
}
