package starter

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/session"
	"github.com/nngen-go/nngen/internal/files/seal"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/training/table"
)

// Head is a new last layer for a trained network.
type Head struct {
	Model   *desc.Description // which Describe takes apart
	Weights string            // the path of the model's
	From    []string          // the nodes that the head reads; by default, what the model's last dense node does

	Data   string // the path of the table
	Roles  table.Roles
	Survey *table.Survey
}

// Describe returns the description, to be saved at path, of the frozen trunk and the head.
func (h Head) Describe(path string) (*desc.Description, error) {
	features, err := h.features()
	if err != nil {
		return nil, err
	}
	d := new(*h.Model)
	d.Weights = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".safetensors"
	d.Package, d.Labels, d.Threshold, d.Text, d.Loss = "", h.Survey.Labels, nil, nil, desc.Loss{}
	d.Columns = session.ColumnsAt(h.Model, path)
	d.Train = desc.Train{Target: h.Survey.Targets, Ignore: h.Roles.Ignore}
	d.Train.Group, d.Train.RowWeights, d.Train.Decimal = h.Survey.Group, h.Survey.Weight, h.Survey.Decimal
	if d.Train.Data, err = relativeTo(path, h.Data); err != nil {
		return nil, err
	}
	if d.Train.Start, err = relativeTo(path, h.Weights); err != nil {
		return nil, err
	}
	d.States, d.Nodes = h.Model.UpTo(features)
	for _, n := range d.Nodes {
		if n.Standardize {
			return nil, diag.Errorf(d.Path, d.Line("node", n.Name), "%s is a standardised output, which cannot lie inside a network; give --from a node before it", n.Name)
		}
		n.Frozen = len(n.Tensors) > 0
	}
	maps.DeleteFunc(d.WeightNames, func(_, name string) bool {
		node, _, _ := strings.Cut(name, ".")
		return d.Node(node) == nil
	})

	head := &desc.Node{Name: "head", Kind: desc.Dense, From: features, Size: len(h.Survey.Targets), Activation: desc.Identity, Bias: true}
	for count := 2; h.Model.Node(head.Name) != nil; count++ { // a name that the file has would not start afresh
		head.Name = fmt.Sprint("head", count)
	}
	switch {
	case h.Survey.Labels != nil:
		head.Size, head.Activation, d.Loss.Kind = len(d.Labels), desc.Softmax, desc.CrossEntropy
	case h.Survey.YesOrNo:
		head.Activation, d.Loss.Kind = desc.Sigmoid, desc.BinaryCrossEntropy
	default:
		head.Standardize = true
	}
	d.Nodes, d.Outputs = append(d.Nodes, head), []*desc.Node{head}
	return desc.ParseWith(path, seal.Text("head", desc.Format(d, desc.Comments{
		"":            `A new head on a frozen trunk. Take "frozen" from a node, and "nngen train" has that learn too.`,
		"train.start": "the trunk's weights",
	})), d.Columns)
}

func (h Head) features() (features []desc.Slice, err error) {
	d := h.Model
	var names []string
	for _, n := range d.Nodes {
		names = append(names, n.Name)
	}
	for _, name := range h.From {
		n := d.Node(name)
		if n == nil {
			return nil, fmt.Errorf("--from: %s has no node %s; %s", d.Path, diag.Quote(name), diag.Suggest(name, names))
		}
		features = append(features, n.Whole())
	}
	if features != nil {
		return features, nil
	}
	last := d.Outputs[0]
	for last.Kind == desc.Formula && len(last.From) == 1 && (last.ElementWise || len(last.Tensors) == 0) && last.From[0].Node.Size == last.Size {
		last = last.From[0].Node // past a softmax or a scaling
	}
	if len(d.Outputs) > 1 || last.Kind != desc.Dense || !slices.ContainsFunc(last.From, func(s desc.Slice) bool { return s.Node.Kind != desc.Input }) {
		return nil, diag.Errorf(d.Path, d.Line("node", last.Name),
			"the network does not end in one dense node behind others, whose place a head could take; name what the head is to read, as with --from %s", last.Name)
	}
	return last.From, nil
}
