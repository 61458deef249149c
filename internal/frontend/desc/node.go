package desc

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/diag"
	"github.com/nngen-go/nngen/internal/frontend/formula"
)

// draft is an input or node while it is read. Its Size is 0 if a fault hides it.
type draft struct {
	*Node
	*table
	sources  []*formula.Expr // the from key: names, indexed or not
	reads    []*draft
	params   map[string][]int // their shapes; nil if a fault hides it
	unlinked bool             // a fault hides some of what it reads
	visit    visit
}

const tooManyNodes = "the network passes the limit of 10,000 nodes; use fewer, wider nodes"

// nodeKeys gives the kinds that have each key, where not all do.
var nodeKeys = map[string][]Kind{
	"from":       {Dense, RBF, Wavelet, LayerNorm},
	"units":      {Dense, RBF, Wavelet},
	"activation": {Dense},
	"bias":       {Dense},
	"sparse":     {Dense},
	"wavelet":    {Wavelet},
	"epsilon":    {LayerNorm},
	"value":      {Formula},
	"params":     {Formula},
}

func (r *reader) readInputs(top *table) {
	top.requireTable("input", `add [[input]] with name = "x" and size = 4`)
	for _, t := range top.tables("input") {
		n := &draft{Node: &Node{Kind: Input}, table: t}
		t.require("name", `"x"`)
		if name, ok := t.text("name"); ok {
			r.declare(n, "input", name)
		}
		n.readSize("size")
		n.Standardize = t.flag("standardize", false)
		t.refuseUnknownKeys()
		r.drafts = append(r.drafts, n)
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
		n := &draft{Node: &Node{}, table: &table{r: r, key: nodes.keyOf(name), title: "node", values: values}}
		r.declare(n, "node", name)
		n.readNode()
		r.drafts = append(r.drafts, n)
	}
}

func (r *reader) declare(n *draft, what, name string) {
	n.Name = name
	if formula.IsName(name) {
		n.title = what + " " + name
	} else {
		n.faultf("name", notAName, diag.Quote(name))
	}
	if other, taken := r.byName[name]; taken {
		n.faultf("name", "the name is a duplicate: it hides the input on line %d; rename one of them", other.line("name"))
		return
	}
	r.byName[name] = n
}

const notAName = "%s is not a name; use letters, digits and _, and no digit first"

func (n *draft) readSize(key string) {
	n.require(key, "4")
	size, _ := n.integer(key, 1, math.MaxInt64)
	if size > MaxSize {
		n.faultf(key, tooManyValues, size)
		return
	}
	n.Size = int(size)
}

const tooManyValues = "%d values are over the limit of 16,384 in a node or input; split it into several"

func (n *draft) readNode() {
	var known bool
	if n.Kind, known = choice(n.table, "kind", Kinds); !known {
		n.Kind, n.unlinked = "", true
		return
	}
	if !n.has("kind") && n.has("value") {
		n.faultf("value", `a node with a value is a formula; add kind = "formula"`)
		n.Kind = Formula
	}
	n.Frozen = n.flag("frozen", false)
	n.Standardize = n.flag("standardize", false)
	switch n.Kind {
	case Dense:
		if activation, ok := choice(n.table, "activation", Activations); ok {
			n.Activation = activation
		}
		n.Bias = n.flag("bias", true)
		n.Sparse = n.flag("sparse", false)
	case Wavelet:
		n.Wavelet, _ = choice(n.table, "wavelet", Wavelets)
	case LayerNorm:
		n.Epsilon = n.epsilon()
	case Formula:
		n.Text, n.Value = n.formula(`"a * x"`)
		n.unlinked = n.Value == nil
		n.readParams()
	}
	if n.Kind != Formula {
		n.readFrom()
	}
	if n.Kind != Formula && n.Kind != LayerNorm {
		n.readSize("units")
	}
	refuseKeysOfOtherKinds(n.table, n.Kind, nodeKeys)
	n.refuseUnknownKeys()
}

func (n *draft) epsilon() float64 {
	epsilon, ok := n.number("epsilon")
	if !ok {
		return defaultEpsilon
	}
	if epsilon < 0 {
		n.faultf("epsilon", "epsilon is %v; it must not be negative", epsilon)
	}
	return epsilon
}

func (n *draft) readFrom() {
	n.require("from", `"x"`)
	texts, ok := n.list("from")
	if ok && len(texts) == 0 {
		n.faultf("from", "from is empty; name at least one input or node")
	}
	n.unlinked = len(texts) == 0
	for _, text := range texts {
		e, fault := formula.Parse(text)
		if fault != nil || named(e).Form != formula.Ref {
			n.faultf("from", `cannot read from %s; write a name, a value or a slice, or a list of them: ["h", "x[7]", "x[0:3]"]`, diag.Quote(text))
			n.unlinked = true
			continue
		}
		n.sources = append(n.sources, e)
	}
}

// named is the part of a source that names its node.
func named(source *formula.Expr) *formula.Expr {
	if source.Form == formula.Index {
		return source.Args[0]
	}
	return source
}
