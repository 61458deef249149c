package onnx

import (
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// call evaluates a function of the model's own in place.
func (n *node) call(f *onnxfile.Function) (results []*value) {
	for depth, caller := 1, n.caller; caller != nil; depth, caller = depth+1, caller.caller {
		if depth == maxCalls {
			panic(fault{Message: "the model's functions call themselves, or one another too deep", Exhausted: true})
		}
	}
	body := n.newScope(f.Opsets, f.Nodes, nil)
	body.caller, n.defaults = n, f.Defaults
	n.draft.Spend(len(f.Inputs) + len(f.Outputs))
	for i, name := range f.Inputs {
		body.values[name] = absent
		if n.has(i) {
			body.values[name] = n.reads[i]
		}
	}
	for _, name := range f.Outputs {
		results = append(results, body.get(name))
	}
	return results
}

// absent stands for an input that the caller of a function has left out.
var absent = failed("a function", "it needs an input that its caller leaves out")

// subgraph evaluates the graph that an attribute holds.
func (n *node) subgraph(name string, args ...*value) []*value {
	return n.someOfSubgraph(name, func(int) bool { return true }, args...)
}

// someOfSubgraph gives nil for the outputs that are not wanted.
func (n *node) someOfSubgraph(name string, wanted func(output int) bool, args ...*value) []*value {
	a := n.attribute(name)
	if a == nil || a.Graph == nil || len(a.Graph.Inputs) != len(args) {
		refuse("it lacks its %s, or that does not take %d inputs", name, len(args))
	}
	body := n.newScope(n.opsets, a.Graph.Nodes, a.Graph.Initializers)
	body.outer, body.caller = n.scope, n.caller
	n.draft.Spend(stepsPerNode + len(args) + len(a.Graph.Outputs))
	for i, in := range a.Graph.Inputs {
		body.values[in.Name] = args[i]
	}
	results := make([]*value, len(a.Graph.Outputs))
	for i, out := range a.Graph.Outputs {
		if wanted(i) {
			results[i] = body.get(out.Name)
		}
	}
	n.begin()
	return results
}

// capture adds to the node's reads the values around it that the graphs among attributes name.
func (n *node) capture(attributes []*onnxfile.Attribute) {
	for _, a := range attributes {
		if a.Graph == nil {
			continue
		}
		for _, inner := range a.Graph.Nodes {
			n.draft.Spend(16 * (1 + len(inner.Inputs) + len(inner.Attributes)))
			for _, name := range inner.Inputs {
				if name != "" && n.sees(name) {
					n.reads = append(n.reads, n.get(name))
				}
			}
			n.capture(inner.Attributes)
		}
	}
}

// branch takes one branch if the condition is known, such as one on a shape. Otherwise it computes
// both, and chooses between their results.
func (n *node) branch() (results []*value) {
	condition := n.input(0).Reshape()
	if condition.IsConstant() {
		if condition.Is(0) {
			return n.subgraph("else_branch")
		}
		return n.subgraph("then_branch")
	}
	n.undecided++
	defer func() { n.undecided-- }()
	then, otherwise := n.subgraph("then_branch"), n.subgraph("else_branch")
	if !slices.EqualFunc(then, otherwise, func(a, b *value) bool {
		return a.tensor.Exists() && b.tensor.Exists() && slices.Equal(a.tensor.Shape, b.tensor.Shape)
	}) {
		if !condition.ReadsInputs() {
			draft.RefuseSize(condition.SizesIn(), "its condition holds at only some sizes, and its branches give different shapes; --size may rule the others out")
		}
		pinning := n.pinning(condition)
		if pinning == "" {
			n.reads = slices.Concat(n.reads, then, otherwise)
		} else {
			n.reads = append(n.reads, lasting(slices.Concat(then, otherwise))...)
		}
		refuse("its condition depends on the model's inputs, and its branches do not both give tensors of one shape%s", pinning)
	}
	for i, v := range then {
		results = append(results, n.typed(draft.Call("where", condition, v.tensor, otherwise[i].tensor), v.dtype))
	}
	return results
}

// lasting lists the failures behind values that would remain whichever branch is taken: those of the
// model's inputs and of unknown operators.
func lasting(values []*value) (found []*value) {
	upstream(values, func(f *failure) {
		if f.fault != nil && (f.op == "" || *f.fault == unsupported) {
			found = append(found, &value{failure: &failure{fault: f.fault, op: f.op, place: f.place}})
		}
	}, func(*value) {})
	return found
}
