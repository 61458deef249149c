package session

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/nngen-go/nngen/internal/files/weightfile"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
)

// frozenTensors lists the quantised tensors, and those of the frozen nodes but for what is filled from the table.
func frozenTensors(d *desc.Description) (tensors []desc.Tensor) {
	for _, n := range d.Nodes {
		for _, t := range n.Tensors {
			if n.Frozen && !isStatistic(n, t) || t.Quantized != nil || n.IsCompanion(t.Param) {
				tensors = append(tensors, t)
			}
		}
	}
	return tensors
}

func freezes(d *desc.Description) bool { return len(frozenTensors(d)) > 0 }

func isStatistic(n *desc.Node, t desc.Tensor) bool {
	return n.Kind == desc.Input || n.Standardize && (t.Param == "mean" || t.Param == "scale")
}

// onlyFrozen is what new weights take from o: the frozen tensors, the scaling to which those are fitted, and which links are absent.
func (o origin) onlyFrozen(d *desc.Description) (origin, error) {
	frozen, nodes := frozenTensors(d), map[string]*desc.Node{}
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		nodes[n.Name] = n
	}
	var stored Weights
	if o.path != "" && (frozen != nil || slices.ContainsFunc(d.Nodes, func(n *desc.Node) bool { return n.Frozen || n.Sparse })) {
		var err error
		if stored, err = weightfile.ReadFitting(o.path, d, func(t desc.Tensor) bool { return t.Frozen || nodes[t.Node].Sparse }); err != nil {
			return o, err
		}
	}
	fresh, trainings := origin{kept: Weights{}, links: stored}, 0
	var faults diag.List
	var keptNodes, drawnNodes []string
	for _, t := range frozen {
		switch random := t.Start.Values == nil && t.Start.Spread != 0; {
		case stored[t.Name()] != nil && o.hasLearnt(t):
			fresh.kept[t.Name()], keptNodes = stored[t.Name()], append(keptNodes, t.Node)
			trainings = max(trainings, o.trainings(t))
		case t.Quantized != nil:
			faults.Addf(d.Path, d.Line("node", t.Node, "stored"), "%s is stored as %s, which cannot learn, and no weights file gives it values; "+
				"remove stored, train, and then run \"nngen quantize\"", t.Name(), t.Type)
		case random && o.path != "" && o.hasLearnt(t):
			faults.Addf(d.Path, d.Line("node", t.Node, "frozen"), "%s is frozen, but %s has no tensor %s of shape %s; "+
				"name the file that has it as start, or let the node learn, or move that file away for the node to be random",
				t.Node, o.path, t.Name(), desc.FormatShape(t.Shape))
		case random:
			drawnNodes = append(drawnNodes, t.Node)
		}
	}
	if drawnNodes != nil {
		fresh.notes = []string{fmt.Sprintf("%s: no weights file gives the frozen %s any values, so it keeps random ones; if it is to have others, name their file as start",
			d.Path, diag.Join(slices.Compact(drawnNodes), "and"))}
	}
	if keptNodes == nil {
		return fresh, faults.Err()
	}
	fresh.path, fresh.trained, fresh.Frozen, fresh.History = o.path, o.trained, o.Frozen, o.History[:min(trainings, len(o.History))]
	fresh.notes = append(fresh.notes, fmt.Sprintf("%s: keeping the frozen %s from here", o.path, diag.Join(slices.Compact(keptNodes), "and")))
	for _, t := range d.Tensors() {
		if n := nodes[t.Node]; isStatistic(n, t) && (n.Kind == desc.Input || n.Frozen) && stored[t.Name()] != nil {
			fresh.kept[t.Name()] = stored[t.Name()]
		}
	}
	if !slices.ContainsFunc(d.Outputs, func(n *desc.Node) bool { return n.Frozen }) { // the outputs may learn to mean something else
		fresh.trained.Labels, fresh.trained.Targets = nil, nil
	}
	if len(d.Columns) > 0 && o.trained.Columns != nil && !weightfile.SameColumns(d.Columns, o.trained.Columns) {
		faults.Addf(d.Path, d.Line("column"), "the frozen weights in %s were trained with other columns; restore those, or let all nodes learn", o.path)
	}
	return fresh, faults.Err()
}

// hasLearnt reports whether o's values of a frozen tensor come before its start. Values that the description
// spells out come first, unless they are just where a training of o began.
func (o origin) hasLearnt(t desc.Tensor) bool {
	if sum, known := o.Starts[t.Name()]; t.Start.Values != nil && (!known || sum != checksum(t)) {
		return false
	}
	return o.trainings(t) != weightfile.Drawn
}

// trainings is the number of those in o's history from which t has learnt.
func (o origin) trainings(t desc.Tensor) int {
	if count, wasFrozen := o.Frozen[t.Name()]; wasFrozen {
		return count
	}
	if o.lacksHistory() {
		return 1 // which recall makes up
	}
	return len(o.History)
}

func checksum(t desc.Tensor) uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, t.Start.Values)) }

func startsOf(d *desc.Description) map[string]uint32 {
	sums := map[string]uint32{}
	for _, t := range d.Tensors() {
		if t.Start.Values != nil {
			sums[t.Name()] = checksum(t)
		}
	}
	return sums
}

// frozenSince is the Frozen of the weights that a training makes from o.
func (o origin) frozenSince(d *desc.Description) map[string]int {
	counts := map[string]int{}
	for _, t := range frozenTensors(d) {
		counts[t.Name()] = weightfile.Drawn
		if o.whole || o.kept[t.Name()] != nil {
			counts[t.Name()] = o.trainings(t)
		}
	}
	return counts
}

// restore puts what o keeps into new weights.
func (o origin) restore(d *desc.Description, weights Weights) {
	for _, n := range d.Nodes {
		if name := n.Name + ".weight"; n.Sparse && len(o.links[name]) == len(weights[name]) {
			for i, old := range o.links[name] {
				if old == 0 {
					weights[name][i] = 0
				}
			}
		}
	}
	for name, values := range o.kept {
		weights[name] = slices.Clone(values)
	}
}
