package session

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// fitted is what d takes from o, a whole file: all of it if it has just d's nodes, and otherwise the nodes that both have.
func (o origin) fitted(d *desc.Description) (origin, error) {
	found, others, err := weightfile.Shapes(o.path, d)
	if err != nil || len(found) == 0 { // reading it tells what is wrong with a file that has nothing of d's
		return o, err
	}
	var faults diag.List
	var fresh []string
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		has := func(t desc.Tensor) bool { _, ok := found[t.Name()]; return ok }
		misfit := slices.IndexFunc(n.Tensors, func(t desc.Tensor) bool { return !has(t) || !found[t.Name()].Fits })
		switch isNew := !slices.ContainsFunc(n.Tensors, has); {
		case misfit < 0:
		case isNew && slices.ContainsFunc(n.Tensors, func(t desc.Tensor) bool { return t.Quantized != nil }):
			faults.Addf(d.Path, lineOf(d, n), "%s is quantised, but %s has nothing for it; give it the name that it has there, or remove stored for it to learn", n.Name, o.path)
		case isNew && n.Frozen && slices.ContainsFunc(n.Tensors, isDrawn):
			faults.Addf(d.Path, lineOf(d, n), "%s is frozen, but %s has nothing for it; give it the name that it has there, or let it learn", n.Name, o.path)
		case isNew:
			fresh = append(fresh, n.Name)
		case has(n.Tensors[misfit]):
			t := n.Tensors[misfit]
			faults.Addf(d.Path, lineOf(d, n), "%s has the shape %s, and does not fit the one of %s in %s; restore its sizes, sources and type, or rename %s for it to start afresh",
				t.Name(), desc.FormatShape(t.Shape), desc.FormatShape(found[t.Name()].Shape), o.path, n.Name)
		default:
			faults.Addf(d.Path, lineOf(d, n), "%s has other tensors of %s, but lacks %s; give its name in the file under [weight_names], or rename %[2]s for it to start afresh",
				o.path, n.Name, n.Tensors[misfit].Name())
		}
	}
	for _, other := range others {
		if other.Node != "" {
			faults.Addf(d.Path, lineOf(d, d.Node(other.Node)), "%s has the tensor %s, which %s lacks here; restore its keys, or rename it for it to start afresh", o.path, other.Name, other.Node)
		}
	}
	if faults.Len() > 0 || fresh == nil && others == nil {
		return o, faults.Err()
	}
	return o.partly(d, fresh, others)
}

func lineOf(d *desc.Description, n *desc.Node) int {
	if n.Kind == desc.Input {
		return d.Line("input", fmt.Sprint(slices.Index(d.Inputs, n)))
	}
	return d.Line("node", n.Name)
}

// isDrawn reports whether nothing but a weights file or chance can give t its values.
func isDrawn(t desc.Tensor) bool {
	return t.Start.Values == nil && t.Start.Spread != 0
}

// partly takes from o all that fits d.
func (o origin) partly(d *desc.Description, fresh []string, others []weightfile.Other) (_ origin, err error) {
	o.whole = false
	if o.kept, err = weightfile.ReadFitting(o.path, d, func(desc.Tensor) bool { return true }); err != nil {
		return o, err
	}
	if fresh != nil {
		o.notes = append(o.notes, fmt.Sprintf("%s: starting %s afresh, for which this has nothing", o.path, some(fresh)))
	}
	var modules []string
	for _, other := range others {
		modules = append(modules, other.Module())
	}
	if modules != nil {
		o.notes = append(o.notes, fmt.Sprintf("%s: leaving out %s, which %s lacks", o.path, some(slices.Compact(modules)), d.Path))
	}
	keepsOutput := slices.ContainsFunc(d.Outputs, func(n *desc.Node) bool { return len(n.Tensors) > 0 && !slices.Contains(fresh, n.Name) })
	switch {
	case len(d.Columns) > 0 && o.trained.Columns != nil && !weightfile.SameColumns(d.Columns, o.trained.Columns):
		return o, diag.Errorf(d.Path, d.Line("column"), "the weights in %s were trained with other columns; restore those", o.path)
	case !keepsOutput: // the outputs may learn to mean something else
		o.trained.Labels, o.trained.Targets = nil, nil
	case d.Labels != nil && o.trained.Labels != nil && !slices.Equal(d.Labels, o.trained.Labels):
		return o, diag.Errorf(d.Path, d.Line("labels"), "the weights in %s were trained with other labels; restore those, or rename the output for it to start afresh", o.path)
	}
	return o, nil
}

// some lists the first few names.
func some(names []string) string {
	const most = 12
	if len(names) > most {
		names = append(slices.Clip(names[:most-1]), fmt.Sprint(len(names)-most+1, " more"))
	}
	return diag.Join(names, "and")
}
