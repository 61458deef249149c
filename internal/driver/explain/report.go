// Package explain shows what nngen makes of a description: as text, as JSON, or as a drawing.
package explain

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/driver/measure"
	"github.com/nngen-go/nngen/internal/driver/texts"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Report is the explanation of a description. Its JSON form is promised to users.
type Report struct {
	Path      string             `json:"path"`
	Precision desc.Precision     `json:"precision"`
	Mode      desc.Mode          `json:"mode"`
	Inputs    int                `json:"inputs"`
	Outputs   int                `json:"outputs"`
	State     int                `json:"state,omitzero"`
	Window    int                `json:"window,omitzero"`
	Weights   int                `json:"weights"`
	Trainable int                `json:"trainable"`
	Loss      desc.LossKind      `json:"loss"`
	Nodes     []node             `json:"nodes"`
	Functions []function         `json:"functions"`
	Products  []schedule.Product `json:"products,omitempty"` // of a prediction, if some weights are stored narrow
	Costs     cost.Costs         `json:"costs"`
	Measured  *measure.Timings   `json:"measured,omitempty"`
}

type node struct {
	Name       string    `json:"name"`
	Kind       desc.Kind `json:"kind"`
	Size       int       `json:"size"`
	Shape      []int     `json:"shape"`
	From       []string  `json:"from"` // for a state, its next
	Output     bool      `json:"output"`
	Tensors    []tensor  `json:"tensors"`
	Shared     []string  `json:"shared,omitempty"` // the tensors of other nodes that it reads
	Operations int64     `json:"operations"`       // for its value, in one step

	source *desc.Node
}

type tensor struct {
	Name   string `json:"name"`
	Shape  []int  `json:"shape"`
	Frozen bool   `json:"frozen"`
}

// function is the schedule of one generated function.
type function struct {
	Name         string    `json:"name"`
	Mode         desc.Mode `json:"mode,omitempty"`
	Operations   int       `json:"operations"`
	ScratchBytes int       `json:"scratch_bytes"`
	Steps        []string  `json:"steps"`
	Sweeps       *sweeps   `json:"sweeps,omitempty"`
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
		State: d.StateSize(), Window: d.Window, Functions: []function{}, Costs: plan.Costs, Products: plan.Products(),
	}
	r.Nodes = describeNodes(d)
	for _, n := range d.Nodes {
		r.Trainable += n.NumTrainable()
	}
	for _, f := range plan.Functions {
		program := plan.ProgramOf(f)
		r.Functions = append(r.Functions, function{
			Name: f.Name, Mode: f.Mode, Steps: steps(program), Sweeps: describeSweeps(f.Sweeps),
			Operations: program.Operations() / max(f.Run, 1), ScratchBytes: program.Scratch * d.Precision.Bytes(),
		})
	}
	return r, nil
}

func describeNodes(d *desc.Description) (nodes []node) {
	work := cost.Work(d)
	for _, n := range slices.Concat(d.Inputs, d.States, d.Nodes) {
		described := node{
			Name: n.Name, Kind: n.Kind, Size: n.Size, Shape: n.Shape.Ints(), Output: slices.Contains(d.Outputs, n),
			From: []string{}, Tensors: []tensor{}, Operations: work[n.Name], source: n,
		}
		for _, from := range sources(n) {
			described.From = append(described.From, from.String())
		}
		for _, t := range n.Tensors {
			described.Tensors = append(described.Tensors, tensor{t.Name(), t.Shape, t.Frozen})
		}
		for _, t := range n.Shared {
			described.Shared = append(described.Shared, t.Name())
		}
		nodes = append(nodes, described)
	}
	return nodes
}

func sources(n *desc.Node) []desc.Slice {
	if n.Kind == desc.State {
		return []desc.Slice{n.Next}
	}
	return n.Reads()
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

// WriteJSON writes a report or a benchmark for programs.
func WriteJSON[T *Report | *measure.Benchmark | *texts.Benchmark](w io.Writer, r T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
