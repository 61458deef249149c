// Package draft turns a graph of vector terms into the description that a person would have
// written: it recognises idioms, fuses layers, gathers what is left into formulas and names it all.
// It knows nothing of tensors, batches or ONNX.
package draft

import (
	"cmp"
	"math"
	"slices"
)

type form int

const (
	input     form = iota
	constant       // values
	call           // function(args...), with the functions of the formula language
	join           // spans, one after another
	dense          // function(weight·args[0] + bias)
	layerNorm      // of args[0]
)

// Term is a vector that the network computes for one sample.
type Term struct {
	form form
	size int
	id   int // rises in the order of making
	args []*Term

	function     string
	spans        []span
	values       []float64
	weight, bias func(int) float64 // in row-major order; bias may be nil
	epsilon      float64

	param  string // a constant's name in a formula, if it has a better one than its use suggests
	learns bool   // a constant that training may change
	Origin Origin
}

// Origin is what the source model says of a term. Names are made from it.
type Origin struct {
	Paths     []string // of its weights and its operation, such as "net.0.weight"; the most telling first
	Operation string   // such as "Selu"
}

// Size is the number of values in t.
func (t *Term) Size() int { return t.size }

// span is the values [start, end) of a term.
type span struct {
	of         *Term
	start, end int
}

// Element is one value: value Index of the term Of or, if Of is nil, Number.
type Element struct {
	Of     *Term
	Index  int
	Number float64
}

// Draft makes the terms of one network.
type Draft struct {
	inputs []*Term
	made   int
	// Kept estimates the bytes that the terms take, so that the caller can bound them.
	Kept int
}

func (d *Draft) add(t Term) *Term {
	d.made++
	d.Kept += 256 + 8*len(t.values) + 32*len(t.spans)
	t.id = d.made
	return &t
}

// Input adds the network's next input.
func (d *Draft) Input(name string, size int) *Term {
	t := d.add(Term{form: input, size: size, Origin: Origin{Paths: []string{name}}})
	d.inputs = append(d.inputs, t)
	return t
}

// Call applies a function or operator of the formula language.
func (d *Draft) Call(function string, args ...*Term) *Term {
	return d.add(*newCall(function, args...))
}

func newCall(function string, args ...*Term) *Term {
	t := &Term{form: call, function: function, args: args, size: 1}
	if function != "sum" && function != "mean" && function != "dot" {
		for _, arg := range args {
			t.size = max(t.size, arg.size)
		}
	}
	return t
}

// Param is a constant with the given name in its formula. Training changes it only if it learns.
func (d *Draft) Param(name string, values []float64, learns bool) *Term {
	return d.add(Term{form: constant, size: len(values), values: values, param: name, learns: learns})
}

// Vector is the term that holds elements.
func (d *Draft) Vector(elements []Element) *Term {
	var spans []span
	for rest := elements; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && rest[n].Of == first.Of && (first.Of == nil || rest[n].Index == first.Index+n) {
			n++
		}
		if first.Of == nil {
			values := make([]float64, n)
			for i := range values {
				values[i] = rest[i].Number
			}
			first = Element{Of: d.Param("", values, false)}
		}
		spans = append(spans, span{first.Of, first.Index, first.Index + n})
		rest = rest[n:]
	}
	if len(spans) == 1 && spans[0].whole() {
		return spans[0].of
	}
	return d.add(Term{form: join, size: len(elements), spans: spans})
}

// Operand is Vector for an argument of an elementwise function, which repeats a lone value itself.
func (d *Draft) Operand(elements []Element) *Term {
	if !slices.ContainsFunc(elements, func(e Element) bool { return e != elements[0] }) {
		elements = elements[:1]
	}
	return d.Vector(elements)
}

// Dense multiplies x by a matrix of the given number of rows. A sum has no order, so elements that
// a transposition has scattered are read in their first order, and the columns follow them.
func (d *Draft) Dense(x []Element, units int, weight func(unit, link int) float64) *Term {
	from, order := d.Vector(x), make([]int32, len(x))
	for i := range order {
		order[i] = int32(i)
	}
	d.Kept += 4 * len(order)
	if len(from.spans) > 1 {
		byPlace := func(a, b Element) int { return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Index, b.Index)) }
		if sorted := d.Vector(slices.SortedStableFunc(slices.Values(x), byPlace)); 2*len(sorted.spans) < len(from.spans) {
			from = sorted
			slices.SortStableFunc(order, func(a, b int32) int { return byPlace(x[a], x[b]) })
		}
	}
	return d.add(Term{form: dense, size: units, args: []*Term{from}, weight: func(i int) float64 {
		return weight(i/len(order), int(order[i%len(order)]))
	}})
}

// LayerNorm is a layernorm node over x.
func (d *Draft) LayerNorm(x *Term, epsilon float64, weight, bias []float64) *Term {
	d.Kept += 16 * x.size
	return d.add(Term{form: layerNorm, size: x.size, args: []*Term{x}, epsilon: epsilon, weight: lookup(weight), bias: lookup(bias)})
}

func (e Element) rank() int {
	if e.Of == nil {
		return math.MaxInt
	}
	return e.Of.id
}

func (s span) whole() bool { return s.start == 0 && s.end == s.of.size }

// lookup indexes values, repeating a lone one.
func lookup(values []float64) func(int) float64 {
	return func(i int) float64 { return values[min(i, len(values)-1)] }
}

// number gives the value of a term that is written as a literal.
func (t *Term) number() (float64, bool) {
	if t.form != constant || t.size != 1 || t.learns {
		return 0, false
	}
	return t.values[0], true
}

// reads lists the terms that t reads, once for each time.
func (t *Term) reads() []*Term {
	if t.form != join {
		return t.args
	}
	terms := make([]*Term, len(t.spans))
	for i, s := range t.spans {
		terms[i] = s.of
	}
	return terms
}

// inOrder lists roots and all that they read, each after what it reads, and counts the uses of each.
func inOrder(roots []*Term) (order []*Term, uses map[*Term]int) {
	uses = map[*Term]int{}
	var visit func(*Term)
	visit = func(t *Term) {
		if uses[t]++; uses[t] > 1 {
			return
		}
		for _, read := range t.reads() {
			visit(read)
		}
		order = append(order, t)
	}
	for _, root := range roots {
		visit(root)
	}
	return order, uses
}
