package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
)

// tensor is the value of a name in the graph, without its type.
type tensor = draft.Value

// With the draft's own bounds, these keep a small file from asking for much time or memory.
const (
	maxPending   = 40_000 // nodes that wait for one another
	maxCalls     = 100    // functions within functions
	stepsPerNode = 1024
)

// converter is the state of one evaluation of a model.
type converter struct {
	model      *onnxfile.Model
	functions  map[functionKey]*onnxfile.Function
	draft      *draft.Draft
	loaded     map[*onnxfile.Tensor]tensor
	copies     map[reading]*value
	derived    map[string][]tensor    // from each parameter, by the exporter
	types      map[onnxfile.Type]bool // that the network computes with
	settable   []draft.Port           // the inputs that look like settings
	namesState bool
	pending    int
	undecided  int // how many branches around the current node are computed although they may not be taken
}

type functionKey struct{ domain, name, overload string }

func newConverter(model *onnxfile.Model) *converter {
	c := &converter{
		model: model, namesState: namesState(model), draft: draft.New(), loaded: map[*onnxfile.Tensor]tensor{}, copies: map[reading]*value{}, derived: map[string][]tensor{},
		functions: map[functionKey]*onnxfile.Function{}, types: map[onnxfile.Type]bool{},
	}
	for _, f := range model.Functions {
		c.functions[functionKey{f.Domain, f.Name, f.Overload}] = f
	}
	return c
}

// value is what a name of the graph stands for: a tensor, a sequence of them, or a failure.
type value struct {
	name    string // empty within a function or branch, where --outputs cannot name it
	dtype   onnxfile.Type
	tensor  tensor
	list    list
	failure *failure
}

func failed(place, format string, args ...any) *value {
	return &value{failure: &failure{place: place, fault: &fault{Message: fmt.Sprintf(format, args...)}}}
}

func hasFailed(v *value) bool { return v != nil && v.failure != nil }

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
	tested       map[string]bool // the values that an IsNaN reads
}

func (c *converter) newScope(opsets onnxfile.Opsets, nodes []*onnxfile.Node, initializers []*onnxfile.Tensor) *scope {
	s := &scope{
		converter: c, opsets: opsets,
		producers: map[string]*onnxfile.Node{}, initializers: map[string]*onnxfile.Tensor{}, values: map[string]*value{}, tested: map[string]bool{},
	}
	for _, t := range initializers {
		s.initializers[t.Name] = t
	}
	for _, n := range nodes {
		if n.Op == "IsNaN" && len(n.Inputs) > 0 {
			s.tested[n.Inputs[0]] = true
		}
		for _, name := range n.Outputs {
			if name != "" && s.defines(name) {
				s.values[name] = failed(strconv.Quote(name), "the graph defines this name twice")
			}
			s.producers[name] = n
		}
	}
	c.draft.Spend(16 * (len(nodes) + len(s.producers) + len(s.initializers)))
	return s
}

func (s *scope) defines(name string) bool {
	return s.values[name] != nil || s.initializers[name] != nil || s.producers[name] != nil
}

// sees reports whether s, or a graph around it, defines a name.
func (s *scope) sees(name string) bool { return s != nil && (s.defines(name) || s.outer.sees(name)) }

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
		v := &value{dtype: stored.Type}
		if f := try(func() { v.tensor = s.initializer(stored) }); f != nil {
			v.failure = &failure{fault: f, place: "initializer " + strconv.Quote(name)}
		}
		s.values[name] = v
	} else {
		s.run(s.producers[name])
	}
	return s.values[name]
}

func (c *converter) load(stored *onnxfile.Tensor, name string) tensor {
	if stored.Type == onnxfile.String {
		refuse("it holds text, and nngen computes only with numbers")
	}
	if !c.loaded[stored].Exists() {
		at, err := stored.Load()
		if err != nil {
			refuse("%v", err)
		}
		c.loaded[stored] = c.draft.Stored(name, stored.Dims, at)
		if excess := stored.Excess(); excess != nil {
			c.loaded[stored].WithExcess(excess)
		}
		if stored.Type == onnxfile.Float16 {
			c.loaded[stored].Halves()
		}
	}
	return c.loaded[stored]
}

// run gives a value to each output of a node.
func (s *scope) run(file *onnxfile.Node) {
	n := &node{Node: file, scope: s}
	outputs := slices.DeleteFunc(draft.Axes(len(n.Outputs)), func(i int) bool { return n.Outputs[i] == "" || s.values[n.Outputs[i]] != nil })
	inCycle := failed(n.place(), "it depends on its own result")
	for _, i := range outputs {
		s.values[n.Outputs[i]] = inCycle
	}

	var results []*value
	s.pending++
	raised := try(func() { results = n.evaluate() })
	s.pending--

	fail := &failure{fault: raised, op: n.operator(), place: n.place(), reads: n.reads}
	for _, i := range outputs {
		v := value{failure: fail}
		if i < len(results) {
			v = *results[i]
		} else if results != nil {
			v.failure = &failure{fault: &fault{Message: fmt.Sprintf("its output %q is not supported", n.Outputs[i])}, op: fail.op, place: fail.place}
		}
		if s.outer == nil && s.caller == nil {
			v.name = n.Outputs[i]
		}
		s.values[n.Outputs[i]] = &v
	}
}

// evaluate gives the node's results, or nil if something that it reads has failed.
func (n *node) evaluate() []*value {
	if n.draft.Spend(stepsPerNode + len(n.Inputs) + len(n.Outputs) + len(n.Name)); n.pending > maxPending {
		panic(draft.TooLarge)
	}
	for _, name := range n.Inputs {
		var v *value
		if name != "" {
			v = n.get(name)
		}
		if v == absent {
			v = nil
		}
		n.reads = append(n.reads, n.untied(name, v))
	}
	op := operators[n.operator()]
	if f := n.functions[functionKey{n.Domain, n.Op, n.Overload}]; f != nil && op == nil {
		return n.call(f)
	}
	if op == nil {
		panic(unsupported)
	}
	if slices.ContainsFunc(n.reads, hasFailed) {
		n.capture(n.Attributes) // a refusal names the obstacles behind those too
		return nil
	}
	n.checkOpset()
	n.begin()
	n.upgrade()
	return op(n)
}

// begin marks the values that are made from now on as this node's.
func (n *node) begin() {
	n.draft.Origin = draft.Origin{Path: n.Name, Operation: n.Op, Place: n.place()}
	n.draft.Exact = n.has(0) && n.reads[0].dtype == onnxfile.Float64
}

// typed is t as a value of the given type. A constant is rounded as the model would have it, but to
// no less than float32, in which the network computes.
func (c *converter) typed(t tensor, dtype onnxfile.Type) *value {
	switch {
	case !t.IsConstant():
		c.types[dtype] = true
	case !t.Unrounded() || dtype == onnxfile.Float64:
	case dtype.IsFloat():
		t = t.Map("float32", onnxfile.Float32.Round)
	case !t.All(func(x float64) bool { return math.Abs(x) < 0x1p53 }):
		refuse("it gives whole numbers beyond 2⁵³, and nngen computes it in float64, which is exact only up to that")
	default:
		t = t.Map("whole", math.Trunc)
	}
	return &value{tensor: t, dtype: dtype}
}
