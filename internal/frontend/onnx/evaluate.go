package onnx

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// A file of a hundred bytes can ask for any amount of work, so the work is bounded.
// Networks within the limits of a description stay far below these.
const (
	maxSteps   = 1 << 27
	maxKept    = 96 << 20 // bytes, besides the weights that the file holds
	maxPending = 40_000   // nodes that wait for one another
	maxCalls   = 100      // functions within functions
	maxCost    = 24       // a tensor whose elements take more steps is stored
	nodeBytes  = 512
)

// converter is the state of one evaluation of a model.
type converter struct {
	model     *onnxfile.Model
	functions map[functionKey]*onnxfile.Function
	batch     int
	draft     *draft.Draft
	types     map[onnxfile.Type]bool // that the network computes with

	steps, kept, pending int
}

type functionKey struct{ domain, name, overload string }

func newConverter(model *onnxfile.Model, batch int) *converter {
	c := &converter{
		model: model, batch: batch, draft: &draft.Draft{},
		functions: map[functionKey]*onnxfile.Function{}, types: map[onnxfile.Type]bool{},
	}
	for _, f := range model.Functions {
		c.functions[functionKey{f.Domain, f.Name, f.Overload}] = f
	}
	return c
}

func (c *converter) spend(steps int) {
	c.steps += min(steps, maxSteps+1-c.steps)
	if c.steps > maxSteps || c.kept+c.draft.Kept > maxKept || c.pending > maxPending {
		panic(fault{exhausted, "the model is too large or too deep for nngen, which is made for small networks"})
	}
}

// settled is t, stored if its elements have become slow to find.
func (c *converter) settled(t *tensor) *tensor {
	if t.cost <= maxCost {
		return t
	}
	stored := *t
	stored.cost = 1
	c.spend(int(min(float64(t.len())*float64(t.cost), maxSteps+1)))
	if t.constant {
		values := storeAll(c, t.len(), 8, func(i int) float64 { return t.at(i).Number })
		stored.at = func(i int) element { return number(values[i]) }
	} else {
		elements := storeAll(c, t.len(), 32, t.at)
		stored.at = func(i int) element { return elements[i] }
	}
	return &stored
}

func storeAll[T any](c *converter, count, bytesEach int, at func(int) T) []T {
	c.kept += min(count, maxKept/bytesEach+1) * bytesEach
	c.spend(0)
	list := make([]T, count)
	for i := range list {
		list[i] = at(i)
	}
	return list
}

// value is what a name of the graph stands for: a tensor, or a failure.
type value struct {
	name    string // empty within a function or branch, where --outputs cannot name it
	tensor  *tensor
	failure *failure
}

func failed(place, format string, args ...any) *value {
	return &value{failure: &failure{place: place, fault: &fault{invalid, fmt.Sprintf(format, args...)}}}
}

// scope holds the names of a graph, a branch or one call of a function. A value is computed when
// it is first asked for, so whatever the chosen outputs do not need may be anything.
type scope struct {
	*converter
	outer        *scope // of a branch
	caller       *node  // of a function
	opsets       onnxfile.Opsets
	producers    map[string]*onnxfile.Node
	initializers map[string]*onnxfile.Tensor
	values       map[string]*value
}

func (c *converter) newScope(opsets onnxfile.Opsets, nodes []*onnxfile.Node, initializers []*onnxfile.Tensor) *scope {
	s := &scope{
		converter: c, opsets: opsets,
		producers: map[string]*onnxfile.Node{}, initializers: map[string]*onnxfile.Tensor{}, values: map[string]*value{},
	}
	for _, t := range initializers {
		s.initializers[t.Name] = t
	}
	for _, n := range nodes {
		for _, name := range n.Outputs {
			if name != "" && s.defines(name) {
				s.values[name] = failed(strconv.Quote(name), "the graph defines this name twice")
			}
			s.producers[name] = n
		}
	}
	c.kept += 64 * (len(nodes) + len(s.producers) + len(s.initializers))
	return s
}

func (s *scope) defines(name string) bool {
	return s.values[name] != nil || s.initializers[name] != nil || s.producers[name] != nil
}

func (s *scope) get(name string) *value {
	if !s.defines(name) {
		if s.outer != nil {
			return s.outer.get(name)
		}
		s.values[name] = failed(strconv.Quote(name), "the graph reads this name but does not define it")
	}
	if s.values[name] != nil {
		return s.values[name]
	}
	if stored := s.initializers[name]; stored != nil {
		v := &value{}
		if f := try(func() { v.tensor = s.load(stored) }); f != nil {
			v.failure = &failure{fault: f, place: "initializer " + strconv.Quote(name)}
		}
		s.values[name] = v
	} else {
		s.run(s.producers[name])
	}
	return s.values[name]
}

func (c *converter) load(stored *onnxfile.Tensor) *tensor {
	checkDims(stored.Dims)
	if stored.Type == onnxfile.String {
		refuse("it holds text, and nngen computes only with numbers")
	}
	c.spend(0)
	at, err := stored.Load()
	if err != nil {
		refuse("%v", err)
	}
	return &tensor{
		dims: stored.Dims, dtype: stored.Type, constant: true, source: stored.Name, cost: 1,
		at: func(i int) element { return number(at(i)) },
	}
}

// run gives a value to each output of a node.
func (s *scope) run(file *onnxfile.Node) {
	n := &node{Node: file, scope: s}
	outputs := slices.DeleteFunc(upTo(len(n.Outputs)), func(i int) bool { return n.Outputs[i] == "" || s.values[n.Outputs[i]] != nil })
	inCycle := failed(n.place(), "it depends on its own result")
	for _, i := range outputs {
		s.values[n.Outputs[i]] = inCycle
	}

	var results []*value
	s.pending++
	s.kept += nodeBytes + len(n.place()) + len(n.operator())
	raised := try(func() { results = n.evaluate() })
	s.pending--

	fail := &failure{fault: raised, op: n.operator(), place: n.place(), reads: n.reads}
	for _, i := range outputs {
		v := value{failure: fail}
		if i < len(results) {
			v = *results[i]
		} else if results != nil {
			v.failure = &failure{fault: &fault{invalid, fmt.Sprintf("its output %q is not supported", n.Outputs[i])}, op: fail.op, place: fail.place}
		}
		if s.outer == nil && s.caller == nil {
			v.name = n.Outputs[i]
		}
		s.values[n.Outputs[i]] = &v
	}
}

// evaluate gives the node's results, or nil if something that it reads has failed.
func (n *node) evaluate() (results []*value) {
	n.spend(1 + len(n.Inputs))
	for _, name := range n.Inputs {
		var v *value
		if name != "" {
			v = n.get(name)
		}
		if v == absent {
			v = nil
		}
		n.reads = append(n.reads, v)
	}
	if f := n.functions[functionKey{n.Domain, n.Op, n.Overload}]; f != nil && operators[n.operator()] == nil {
		return n.call(f)
	}
	op := operators[n.operator()]
	if op == nil && n.operator() != "If" {
		panic(fault{kind: unsupported})
	}
	if slices.ContainsFunc(n.reads, func(v *value) bool { return v != nil && v.failure != nil }) {
		return nil
	}
	if n.checkOpset(); op == nil {
		return n.branch()
	}
	for _, t := range op(n) {
		checkDims(t.dims)
		results = append(results, &value{tensor: n.settled(t)})
	}
	return results
}

// call evaluates a function of the model's own in place.
func (n *node) call(f *onnxfile.Function) (results []*value) {
	for depth, caller := 1, n.caller; caller != nil; depth, caller = depth+1, caller.caller {
		if depth == maxCalls {
			panic(fault{exhausted, "the model's functions call themselves, or one another too deep"})
		}
	}
	body := n.newScope(f.Opsets, f.Nodes, nil)
	body.caller, n.defaults = n, f.Defaults
	n.spend(len(f.Inputs) + len(f.Outputs))
	for i, name := range f.Inputs {
		if body.values[name] = absent; i < len(n.reads) && n.reads[i] != nil {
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

// branch evaluates an If whose condition is known, such as one on a shape.
func (n *node) branch() (results []*value) {
	name := "else_branch"
	if n.scalar(n.input(0)) != 0 {
		name = "then_branch"
	}
	a := n.attribute(name)
	if a == nil || a.Graph == nil {
		refuse("it lacks its %s", name)
	}
	body := n.newScope(n.opsets, a.Graph.Nodes, a.Graph.Initializers)
	body.outer, body.caller = n.scope, n.caller
	n.spend(len(a.Graph.Outputs))
	for _, out := range a.Graph.Outputs {
		results = append(results, body.get(out.Name))
	}
	return results
}
