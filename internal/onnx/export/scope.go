package export

import (
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// A node is worked out when it is first read. A loop gives some names other values, and so has a scope
// of its own, in which the nodes that depend on those are worked out again.

// scope is the network with some names bound.
type scope struct {
	outer   *scope // nil for the network itself
	body    *body  // where its values are made
	bound   locals
	stale   map[*desc.Node]bool
	results map[*desc.Node]result
}

// result is the value of a node, and for a recurrent one its final states.
type result struct {
	value
	states []value
}

// lookUp gives an input, state or node, or NODE.TENSOR, or a cell's final state.
func (e *exporter) lookUp(name string) value {
	for s := e.scope; s != nil; s = s.outer {
		if v, ok := s.bound[name]; ok {
			return v
		}
	}
	node, part, isPart := strings.Cut(name, ".")
	n := e.nodes[node]
	if !isPart {
		return e.resultOf(n).value
	}
	if i := slices.Index(n.Kind.CellStates(), part); i >= 0 {
		return e.resultOf(n).states[i]
	}
	return e.tensor(n, part)
}

func (e *exporter) resultOf(n *desc.Node) result {
	s := e.scope
	for s.outer != nil && !s.stale[n] {
		s = s.outer
	}
	r, known := s.results[n]
	if !known {
		defer e.enter(s, n.Name)()
		if n.Kind.Recurrent() {
			r = e.recurrent(n)
		} else {
			r.value = e.numeric(kinds[n.Kind](e, n))
		}
		s.results[n] = r
	}
	return r
}

// enter has values made in a scope and for a node, until the function that it returns is called.
func (e *exporter) enter(s *scope, node string) (leave func()) {
	scope, body, label := e.scope, e.body, e.label
	e.scope, e.body, e.label = s, s.body, node
	return func() { e.scope, e.body, e.label = scope, body, label }
}

// with is a formula where some names have other values.
func (e *exporter) with(bound locals, x *formula.Expr, local locals) value {
	s := &scope{outer: e.scope, body: e.body, bound: bound, stale: map[*desc.Node]bool{}, results: map[*desc.Node]result{}}
	for _, n := range e.d.Nodes {
		s.stale[n] = slices.ContainsFunc(slices.Concat(n.From, n.Cell.Initial), func(from desc.Slice) bool {
			_, isBound := bound[from.Node.Name]
			return isBound || s.stale[from.Node]
		})
	}
	defer e.enter(s, e.label)()
	return e.numeric(e.formula(x, local))
}

func (e *exporter) rk4(c *formula.Expr, local locals) value {
	x, h := e.formula(c.Args[1], local), e.formula(c.Args[2], local)
	slope := func(at value) value { return e.with(locals{c.Args[1].Name: at}, c.Args[0], local) }
	k1 := slope(x)
	k2 := slope(e.spell("x + 0.5*h*k", x, h, k1))
	k3 := slope(e.spell("x + 0.5*h*k", x, h, k2))
	k4 := slope(e.spell("x + h*k", x, h, k3))
	return e.spell("x + h/6*(k1 + 2*(k2 + k3) + k4)", x, h, k1, k2, k3, k4)
}

func (e *exporter) scanFormula(c *formula.Expr, local locals) value {
	names, rows := []string{c.Args[1].Name}, []value(nil)
	for pair := range slices.Chunk(c.Args[2:], 2) {
		names = append(names, pair[0].Name)
		rows = append(rows, e.reshape(e.numeric(e.formula(pair[1], local)), slices.Concat(c.Shape[:1], pair[0].Shape)))
	}
	if rows == nil { // Scan takes as many steps as something has rows
		rows = []value{e.reshape(e.arange(c.Shape[0]), shapes.Shape{c.Shape[0], of(1)})}
	}
	return e.scan([]value{e.batched(e.formula(c.Args[1], local))}, rows, false, func(before, row []value) []value {
		return []value{e.batched(e.with(bind(names, slices.Concat(before, row)), c.Args[0], local))}
	}).value
}

// scan takes a step for each place along the first axis of some rows, from starts that are batched.
// Its value has the first state after each step.
func (g *graph) scan(starts, rows []value, backwards bool, step func(before, row []value) []value) result {
	outer := g.body
	g.body = &body{made: map[string][]string{}}
	var inputs, outputs message
	given := func(x value, shape shapes.Shape) value {
		x = value{name: g.newName("step"), dtype: x.dtype, shape: shape, batched: x.batched}
		inputs = inputs.Bytes(11, x.info())
		return x
	}
	before := each(starts, func(x value) value { return given(x, x.shape) })
	after := step(before, each(rows, func(x value) value { return given(x, x.shape[1:]) }))
	for _, x := range append(after, after[0]) {
		outputs = outputs.Bytes(12, g.rename(x, g.newName("next")).info())
	}
	loop := onnxfile.EncodedGraph(slices.Concat(g.nodes, inputs, outputs).Text(2, g.newName("body")))
	g.body = outer

	direction := 0
	if backwards {
		direction = 1
	}
	names := g.emit(op("Scan", "body", loop, "num_scan_inputs", len(rows),
		"scan_input_axes", each(rows, func(x value) int { return x.axis(0) }), "scan_input_directions", slices.Repeat([]int{direction}, len(rows)),
		"scan_output_axes", []int{1}, "scan_output_directions", []int{direction},
	), len(starts)+1, slices.Concat(starts, rows)...)
	r := result{value: value{name: names[len(starts)], dtype: g.float, shape: slices.Concat(rows[0].shape[:1], starts[0].shape), batched: true}}
	for i, x := range before {
		x.name = names[i]
		r.states = append(r.states, x)
	}
	return r
}

// info declares an input or an output of a loop's body. Its shape follows from the loop's.
func (x value) info() message { return onnxfile.ValueInfo(x.name, message{}.Int(1, int(x.dtype))) }
