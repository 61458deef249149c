package fuse

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// lowering turns each stored value into nests.
type lowering struct {
	*scheduler
	stored   map[*graph.Value]bool
	homes    map[*graph.Value]access // of each stored value, by its own axes
	reads    map[string]*buffer
	in       *block
	label    graph.Label
	needless map[*graph.Value]shapes.Extent
	choices  map[*graph.Value]shapes.Extent
	unless   shapes.Extent // of the nests from now on
	side     side          // likewise
}

// target is where a value goes, at each point of a shape.
type target struct {
	write
	over graph.Shape
}

func (p *scheduler) lower() {
	roots := make([]*graph.Value, len(p.Results))
	for i, r := range p.Results {
		roots[i] = r.Value
	}
	order := graph.Order(roots...)
	perSample := graph.Dependents(order, graph.Sources, func(v *graph.Value) bool {
		return v.Op == graph.Read && p.Regions[v.Name].PerSample != 0 || v.Shape.Has(graph.Batch) || v.Over.Has(graph.Batch)
	})
	once := graph.Stages(slices.DeleteFunc(slices.Clone(order), func(v *graph.Value) bool { return perSample[v] }))
	batch := &graph.Loop{Body: graph.Stages(slices.DeleteFunc(slices.Clone(order), func(v *graph.Value) bool { return !perSample[v] }))}
	inBatch := func(r Result) bool { return p.Batch != nil && (r.Add || r.To.PerSample != 0) }

	s := &storage{
		scopes: map[*graph.Value]*graph.Loop{}, stored: map[*graph.Value]bool{}, sites: map[*graph.Value][]*site{}, compact: p.Compact,
	}
	parents := map[*graph.Loop]*graph.Loop{}
	findScopes(append(slices.Clip(once), graph.Stage{Loop: batch}), nil, s.scopes, parents)
	for _, r := range p.Results {
		at := &site{points: r.Shape.Len(), places: true, adds: r.Add}
		if inBatch(r) {
			at.scope = batch
		}
		s.use(r.Value, at)
	}
	s.decide(order, parents)

	l := &lowering{scheduler: p, stored: s.stored, homes: map[*graph.Value]access{}, reads: map[string]*buffer{}, in: &p.top}
	l.needless, l.choices = needless(order, roots), firstChoices(order, s.stored)
	l.stages(once)
	l.results(slices.DeleteFunc(slices.Clone(p.Results), inBatch))
	if p.Batch != nil {
		l.within(&block{isBatch: true}, func() {
			l.stages(batch.Body)
			l.results(slices.DeleteFunc(slices.Clone(p.Results), func(r Result) bool { return !inBatch(r) }))
		})
	}
}

func findScopes(stages []graph.Stage, scope *graph.Loop, scopes map[*graph.Value]*graph.Loop, parents map[*graph.Loop]*graph.Loop) {
	for _, s := range stages {
		if s.Loop == nil {
			scopes[s.Value] = scope
			continue
		}
		parents[s.Loop] = scope
		findScopes(s.Loop.Body, s.Loop, scopes, parents)
	}
}

func (l *lowering) within(b *block, body func()) {
	b.parent, l.in.steps = l.in, append(l.in.steps, step{loop: b})
	l.in = b
	body()
	l.in = b.parent
}

func (l *lowering) emit(n *nest) {
	n.over, n.unless = n.over.Without(l.in.times()), l.unless
	l.in.steps = append(l.in.steps, step{nest: n})
}

func (l *lowering) stages(stages []graph.Stage) {
	for _, s := range stages {
		l.unless = l.needless[s.Value]
		switch v := s.Value; {
		case s.Loop != nil:
			l.loop(s.Loop)
		case v.Op == graph.Read:
			l.reads[v.Name] = l.external(l.Regions[v.Name], v.Shape)
			l.homes[v] = l.reads[v.Name].whole(v.Shape)
		case v.Op == graph.Table:
			b := l.external(Region{At: v.Shape.Flat(), Len: len(v.Numbers)}, v.Shape)
			b.numbers, l.homes[v] = v.Numbers, b.whole(v.Shape)
		case v.Op == graph.Narrow || v.Op == graph.Pack:
			l.narrow(v)
		case l.stored[v] && v.Op != graph.Carry:
			l.label = v.Label
			home := newBuffer(v.Shape, v.Label).whole(v.Shape)
			home.element = v.Stored()
			l.compute(target{write{access: home}, v.Shape}, v)
			l.homes[v] = home
		}
	}
	l.unless = shapes.Of(0)
}

// loop gives each carry a buffer with room for one more step. A step reads one place in it and writes the next.
func (l *lowering) loop(loop *graph.Loop) {
	time, before, after := loop.Time.Axis, 0, 1
	if loop.Backwards {
		before, after = 1, 0
	}
	slot := func(v *graph.Value, at graph.Index) access {
		return l.homes[v].whole(v.Shape).through(graph.Coordinates{{Axis: time, Index: at}})
	}
	for _, v := range loop.Carries {
		state := v.Shape.Without(graph.Shape{loop.Time})
		b := newBuffer(state.Union([]graph.Dim{{Axis: time, Size: loop.Time.Size.Shifted(1)}}), v.Label)
		b.carried, l.homes[v], l.label = true, access{buffer: b}, v.Label
		l.homes[v] = slot(v, graph.Along(time).Shifted(before))
		start := graph.From(loop.Time.Size.Scaled(before))
		if l.put(target{write{access: slot(v, start)}, state}, v.Args[0]); v.Args[0].Is(0) {
			b.zeroStart = &graph.Coordinate{Axis: time, Index: start}
		}
	}
	l.within(&block{time: loop.Time, backwards: loop.Backwards}, func() {
		l.stages(loop.Body)
		for _, v := range loop.Carries {
			l.label = v.Next.Label
			l.put(target{write{access: slot(v, graph.Along(time).Shifted(after))}, v.Shape}, v.Next)
		}
	})
}

// results writes those that replace what is read last, by way of scratch. Merging spares that where it can.
func (l *lowering) results(results []Result) {
	var last []*nest
	for _, r := range results {
		l.label = r.Label
		home := l.reads[r.Replaces]
		if home == nil {
			home = l.external(r.To, r.Shape)
		}
		to := target{write{access: home.whole(r.Shape), add: r.Add}, r.Shape}
		switch {
		case r.Replaces != "":
			staged := newBuffer(r.Shape, r.Label).whole(r.Shape)
			to, last = target{write{access: staged}, r.Shape}, append(last, copying(r.Label, r.Shape, to.write, staged))
		case r.Add || r.Padding == 0 || l.tensors != nil:
		case l.isSpreadOut(r.Value):
			l.emit(paddingOf(r.Label, to.access, r.Padding))
		default:
			to.padding = r.Padding
		}
		l.put(to, r.Value)
	}
	for _, n := range last {
		l.emit(n)
	}
}

// paddingOf is the nest that writes zeros after each run of a region, which to covers.
func paddingOf(label graph.Label, to access, zeros int) *nest {
	shape, region := to.shape.Resized(to.inner, shapes.Of(zeros)), to.region
	region.At = region.At.Shifted(to.shape.Size(to.inner).Int()).Within(shape)
	b := &buffer{layout: &layout{shape: shape, inner: to.inner, state: imposed, placed: &Placement{At: region.At}}, region: region}
	return filling(label, shape, b.whole(shape), 0)
}

// isSpreadOut reports whether v has no buffer, but writes its parts straight to its target.
func (l *lowering) isSpreadOut(v *graph.Value) bool {
	return !l.stored[v] && (v.Op == graph.Place || scatters(v) || isUpdate(v))
}

// put writes a value that may have a buffer.
func (l *lowering) put(to target, v *graph.Value) {
	if l.stored[v] {
		l.emit(copying(l.label, to.over, to.write, l.homes[v]))
	} else {
		l.compute(to, v)
	}
}

// compute works v out.
func (l *lowering) compute(to target, v *graph.Value) {
	n := &nest{label: l.label, over: to.over}
	e := &inliner{lowering: l, nest: n, known: map[inlined]int{}}
	switch base, additions, isUpdate := updateOf(v); {
	case isUpdate:
		l.put(to, base)
		to.add = true
		l.put(to, additions)
		return
	case v.Op == graph.Place:
		l.place(to, v)
		return
	case l.choices[v].Varies() && l.side == side{}:
		l.onEachSide(l.choices[v], func() { l.compute(to, v) })
		return
	case v.Op == graph.Gather && !isElementwise(v):
		n.lookup = &lookup{l.accessOf(v.Args[1]), v.Along.Size}
		to.expr = n.read(l.accessOf(v.Args[0]).through(lookingAlong(v)))
	case v.Op == graph.Scatter:
		if !to.add {
			l.emit(filling(l.label, to.over, to.access, 0))
		}
		to.add = true
		l.scatter(to, v)
		return
	case v.Op == graph.Overwrite:
		l.put(to, v.Args[0])
		l.scatter(to, v)
		return
	case v.Op == graph.Sum:
		e.expr(v.Args[0], nil)
		to.expr = l.sum(n, v.Over, firstBlocks)
	case v.Op.Class() == graph.Reduction:
		e.expr(v.Args[0], nil)
		to.expr = n.reduce(v.Op, v.Over)
	default:
		to.expr = e.inline(v, nil)
	}
	n.writes = []write{to.write}
	l.emit(n)
}

// scatter writes the values of v at its ids, and nowhere else.
func (l *lowering) scatter(to target, v *graph.Value) {
	values, ids := scattered(v)
	n := &nest{label: l.label, over: to.over.Without(graph.Shape{v.Along}).Union(v.Over), lookup: &lookup{l.accessOf(ids), v.Along.Size}}
	e := &inliner{lowering: l, nest: n, known: map[inlined]int{}}
	n.writes = []write{{access: to.through(lookingAlong(v)), add: to.add, expr: e.expr(values, nil)}}
	l.emit(n)
}

func lookingAlong(v *graph.Value) graph.Coordinates {
	return graph.Coordinates{{Axis: v.Along.Axis, Index: graph.Along(looked)}}
}

// accessOf finds a value that is stored, or a view of one.
func (l *lowering) accessOf(v *graph.Value) access {
	switch v.Op {
	case graph.View:
		return l.homes[v.Args[0]].through(v.Maps[0].To)
	case graph.Const:
		b := l.external(Region{Len: 1}, nil)
		b.numbers = []float64{v.Number}
		return access{buffer: b}
	default:
		return l.homes[v]
	}
}

// inliner adds expressions to a nest.
type inliner struct {
	*lowering
	nest  *nest
	known map[inlined]int
}

type inlined struct {
	value *graph.Value
	at    string
}

// expr is v, with its axes at the given functions of the nest's own.
func (e *inliner) expr(v *graph.Value, at graph.Coordinates) int {
	key := inlined{value: v}
	at = slices.DeleteFunc(slices.Clone(at), func(c graph.Coordinate) bool { return !v.Shape.Has(c.Axis) })
	if len(at) > 0 {
		key.at = fmt.Sprint(at)
	}
	i, ok := e.known[key]
	switch {
	case ok:
	case e.stored[v]:
		i = e.nest.read(e.homes[v].through(at))
	default:
		i = e.inline(v, at)
	}
	e.known[key] = i
	return i
}

func (e *inliner) inline(v *graph.Value, at graph.Coordinates) int {
	switch v.Op {
	case graph.View:
		source := v.Args[0]
		return e.expr(source, (*buffer)(nil).whole(source.Shape).at.Then(v.Maps[0].To).Then(at))
	case graph.Gather:
		return e.gather(v, at)
	}
	if chosen := e.side.of(v); chosen != nil {
		return e.expr(chosen, at)
	}
	x := kernel.Expr{Op: v.Op, Number: v.Number}
	for _, arg := range v.Args {
		x.Args = append(x.Args, e.expr(arg, at))
	}
	return e.nest.add(x)
}
