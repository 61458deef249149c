package desc

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
	"github.com/nngen-go/nngen/internal/shapes"
)

// pending is an input, state or node while it is read. Its Shape is nil if a fault hides it.
type pending struct {
	*Node
	*table
	sources, initial []source
	reads            []*pending       // the nodes whose values it needs
	lenders          []*pending       // the nodes whose tensors it needs
	params           map[string][]int // their shapes; nil if a fault hides it

	faulty     bool // there is a fault in its own keys
	unresolved bool // a fault hides some of what it reads
	hidden     bool // a fault hides its tensors

	ordering, resolving visit
}

const tooManyNodes = "the network passes the limit of 10,000 nodes; use fewer, wider nodes"

func (r *reader) readInputs(top *table) {
	top.requireTable("input", `add [[input]] with name = "x" and size = 4`)
	for _, t := range top.tables("input") {
		n := &pending{Node: &Node{Kind: Input}, table: t}
		t.require("name", `"x"`)
		if name, ok := t.text("name"); ok {
			r.declare(n, "input", name)
		}
		n.readShape()
		n.readType()
		n.Standardize = t.flag("standardize", false)
		n.readDropout()
		t.refuseUnknownKeys()
		r.pending = append(r.pending, n)
		r.Inputs = append(r.Inputs, n.Node)
	}
	r.misnamed = len(r.Inputs) == 0 || slices.ContainsFunc(r.Inputs, func(n *Node) bool { return !formula.IsName(n.Name) })
}

func (r *reader) readNodes(top *table) {
	top.requireTable("node", `add [node.y] with from = "x" and units = 1`)
	nodes := &table{r: r, key: []string{"node"}}
	nodes.values, _ = get[map[string]any](top, "node", "one table for each node, written under [node.NAME]")
	for _, name := range nodes.keys() {
		values, ok := nodes.values[name].(map[string]any)
		if !ok {
			nodes.faultf(name, "%s stands directly under [node]; give each node a table of its own, as in [node.hidden]", diag.Quote(name))
			continue
		}
		n := &pending{Node: &Node{}, table: &table{r: r, key: nodes.keyOf(name), title: "node", values: values}}
		r.declare(n, "node", name)
		if !n.has("like") {
			n.readNode()
		}
		r.pending = append(r.pending, n)
	}
	for _, n := range r.pending {
		if n.Kind == "" && n.has("like") {
			n.readLike()
		}
	}
}

func (r *reader) declare(n *pending, what, name string) {
	n.Name = name
	if formula.IsName(name) {
		n.title = what + " " + name
	} else {
		n.faultf("name", notAName, diag.Quote(name))
	}
	if _, taken := r.size(name); taken {
		n.faultf("name", "the name is a duplicate: it hides the size on line %d; rename one of them", r.Line("sizes", name))
	}
	if other, taken := r.byName[name]; taken {
		n.faultf("name", "the name is a duplicate: it hides the %s on line %d; rename one of them", other.Kind, other.line("name"))
		return
	}
	r.byName[name] = n
}

const notAName = "%s is not a name; use letters, digits and _, and no digit first"

// readShape reads the size or shape of an input or state.
func (n *pending) readShape() {
	if n.lacks("shape") {
		n.require("size", "4")
	}
	size, sized := n.integer("size", 1, math.MaxInt64)
	switch shape := n.shape(); {
	case n.has("size") && n.has("shape"):
		n.faultf("shape", "it has both a size and a shape; remove one of them")
	case size > MaxValues:
		n.faultf("size", tooManyValues, size)
	case sized:
		n.setShape("size", shapes.Fixed(int(size)))
	default:
		n.setShape("shape", shape)
	}
}

const tooManyValues = "%d values are over the limit of 268,435,456 in a node or input; split it into several"

// count reads a whole number from 1. It gives 0 for one that is missing or faulty.
func (n *pending) count(key string) int {
	count, _ := n.integer(key, 1, math.MaxInt64)
	if count > MaxCount {
		n.faultf(key, "%s is %d, over the limit of 16,777,216; split the node into several", key, count)
		return 0
	}
	return int(count)
}

func (n *pending) requiredCount(key string) int {
	n.require(key, "4")
	return n.count(key)
}

// setShape blames key for a shape that is over a limit.
func (n *pending) setShape(key string, shape Shape) {
	switch {
	case len(shape) > formula.MaxAxes:
		n.faultf(key, "the shape %s has more than the limit of %d axes; merge some with reshape", shape, formula.MaxAxes)
	case shape.Size() > MaxValues:
		n.faultf(key, "the shape %s is over the limit of 268,435,456 values in a node or input; split it into several", shape)
	case shape.Size() > 0:
		n.Shape, n.Size = shape, shape.Size()
	}
}

func (n *pending) readNode() {
	faults := n.r.faults.Len()
	defer func() { n.faulty = n.r.faults.Len() > faults }()
	var known bool
	n.Kind, known = choice(n.table, "kind", Kinds)
	if !known {
		n.Kind, n.unresolved = "", true
		return
	}
	if !n.has("kind") && n.has("value") {
		n.faultf("value", `a node with a value is a formula; add kind = "formula"`)
		n.Kind = Formula
	}
	n.Frozen = n.flag("frozen", false)
	n.Standardize = n.flag("standardize", false)
	n.readDropout()
	if n.Kind == Formula {
		n.readFormula()
	} else {
		n.readFrom()
		layers[n.Kind].read(n)
	}
	n.asked = append(n.asked, "like", "stored")
	refuseKeysOfOtherKinds(n.table, n.Kind, nodeKeys)
	n.refuseUnknownKeys()
}
