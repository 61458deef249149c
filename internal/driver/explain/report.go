// Package explain shows what nngen makes of a description: as text, as JSON, or as a drawing.
package explain

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Report is the explanation of a description. Its JSON form is promised to users.
type Report struct {
	Path      string           `json:"path"`
	Precision desc.Precision   `json:"precision"`
	Mode      desc.Mode        `json:"mode"`
	Inputs    int              `json:"inputs"`
	Outputs   int              `json:"outputs"`
	Weights   int              `json:"weights"`
	Trainable int              `json:"trainable"`
	Loss      desc.LossKind    `json:"loss"`
	Nodes     []node           `json:"nodes"`
	Functions []function       `json:"functions"`
	Costs     cost.Costs       `json:"costs"`
	Measured  *measure.Timings `json:"measured,omitempty"`
}

type node struct {
	Name    string    `json:"name"`
	Kind    desc.Kind `json:"kind"`
	Size    int       `json:"size"`
	From    []string  `json:"from"`
	Output  bool      `json:"output"`
	Tensors []tensor  `json:"tensors"`

	source *desc.Node
}

type tensor struct {
	Name   string `json:"name"`
	Shape  []int  `json:"shape"`
	Frozen bool   `json:"frozen"`
}

// function is the schedule of one generated function, on the vector back ends.
type function struct {
	Name         string    `json:"name"`
	Mode         desc.Mode `json:"mode,omitempty"`
	Operations   int       `json:"operations"`
	ScratchBytes int       `json:"scratch_bytes"`
	Steps        []string  `json:"steps"`
}

// New plans d and describes the result.
func New(d *desc.Description) (*Report, error) {
	plan, err := schedule.Build(d, nil)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Path: d.Path, Precision: d.Precision, Mode: d.Mode, Loss: d.Loss.Kind,
		Inputs: d.NumInputs(), Outputs: d.NumOutputs(), Weights: d.NumWeights(),
		Functions: []function{}, Costs: cost.Of(d),
	}
	for _, n := range slices.Concat(d.Inputs, d.Nodes) {
		r.Nodes = append(r.Nodes, describeNode(n, slices.Contains(d.Outputs, n)))
		r.Trainable += n.NumTrainable()
	}
	for _, f := range plan.Functions {
		program := cmp.Or(f.Program, plan.Functions[0].Program) // Process may only call Step
		r.Functions = append(r.Functions, function{
			Name: f.Name, Mode: f.Mode, Steps: steps(program),
			Operations: program.Operations(), ScratchBytes: program.Scratch * d.Precision.Bytes(),
		})
	}
	return r, nil
}

func describeNode(n *desc.Node, isOutput bool) node {
	described := node{Name: n.Name, Kind: n.Kind, Size: n.Size, Output: isOutput, From: []string{}, Tensors: []tensor{}, source: n}
	for _, from := range n.From {
		described.From = append(described.From, from.String())
	}
	for _, t := range n.Tensors {
		described.Tensors = append(described.Tensors, tensor{t.Name(), t.Shape, t.Frozen})
	}
	return described
}

// steps names the nodes in the order in which p starts on them. A prime marks work on a derivative.
func steps(p *kernel.Program) []string {
	names, seen := []string{}, map[string]bool{}
	for step := range kernel.Kernels(p.Steps) {
		name, _, _ := strings.Cut(step.Label.Node, ".") // a tensor counts as its node
		if name != "" && step.Label.Derivative {
			name += "'"
		}
		if name != "" && !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// WriteJSON writes r for programs.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
