package onnx

import (
	"math"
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
func (n *node) subgraph(name string, args ...*value) (results []*value) {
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
	for _, out := range a.Graph.Outputs {
		results = append(results, body.get(out.Name))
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

// turns is the state of a Loop or a Scan, whose every turn is written out.
type turns struct {
	*node
	carried []*value
	yields  [][]tensor
	types   []onnxfile.Type
}

// take keeps the results of one turn, and reports whether there are any.
func (t *turns) take(results []*value) bool {
	if slices.ContainsFunc(results, hasFailed) {
		t.reads = append(t.reads, results...)
		return false
	}
	if len(results) < len(t.carried) {
		refuse("its body gives fewer values than it carries")
	}
	for i, v := range results[copy(t.carried, results):] {
		if i == len(t.yields) {
			t.yields, t.types = append(t.yields, nil), append(t.types, v.dtype)
		}
		t.yields[i] = append(t.yields[i], v.tensor)
		if !v.tensor.Exists() {
			refuse("its body yields what is not a tensor")
		}
	}
	return true
}

// results stacks what each turn has yielded along the axis that stack chooses.
func (t *turns) results(stack func(i int, rows []tensor) tensor) []*value {
	results := t.carried
	for i, rows := range t.yields {
		results = append(results, t.typed(stack(i, rows), t.types[i]))
	}
	return results
}

func (n *node) carry(from, to int) *turns {
	t := &turns{node: n, carried: []*value{}}
	for i := from; i < to; i++ {
		t.carried = append(t.carried, n.read(i))
	}
	return t
}

func (n *node) loop() []*value {
	count, goesOn, t := n.scalar(n.optional(0, math.Inf(1))), n.optional(1, 1), n.carry(2, len(n.reads))
	for i := 0; float64(i) < count && (!n.has(1) || n.scalar(goesOn) != 0); i++ {
		args := []*value{n.typed(n.count(i), onnxfile.Int64), n.typed(goesOn, onnxfile.Bool)}
		results := n.subgraph("body", append(args, t.carried...)...)
		if len(results) == 0 || !hasFailed(results[0]) && !results[0].tensor.Exists() {
			refuse("its body gives no condition")
		}
		if hasFailed(results[0]) || !t.take(results[1:]) {
			n.reads = append(n.reads, results[0])
			return nil
		}
		goesOn = results[0].tensor
	}
	return t.results(func(_ int, rows []tensor) tensor { return stacked(0, rows...) })
}

func (n *node) scan() []*value {
	if n.opset() < 9 {
		refuse("it is of opset 8, where it has a batch axis of its own; export the model with a later opset")
	}
	count := n.positive("num_scan_inputs", 0)
	first := len(n.reads) - index(count-1, len(n.reads)) - 1
	axes, backwards := n.each("scan_input_axes", count, -draft.MaxRank, 0), n.each("scan_input_directions", count, 0, 0)
	var scanned []tensor
	for i := range count {
		x := n.input(first + i)
		if x = x.Move(index(axes[i], x.Rank()), 0); backwards[i] != 0 {
			x = x.Flip(0)
		}
		scanned = append(scanned, x)
	}
	t := n.carry(0, first)
	for step := range scanned[0].Dim(0) {
		args := slices.Clone(t.carried)
		for i, x := range scanned {
			args = append(args, n.typed(x.At(0, step), n.dtype(first+i)))
		}
		if !t.take(n.subgraph("body", args...)) {
			return nil
		}
	}
	axes, backwards = n.each("scan_output_axes", len(t.yields), -draft.MaxRank, 0), n.each("scan_output_directions", len(t.yields), 0, 0)
	return t.results(func(i int, rows []tensor) tensor {
		if backwards[i] != 0 {
			slices.Reverse(rows)
		}
		return stacked(axes[i], rows...)
	})
}
