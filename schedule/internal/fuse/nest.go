package fuse

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// block is a list of steps, and the loop that repeats it.
type block struct {
	parent    *block // nil at the top, which is no loop
	time      graph.Dim
	backwards bool
	isBatch   bool // it goes through tiles of samples, and has no time
	isTask    bool // its rounds may run at once
	isGuard   bool // it has one round or none
	continues bool // it is what the task before it left over, and may run beside that
	steps     []step
	written   map[*buffer]bool // within it, once the nests are merged
}

// step is a nest or an inner block.
type step struct {
	*nest
	loop *block
}

// times lists the axes that b and the loops around it go along.
func (b *block) times() (shape graph.Shape) {
	for ; b != nil; b = b.parent {
		if !b.time.Size.Is(0) {
			shape = shape.Union([]graph.Dim{b.time})
		}
	}
	return shape
}

// nests yields each nest within b, and the block that holds it.
func (b *block) nests() iter.Seq2[*nest, *block] {
	return func(yield func(*nest, *block) bool) { b.walk(yield) }
}

func (b *block) walk(yield func(*nest, *block) bool) bool {
	for _, s := range b.steps {
		if s.nest != nil && !yield(s.nest, b) || s.loop != nil && !s.loop.walk(yield) {
			return false
		}
	}
	return true
}

// expand puts some steps in place of each nest within b for which they are not nil.
func (b *block) expand(stepsFor func(n *nest, in *block) []step) {
	var steps []step
	for _, s := range b.steps {
		if s.loop != nil {
			s.loop.expand(stepsFor)
		} else if others := stepsFor(s.nest, b); others != nil {
			steps = append(steps, others...)
			continue
		}
		steps = append(steps, s)
	}
	b.steps = steps
}

// isWithin reports whether b is outer, or lies in it.
func (b *block) isWithin(outer *block) bool {
	return b != nil && (b == outer || b.parent.isWithin(outer))
}

// looked stands for the id that a nest has looked up.
const looked = graph.Batch + 1

// nest is a kernel whose loops have yet to be given their parts, and whose arrays their addresses.
type nest struct {
	label  graph.Label
	over   graph.Shape // a result for each point
	terms  graph.Shape // of the reduction, if it has one
	exprs  []kernel.Expr
	reads  []access // by Expr.Operand
	writes []write
	lookup *lookup
	unless shapes.Extent // is 1 in the calls that do not need it

	vectorization
	// offRows are axes that its tiles must not take their rows from.
	offRows graph.Shape
	tally   *effort // of exprs, once they are final
}

// access is the element of a buffer at each point of a nest.
type access struct {
	*buffer
	at graph.Coordinates // for each axis of the buffer, in order
	// entries, unless it is 0, makes it a table: so many elements along entry.
	entries shapes.Extent
	// words is set if it reads four bytes as one element, from where at says.
	words bool
}

func (a access) through(m graph.Coordinates) access {
	a.at = a.at.Then(m)
	return a
}

func (a access) equal(b access) bool {
	return a.buffer == b.buffer && a.at.Equal(b.at) && a.entries == b.entries && a.words == b.words
}

type write struct {
	access
	expr    int
	add     bool
	padding int // zeros after each run along the contiguous axis, which it writes whole
}

// lookup is where a nest finds the value of looked, which is below size.
type lookup struct {
	ids  access
	size shapes.Extent
}

// operands lists the writes and then the reads, as a kernel does.
func (n *nest) operands() []access {
	all := make([]access, 0, len(n.writes)+len(n.reads))
	for _, w := range n.writes {
		all = append(all, w.access)
	}
	return append(all, n.reads...)
}

// sources lists all that n reads.
func (n *nest) sources() []access {
	if n.lookup == nil {
		return n.reads
	}
	return append(slices.Clip(n.reads), n.lookup.ids)
}

// accesses lists all that n reads or writes.
func (n *nest) accesses() []access { return append(n.operands()[:len(n.writes)], n.sources()...) }

// changeAccesses lets change alter, in place, all that n reads or writes.
func (n *nest) changeAccesses(change func(*access)) {
	for i := range n.reads {
		change(&n.reads[i])
	}
	for i := range n.writes {
		change(&n.writes[i].access)
	}
	if n.lookup != nil {
		change(&n.lookup.ids)
	}
}

// substitute has all that n reads or writes go by some function in place of an axis.
func (n *nest) substitute(axis graph.Axis, at graph.Index) {
	n.changeAccesses(func(a *access) { *a = a.through(graph.Coordinates{{Axis: axis, Index: at}}) })
}

// byID is the part of over along which the id changes. Its loops are outside the kernel.
func (n *nest) byID() graph.Shape {
	return n.over.Where(func(a graph.Axis) bool { return n.lookup != nil && n.lookup.ids.at.Uses(a) > 0 })
}

// domain has every axis that n's accesses may depend on, if it is in the block b.
func (n *nest) domain(b *block) graph.Shape { return n.points().Union(b.times()) }

// points has n's own axes, and one for all the ids that it may look up.
func (n *nest) points() graph.Shape {
	shape := n.over.Union(n.terms)
	if n.lookup != nil {
		shape = shape.Union([]graph.Dim{{Axis: looked, Size: n.lookup.size}})
	}
	return shape
}

// spans reports whether n itself goes along any of some axes.
func (n *nest) spans(dims ...graph.Dim) bool {
	return slices.ContainsFunc(dims, func(d graph.Dim) bool { return n.over.Has(d.Axis) || n.terms.Has(d.Axis) })
}

// reached has the axes of n along which an access moves.
func (n *nest) reached(a access) graph.Shape {
	return a.withEntries(n.points()).Where(func(axis graph.Axis) bool { return a.at.Uses(axis) > 0 })
}

func (n *nest) add(e kernel.Expr) int {
	n.exprs = append(n.exprs, e)
	return len(n.exprs) - 1
}

func (n *nest) read(from access) int {
	n.reads = append(n.reads, from)
	return n.add(kernel.Expr{Op: graph.Read, Operand: len(n.reads) - 1})
}

// pads reports whether n writes zeros after its runs.
func (n *nest) pads() bool {
	return slices.ContainsFunc(n.writes, func(w write) bool { return w.padding > 0 })
}

func (n *nest) isCopy() bool { return len(n.exprs) == 1 && len(n.reads) == 1 && len(n.writes) == 1 }

func copying(label graph.Label, over graph.Shape, to write, from access) *nest {
	n := &nest{label: label, over: over}
	to.expr = n.read(from)
	n.writes = []write{to}
	return n
}

func filling(label graph.Label, over graph.Shape, to access, number float64) *nest {
	return &nest{label: label, over: over, exprs: []kernel.Expr{{Op: graph.Const, Number: number}}, writes: []write{{access: to}}}
}

func (b *block) String() string {
	var text strings.Builder
	names := map[*buffer]string{}
	list := func(accesses []access) (words []string) {
		for _, a := range accesses {
			if names[a.buffer] == "" {
				names[a.buffer] = fmt.Sprint(a.region.Array, "#", len(names))
			}
			var at []string
			for _, c := range a.at {
				if at = append(at, c.Index.String()); c.Axis == a.inner && len(a.at) > 1 {
					at[len(at)-1] += "*" // the contiguous one
				}
			}
			words = append(words, names[a.buffer]+"["+strings.Join(at, ", ")+"]")
		}
		return words
	}
	for n, in := range b.nests() {
		words := (&kernel.Kernel{Exprs: n.exprs, Operands: make([]kernel.Operand, len(n.reads))}).Words()
		fmt.Fprintf(&text, "%s%v: %v %v%v %v <- %v\n", strings.Repeat("  ", len(in.times())),
			n.label, words, n.over, n.terms, list(n.operands()[:len(n.writes)]), list(n.sources()))
	}
	return text.String()
}
