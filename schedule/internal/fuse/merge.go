package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Work after a large reduction is printed for each register of its tiles, so there only this much joins it.
const (
	largeReduction = 1024
	maxEpilogue    = 20
)

// merger joins each nest to the one that makes what it reads, where it reads that point by point.
// So a bias, an activation and a placement all become the end of a product, and need no buffer between them.
type merger struct {
	*scheduler
	readers, writers map[*buffer]int // in the whole function

	steps               []step          // of one block, so far; some have been emptied
	lastRead, lastWrite map[*buffer]int // counted from 1
}

func (p *scheduler) merge() {
	readers, writers := map[*buffer]int{}, map[*buffer]int{}
	for n := range p.top.nests() {
		for _, r := range n.sources() {
			readers[r.buffer]++
		}
		for _, w := range n.writes {
			writers[w.buffer]++
		}
	}
	merger{scheduler: p, readers: readers, writers: writers}.block(&p.top)
}

func (m merger) block(b *block) {
	m.steps, m.lastRead, m.lastWrite = nil, map[*buffer]int{}, map[*buffer]int{}
	for _, s := range b.steps {
		if s.loop == nil {
			m.add(s.nest)
			continue
		}
		m.block(s.loop)
		m.steps = append(m.steps, s)
		for n := range s.loop.nests() {
			m.note(n, len(m.steps))
		}
	}
	b.steps = slices.DeleteFunc(m.steps, func(s step) bool { return s == step{} })
}

func (m *merger) note(n *nest, position int) {
	for _, r := range n.sources() {
		m.lastRead[r.buffer] = max(m.lastRead[r.buffer], position)
	}
	for _, w := range n.writes {
		m.lastWrite[w.buffer] = max(m.lastWrite[w.buffer], position)
	}
}

// add merges n with as many producers as it can, the latest first.
func (m *merger) add(n *nest) {
	for merged := true; merged; {
		merged = false
		reads := slices.SortedStableFunc(slices.Values(n.reads), func(a, b access) int { return m.lastWrite[b.buffer] - m.lastWrite[a.buffer] })
		for _, r := range reads {
			at := m.lastWrite[r.buffer]
			if at == 0 || m.steps[at-1].nest == nil || m.writers[r.buffer] != 1 || r.updated || len(n.terms) > 0 || n.lookup != nil {
				continue
			}
			producer := m.steps[at-1].nest
			rises, sinks := m.canRise(n, at), m.canSink(producer, at)
			if !rises && !sinks {
				continue
			}
			both := m.join(producer, n, r)
			if both == nil {
				continue
			}
			if rises && (!sinks || len(producer.terms) > 0) {
				m.steps[at-1].nest = both
				m.note(both, at)
				return
			}
			m.steps[at-1], n, merged = step{}, both, true
			break
		}
	}
	m.steps = append(m.steps, step{nest: n})
	m.note(n, len(m.steps))
}

// canRise reports whether n may run with the step at a position, before those that follow it.
func (m *merger) canRise(n *nest, at int) bool {
	return !slices.ContainsFunc(n.reads, func(r access) bool { return m.lastWrite[r.buffer] > at }) &&
		!slices.ContainsFunc(n.writes, func(w write) bool { return m.lastWrite[w.buffer] >= at || m.lastRead[w.buffer] > at && !w.carried })
}

// canSink reports whether n, at a position, may run after the steps that follow it.
func (m *merger) canSink(n *nest, at int) bool {
	return !slices.ContainsFunc(n.sources(), func(r access) bool { return m.lastWrite[r.buffer] > at }) &&
		!slices.ContainsFunc(n.writes, func(w write) bool { return m.lastWrite[w.buffer] > at || m.lastRead[w.buffer] > at })
}

// join is one nest that does the work of both, or nil. The consumer reads the producer's result at via.
func (m *merger) join(producer, consumer *nest, via access) *nest {
	made := producer.writes[slices.IndexFunc(producer.writes, func(w write) bool { return w.buffer == via.buffer })]
	at, ok := correspondence(consumer.over, via, made.access)
	if !ok || producer.unless != consumer.unless || !m.isWorthJoining(producer, consumer) {
		return nil
	}
	both := &nest{
		label: producer.label, over: producer.over, terms: producer.terms, lookup: producer.lookup, unless: producer.unless,
		exprs: slices.Clone(producer.exprs), reads: slices.Clone(producer.reads),
	}
	inTerm := (&kernel.Kernel{Exprs: producer.exprs}).InTerm()
	spared, renamed := map[*buffer]int{}, make([]int, len(consumer.exprs))
	for i, e := range consumer.exprs {
		if e.Op != graph.Read {
			e.Args = slices.Clone(e.Args)
			for k, arg := range e.Args {
				e.Args[k] = renamed[arg]
			}
			renamed[i] = both.add(e)
			continue
		}
		from := consumer.reads[e.Operand].through(at)
		renamed[i], ok = producer.valueAt(from, inTerm)
		if !ok {
			return nil
		}
		if renamed[i] < 0 {
			renamed[i] = both.read(from)
		} else {
			spared[from.buffer]++
		}
	}
	both.writes = slices.DeleteFunc(slices.Clone(producer.writes), func(w write) bool {
		return w.isScratch() && m.readers[w.buffer] == spared[w.buffer]
	})
	for _, w := range consumer.writes {
		// Two writes of one array, or a write of one that is read, would have to keep their order.
		if slices.ContainsFunc(both.accesses(), func(a access) bool { return a.buffer == w.buffer && !w.carried }) {
			return nil
		}
		w.access, w.expr = w.through(at), renamed[w.expr]
		both.writes = append(both.writes, w)
	}
	losesLanes := producer.canGatherByLanes() && consumer.canGatherByLanes() && !both.canGatherByLanes()
	if losesLanes || len(both.writes)+len(both.reads) > kernel.MaxOperands {
		return nil
	}
	for b, n := range spared {
		m.readers[b] -= n
	}
	return both
}

// valueAt finds the expression of n's results that an access would give, or -1. It fails if n writes
// that buffer at other points.
func (n *nest) valueAt(a access, inTerm []bool) (expr int, ok bool) {
	for _, w := range n.writes {
		if w.buffer == a.buffer && !w.carried {
			return w.expr, w.equal(a) && !w.add
		}
	}
	for i, e := range n.exprs {
		if e.Op == graph.Read && !inTerm[i] && n.reads[e.Operand].equal(a) {
			return i, true
		}
	}
	return -1, true
}

// correspondence gives each axis of over as a function of the writer's, if read goes through the whole
// buffer once with them.
func correspondence(over graph.Shape, read, written access) (at graph.Coordinates, ok bool) {
	for i, c := range read.at {
		a, isRun := c.Run()
		switch {
		case isRun && c.Offset.Is(0) && over.Size(a) == read.shape.Size(c.Axis) && !at.Has(a):
			at = append(at, graph.Coordinate{Axis: a, Index: written.at[i].Index})
		case !isRun || over.Has(a) || a.Role() != graph.Time || !c.Equal(written.at[i].Index):
			return nil, false
		}
	}
	return at, len(at) == len(over)
}

func (m *merger) isWorthJoining(producer, consumer *nest) bool {
	isCostly := func(e kernel.Expr) bool { return kernel.IsCostly(e.Op) }
	if len(producer.exprs)+len(consumer.exprs) > 2*maxExprs ||
		m.Compact && (slices.ContainsFunc(producer.exprs, isCostly) || slices.ContainsFunc(consumer.exprs, isCostly)) {
		return false
	}
	if m.isRowOfDots(producer) && slices.ContainsFunc(consumer.exprs, isCostly) {
		return false
	}
	_, before := (&kernel.Kernel{Exprs: producer.exprs}).Effort()
	_, after := (&kernel.Kernel{Exprs: consumer.exprs}).Effort()
	return len(producer.terms) == 0 || producer.over.Len() < largeReduction || before+after <= maxEpilogue || consumer.isCopy()
}

// isRowOfDots reports whether n is a lone row of dot products that fills several registers. It gives those
// one after the other, and a costly primitive is faster on all of them together.
func (m *merger) isRowOfDots(n *nest) bool {
	if m.tensors != nil || len(n.terms) == 0 || len(n.over) != 1 || n.over.Len() <= m.Lanes {
		return false
	}
	inTerm := effortOf(&kernel.Kernel{Exprs: n.exprs}, 0, len(n.reads)).inTerm
	for i, r := range n.reads {
		if inTerm[i] && r.state == imposed && m.address(r).Stride(n.over[0].Axis) > 1 {
			return true
		}
	}
	return false
}

// shrink drops the axis of time from buffers that no one reads after the step that writes them.
func (p *scheduler) shrink() {
	homes := map[*buffer]*block{} // the innermost block that has all of a buffer's uses
	for n, in := range p.top.nests() {
		for _, a := range n.accesses() {
			home := homes[a.buffer]
			if home == nil {
				home = in
			}
			for !in.isWithin(home) {
				home = home.parent
			}
			homes[a.buffer] = home
		}
	}
	shrunk := func(a *access) {
		if times := homes[a.buffer].times(); a.isScratch() && len(times) > 0 {
			*a.layout = a.without(times)
			a.at = slices.DeleteFunc(slices.Clone(a.at), func(c graph.Coordinate) bool { return times.Has(c.Axis) })
		}
	}
	for n := range p.top.nests() {
		n.changeAccesses(shrunk)
	}
}
