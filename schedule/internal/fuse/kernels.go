package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// counter is the variable of a loop of the program.
type counter struct {
	graph.Dim
	backwards, isBatch bool
}

func (b *block) counters() []counter {
	if b.parent == nil {
		return nil
	}
	return append(b.parent.counters(), counter{b.time, b.backwards, b.isBatch})
}

func (p *scheduler) makeKernels() {
	guardIn(&p.top)
	p.reaches = map[*kernel.Array]reach{}
	p.program = &kernel.Program{Steps: p.steps(&p.top), Stages: p.stages, Fields: p.fields}
}

// steps turns a block into steps of the program.
func (p *scheduler) steps(b *block) (steps []kernel.Step) {
	for _, s := range b.steps {
		switch {
		case s.nest != nil:
			steps = append(steps, p.step(s.nest, b))
		case s.loop.isBatch:
			steps = append(steps, looped(*p.Batch, p.steps(s.loop)...))
		default:
			steps = append(steps, looped(kernel.Loop{End: s.loop.neededRounds(), Step: 1}, p.steps(s.loop)...))
		}
	}
	return steps
}

func looped(loop kernel.Loop, body ...kernel.Step) kernel.Step {
	loop.Body = body
	return kernel.Step{Loop: &loop}
}

// step is the kernel of n, within the loops over its ids if it has any.
func (p *scheduler) step(n *nest, in *block) kernel.Step {
	counters, byID := in.counters(), n.byID()
	for _, d := range byID {
		counters = append(counters, counter{Dim: d})
	}
	if n.lookup == nil {
		return p.call(n, in, counters)
	}
	step := looped(kernel.Loop{ID: new(p.ref(n.lookup.ids, counters))},
		p.call(n, in, append(counters, counter{Dim: graph.Dim{Axis: looked}})))
	for _, d := range slices.Backward(byID) {
		step = looped(kernel.Loop{End: d.Size, Step: 1}, step)
	}
	return step
}

// spans lists the loops as the axes of a kernel are numbered.
func (o loopOrder) spans() []span { return slices.Concat([]span{o.lanes, o.rows}, o.terms, o.planes) }

// kernelOf is the step of n without its addresses and slack.
func (p *scheduler) kernelOf(n *nest) (kernel.Step, loopOrder) {
	operands, addresses := n.operands(), p.addresses(n)
	loops, _ := p.loopOrder(n, n.vectorization, addresses)
	loops = p.withJoinedRows(n, p.withoutPitchedRows(n, loops))
	k := &kernel.Kernel{Form: n.form, Folds: len(loops.terms) - 1, Operands: make([]kernel.Operand, len(operands))}
	step := kernel.Step{Label: n.label, Kernel: k}
	for _, s := range loops.spans() {
		k.Extent = append(k.Extent, s.extent())
		if s.varies {
			a := len(k.Extent) - 1
			k.Extent[a] = max(k.Extent[a], 2) // an extent of 1 means that there is no loop
			k.Varying, step.Lengths = append(k.Varying, kernel.Axis(a)), append(step.Lengths, s.length())
		}
		for i, stride := range s.strides {
			k.Operands[i].Strides = append(k.Operands[i].Strides, stride)
		}
	}
	for i, a := range operands {
		k.Operands[i].Type = a.loaded()
		if a.isTable() {
			k.Operands[i].Entries = (a.entries.Max()-1)*addresses[i].Stride(entry) + 1
		}
	}
	k.Exprs, k.Stores = n.expressions(addresses)
	k.RowsAreSamples, k.ByPanels = loops.rows.varies && loops.rows.axes.Has(graph.Batch), p.goesByPanels(k)
	return step, loops
}

func (p *scheduler) call(n *nest, in *block, counters []counter) kernel.Step {
	step, loops := p.kernelOf(n)
	p.stepByPitches(&step, n, loops)
	k, addresses := step.Kernel, p.addresses(n)
	if i := p.sparseFactor(n, k); i >= 0 {
		k.Operands[i].Sparse = true
	}
	for i, a := range n.operands() {
		step.Refs = append(step.Refs, p.ref(a, counters))
		if i < len(n.writes) {
			k.Operands[i].Slack = p.writeSlack(a, loops.lanes.axes)
		} else {
			k.Operands[i].Slack = p.readSlack(a, addresses[i], a.withEntries(n.domain(in)))
		}
	}
	return step
}

// goesByPanels weighs the matrix, which each row would read again, against the rows, which each panel would,
// and the results, which it would write a line here and a line there.
func (p *scheduler) goesByPanels(k *kernel.Kernel) bool {
	if w := k.Window(); w.Slide > 0 { // a large window would fetch its image again for each plane
		const leastTerms = 12
		bytes := k.Footprint(w.Image, append(k.Terms(), kernel.Lanes, kernel.Rows)...) * p.For(k.Operands[w.Image].Type).Bytes
		return k.Count(k.Terms()...) >= leastTerms && bytes > kernel.ResidentBytes
	}
	if k.Extent[kernel.Rows] == 1 && k.Count(k.Terms()...) <= sparseTerms { // it takes its matrix in long runs
		return false
	}
	var matrix, rows, results int
	planes, _ := k.PlanesByMatrix()
	for i, o := range k.Operands {
		size := p.For(o.Type).Bytes
		switch bytes := size * k.Footprint(i, slices.Concat([]kernel.Axis{kernel.Lanes, kernel.Rows}, planes, k.Terms())...); {
		case o.IsMatrix():
			matrix += size * k.Footprint(i, append(k.Terms(), kernel.Lanes)...)
		case o.Strides[kernel.Lanes] == 0:
			rows += bytes
		default:
			results += bytes
		}
	}
	rest := max(rows/2, results) // rows get the room that splitTallProducts leaves them
	if k.Varies(kernel.Rows) && p.Batch == nil {
		rest = int(usualShare * float64(rest))
	}
	return k.Reduction() >= 0 && matrix > kernel.ResidentBytes && (matrix > kernel.NearBytes || rest <= kernel.NearBytes)
}

func (p *scheduler) ref(a access, counters []counter) kernel.Ref {
	if a.array == nil {
		placed, bytes := p.placement(a.layout), p.For(a.element).Bytes
		a.array = &kernel.Array{Name: a.region.Array, Numbers: a.numbers, Label: a.label, Len: ceilDiv(placed.Len*bytes, p.Bytes)}
		p.reaches[a.array] = p.reachOf(a.layout)
	}
	address, pitches := p.address(a), p.pitchesOf(a)
	r := kernel.Ref{Array: a.array, Type: a.loaded(), Offset: pitches.offset(address)}
	for _, c := range counters {
		per := pitches.step(address, c.Axis)
		switch {
		case c.isBatch:
			per = shapes.Of(a.region.PerSample)
		case c.backwards:
			r.Offset, per = r.Offset.Plus(c.Size.Shifted(-1).Times(per)), per.Scaled(-1)
		}
		r.Per = append(r.Per, per)
	}
	return r
}

// readSlack is how far past a run a load stays within its array. Scratch has a register's room after its end.
func (p *scheduler) readSlack(a access, address graph.Index, domain graph.Shape) int {
	if a.isScratch() {
		return p.Lanes
	}
	if p.fields[a.region.Array] == kernel.InPlace {
		return 0
	}
	if a.region.PerSample != 0 {
		domain = domain.Where(func(axis graph.Axis) bool { return axis != graph.Batch })
	}
	_, high := address.Range(domain)
	return min(a.region.Len-1-high.Max(), p.Lanes)
}

// writeSlack is the padding of a buffer's rows, if every run of lanes ends where they do.
func (p *scheduler) writeSlack(a access, lanes graph.Shape) int {
	run, size := a.at.Of(a.inner), a.shape.Size(a.inner)
	if _, high := run.Range(lanes); !a.isScratch() || len(lanes) == 0 || high != size.Shifted(-1) || !run.Within(lanes).Equal(run) {
		return 0
	}
	switch {
	case !lanes.Varies():
		return p.placement(a.layout).Run - size.Max()
	case run.Offset.Is(0):
		return p.Lanes - 1
	}
	return 0
}

// expressions lists those that the stores need, in an order that follows from them alone, so that
// like nests give equal kernels. A sum starts from an array that is added to it, and an id becomes an offset in its table.
func (n *nest) expressions(addresses []graph.Index) (exprs []kernel.Expr, stores []kernel.Store) {
	k := &kernel.Kernel{Exprs: n.exprs}
	for _, w := range n.writes {
		k.Stores = append(k.Stores, kernel.Store{Expr: w.expr, Add: w.add, Pad: w.padding})
	}
	uses, renamed := k.Uses(), map[int]int{}
	var visit func(i int) int
	visit = func(i int) int {
		if at, ok := renamed[i]; ok {
			return at
		}
		e := n.exprs[i]
		for side := range e.Args {
			sum := n.exprs[e.Args[side]]
			adds := e.Op == graph.Add && sum.Op == graph.Sum || e.Op == graph.IntAdd && sum.Op == graph.IntSum
			if adds && uses[e.Args[side]] == 1 && n.exprs[e.Args[1-side]].Op == graph.Read {
				e = kernel.Expr{Op: sum.Op, Args: []int{sum.Args[0], e.Args[1-side]}}
			}
		}
		e.Args = slices.Clone(e.Args)
		if e.Op == graph.Read {
			e.Operand += len(n.writes)
		}
		for k, arg := range e.Args {
			e.Args[k] = visit(arg)
		}
		if e.Op == graph.Gather {
			if stride := addresses[exprs[e.Args[0]].Operand].Stride(entry); stride != 1 {
				exprs = append(exprs, kernel.Expr{Op: graph.Const, Number: float64(stride)}, kernel.Expr{Op: graph.Mul, Args: []int{e.Args[1], len(exprs)}})
				e.Args[1] = len(exprs) - 1
			}
		}
		renamed[i], exprs = len(exprs), append(exprs, e)
		return renamed[i]
	}
	for _, s := range k.Stores {
		s.Expr = visit(s.Expr)
		stores = append(stores, s)
	}
	return exprs, stores
}

// skipEmpty puts each kernel that may have no results in a loop of at most one round, as its addresses may then lie anywhere.
// Neighbours that are empty in the same calls share one.
func (p *scheduler) skipEmpty() { p.program.Steps = skipEmpty(p.program.Steps) }

func skipEmpty(steps []kernel.Step) (guarded []kernel.Step) {
	var shared []shapes.Extent // what the last step is guarded by
	for _, step := range steps {
		if step.Loop != nil {
			step.Loop.Body = skipEmpty(step.Loop.Body)
		}
		lengths := emptying(step)
		if len(lengths) > 0 && slices.Equal(lengths, shared) {
			innermost := guarded[len(guarded)-1].Loop
			for range lengths[1:] {
				innermost = innermost.Body[0].Loop
			}
			innermost.Body = append(innermost.Body, step)
			continue
		}
		for _, length := range lengths {
			step = looped(kernel.Loop{End: length, Step: max(1, length.Max())}, step)
		}
		guarded, shared = append(guarded, step), lengths
	}
	return guarded
}

// emptying lists the lengths of a step's results that may be 0.
func emptying(step kernel.Step) (lengths []shapes.Extent) {
	for v, length := range step.Lengths {
		if length.Min() < 1 && !slices.Contains(step.Kernel.Terms(), step.Kernel.Varying[v]) && !slices.Contains(lengths, length) {
			lengths = append(lengths, length)
		}
	}
	return lengths
}
