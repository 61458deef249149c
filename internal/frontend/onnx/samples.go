package onnx

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/internal/frontend/onnx/draft"
	"github.com/nngen-go/nngen/internal/frontend/onnx/onnxfile"
)

// An ONNX graph computes a batch, and a description one sample. So the graph is evaluated for a
// small batch whose elements know their sample, and whatever computes checks that it treats every
// sample alike and apart. Operators that only move elements need not know which axis is the batch.

// layout tells where the samples lie in a tensor: they take turns, each for a run of elements.
type layout struct {
	run     int
	samples int // 0 if the tensor is the same for all
}

// place is where element i of a sample lies in the tensor.
func (l layout) place(sample, i int) int {
	return (i/l.run*max(l.samples, 1)+sample)*l.run + i%l.run
}

// spread is the tensor that holds at(i) as element i of every sample.
func (l layout) spread(dims []int, dtype onnxfile.Type, at func(int) draft.Element) *tensor {
	return &tensor{dims: dims, dtype: dtype, cost: 1, at: func(i int) element {
		if l.samples == 0 {
			return element{Element: at(i)}
		}
		turn := i / l.run
		return element{at(turn/l.samples*l.run + i%l.run), turn%l.samples + 1}
	}}
}

// layoutOf finds the layout of tensors of equal size. ofOneSample checks it.
func (c *converter) layoutOf(tensors ...*tensor) layout {
	for _, t := range tensors {
		if t.constant || c.batch == 1 {
			continue
		}
		first := -1
		for i := range t.len() {
			c.spend(t.cost)
			switch sample := t.at(i).sample; {
			case sample == 1 && first < 0:
				first = i
			case sample == 2 && first >= 0 && t.len()%((i-first)*c.batch) == 0:
				return layout{i - first, c.batch}
			case sample > 1:
				panic(mixesSamples)
			}
		}
		if first >= 0 {
			panic(mixesSamples)
		}
	}
	return layout{run: tensors[0].len()}
}

// ofOneSample lists the elements that t has for each sample.
func (c *converter) ofOneSample(t *tensor, l layout) []draft.Element {
	size := t.len() / max(l.samples, 1)
	if size == 0 || size > desc.MaxValues {
		refuse("it has %d values for each sample, and nngen needs from 1 to %d", size, desc.MaxValues)
	}
	c.spend(t.len() * t.cost)
	elements := make([]draft.Element, size)
	for sample := range max(l.samples, 1) {
		for i := range elements {
			e := t.at(l.place(sample, i))
			if sample == 0 {
				elements[i] = e.Element
			}
			if math.IsNaN(e.Number) || math.IsInf(e.Number, 0) {
				refuse("it has the constant %v, and a network's numbers must be finite", e.Number)
			}
			if e.Element != elements[i] || e.sample != 0 && e.sample != sample+1 {
				panic(mixesSamples)
			}
		}
	}
	return elements
}

// eachElement computes a tensor from the broadcast of args. That is one term for all of a sample,
// unless the rows are apart already: then each keeps a term of its own, and can fuse with its layer.
func (n *node) eachElement(compute func(...*draft.Term) *draft.Term, args ...*tensor) *tensor {
	args = broadcast(args...)
	l, dims := n.layoutOf(args...), args[0].dims
	elements := make([][]draft.Element, len(args))
	for i, arg := range args {
		elements[i] = n.ofOneSample(arg, l)
	}
	width := len(elements[0])
	if row := product(dims[max(0, len(dims)-1):]); l.run%row == 0 && slices.ContainsFunc(elements, rowsApart(row)) {
		width = row
	}
	var results []*draft.Term
	for start := 0; start < len(elements[0]); start += width {
		terms := make([]*draft.Term, len(args))
		for i, arg := range args {
			terms[i] = n.operand(arg, elements[i][start:start+width])
		}
		results = append(results, n.made(compute(terms...)))
	}
	return l.spread(dims, n.computedType(args...), func(i int) draft.Element {
		result := results[i/width]
		return draft.Element{Of: result, Index: min(i%width, result.Size()-1)}
	})
}

// rowsApart tells whether each row of the given width is all of one term, and not the first row's.
// A term of one value counts when it fills the row.
func rowsApart(width int) func([]draft.Element) bool {
	return func(elements []draft.Element) bool {
		for i, e := range elements {
			own := e.Of != nil && e.Of == elements[i-i%width].Of && (i < width || e.Of != elements[0].Of)
			if !own || e.Of.Size() != 1 && (e.Of.Size() != width || e.Index != i%width) {
				return false
			}
		}
		return true
	}
}

// operand is the term for the elements that one sample has of t.
func (n *node) operand(t *tensor, elements []draft.Element) *draft.Term {
	if !t.constant {
		return n.draft.Operand(elements)
	}
	values := numbers(elements)
	if allEqual := slices.Min(values) == slices.Max(values); allEqual && (!t.learns || t.single) {
		values = values[:1]
	}
	term := n.draft.Param(t.param, values, t.learns)
	term.Origin.Paths = []string{t.source}
	return term
}

func numbers(elements []draft.Element) []float64 {
	values := make([]float64, len(elements))
	for i, e := range elements {
		values[i] = e.Number
	}
	return values
}

// eachRow computes a tensor from args of equal dims, as one term of the given size for each row:
// the elements along the last axis. compute gets the row's place in the tensor, and that row of each arg.
func (n *node) eachRow(size int, compute func(place int, rows ...[]draft.Element) *draft.Term, args ...*tensor) *tensor {
	dims := slices.Clone(args[0].dims)
	l, width := n.layoutOf(args...), dims[len(dims)-1]
	dims[len(dims)-1] = size
	checkDims(dims)
	elements := make([][]draft.Element, len(args))
	for i, arg := range args {
		elements[i] = n.ofOneSample(arg, l)
	}
	if l.run%width != 0 {
		panic(mixesSamples)
	}
	var results []*draft.Term
	for start := 0; start < len(elements[0]); start += width {
		rows := make([][]draft.Element, len(args))
		for i := range rows {
			rows[i] = elements[i][start : start+width]
		}
		results = append(results, n.made(compute(l.place(0, start)/width, rows...)))
	}
	l.run = l.run / width * size
	return l.spread(dims, n.computedType(args...), func(i int) draft.Element {
		return draft.Element{Of: results[i/size], Index: i % size}
	})
}

// acrossRows applies a function of the formula language, such as softmax or sum, to each row.
func (n *node) acrossRows(function string, size int, args ...*tensor) *tensor {
	return n.eachRow(size, func(_ int, rows ...[]draft.Element) *draft.Term {
		terms := make([]*draft.Term, len(rows))
		for i, row := range rows {
			terms[i] = n.draft.Vector(row)
		}
		return n.draft.Call(function, terms...)
	}, args...)
}

// made checks a new term, and notes that it comes from n.
func (n *node) made(t *draft.Term) *draft.Term {
	if n.spend(0); t.Size() > desc.MaxSize {
		refuse("it gives %d values, and a node has at most %d", t.Size(), desc.MaxSize)
	}
	if t.Origin.Operation == "" {
		t.Origin = draft.Origin{Paths: append(t.Origin.Paths, n.Name), Operation: n.Op}
	}
	return t
}

// computedType is the type of a result that the network computes from args.
func (n *node) computedType(args ...*tensor) onnxfile.Type {
	for _, arg := range args {
		if !arg.constant && !arg.dtype.IsFloat() {
			refuse("it computes with %v, and nngen only with floating-point numbers", arg.dtype)
		}
	}
	if !args[0].dtype.IsFloat() {
		refuse("it gives %v, and nngen only floating-point numbers", args[0].dtype)
	}
	n.types[args[0].dtype] = true
	return args[0].dtype
}

// broadcast brings tensors to the same dims, as NumPy does.
func broadcast(tensors ...*tensor) []*tensor {
	var dims []int
	for _, t := range tensors {
		dims = broadcastDims(dims, t.dims)
	}
	repeated := make([]*tensor, len(tensors))
	for i, t := range tensors {
		repeated[i] = t.repeated(dims)
	}
	return repeated
}

func broadcastDims(a, b []int) []int {
	if len(a) < len(b) {
		a, b = b, a
	}
	dims := slices.Clone(a)
	for i, size := range b {
		switch own := &dims[len(a)-len(b)+i]; {
		case *own == 1:
			*own = size
		case size != 1 && size != *own:
			refuse("the shapes %v and %v do not broadcast", a, b)
		}
	}
	return checkDims(dims)
}

// checkDims refuses dims that no tensor of a network within the limits could have.
func checkDims(dims []int) []int {
	total := 1.0
	for _, size := range dims {
		if total *= float64(max(size, 1)); size < 0 || total > desc.MaxWeights || len(dims) > onnxfile.MaxRank {
			refuse("the shape %v is negative or too large; a tensor has at most %d values", dims[:min(len(dims), onnxfile.MaxRank)], desc.MaxWeights)
		}
	}
	return dims
}
