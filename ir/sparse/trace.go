package sparse

import (
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// ref says how an element depends on the columns: by naming a set of them, or a linear form.
type ref int32

const (
	zero     ref = iota // it is 0 whatever the inputs and weights are, and so is its product with anything
	constant            // it depends on no column
	firstRef
)

// scaled is an element times the derivative by it, or times 1 where that is not known.
type scaled struct {
	ref
	by float64
}

// algebra is what a trace carries through the graph.
type algebra interface {
	unit(column int32) ref
	// combine is never given a zero, and never gives one.
	combine(terms []scaled) ref
}

// budget is how many more elements may be visited.
type budget int

func (b *budget) spend(n int) bool {
	*b -= budget(n)
	return *b >= 0
}

// tracer follows each element of some sources through the graph.
type tracer struct {
	algebra
	*constants
	*budget
	refs map[*graph.Value]array[ref]
	now  graph.Coordinates // the step of each loop that is running
}

// trace finds how the results, and all that they are made from, depend on the elements of the sources.
// Those that live rejects are no columns. It looks into only the values that enters accepts.
func (a *analysis) trace(in algebra, sources blocks, live func(column int) bool, enters func(*graph.Value) bool, results ...*graph.Value) (*tracer, error) {
	t := &tracer{algebra: in, constants: a.constants, budget: &a.budget, refs: map[*graph.Value]array[ref]{}}
	for _, s := range sources {
		if !t.spend(s.shape.Len()) {
			return nil, ErrIntricate
		}
		units := newArray[ref](s.shape)
		for i := range units.items {
			if units.items[i] = constant; live(s.start + i) {
				units.items[i] = in.unit(int32(s.start + i))
			}
		}
		t.refs[s.value] = units
	}
	isClosed := func(v *graph.Value) bool {
		return t.refs[v].items != nil || len(v.Args) == 0 || t.isKnown(v) || !enters(v)
	}
	order := graph.OrderBy(func(v *graph.Value) []*graph.Value {
		if isClosed(v) {
			return nil
		}
		return graph.Sources(v)
	}, results...)
	if t.run(graph.Stages(slices.DeleteFunc(order, isClosed))); a.budget < 0 {
		return nil, ErrIntricate
	}
	return t, nil
}

func always[T any](T) bool { return true }

// of is the refs of a value that has been traced, or that the trace does not enter.
func (t *tracer) of(v *graph.Value) array[ref] {
	refs, ok := t.refs[v]
	if ok {
		return refs
	}
	refs = uniform(constant)
	if t.isKnown(v) && t.spend(v.Shape.Len()) {
		if numbers := t.elements(v); slices.Contains(numbers.items, 0) {
			refs = array[ref]{make([]ref, len(numbers.items)), numbers.at}
			for i, x := range numbers.items {
				if x != 0 {
					refs.items[i] = constant
				}
			}
		}
	}
	t.refs[v] = refs
	return refs
}

// rows lists the refs of each element of some blocks.
func (t *tracer) rows(bs blocks) (refs []ref) {
	for _, b := range bs {
		refs = append(refs, t.of(b.value).list(b.shape)...)
	}
	return refs
}

func (t *tracer) run(stages []graph.Stage) {
	for _, s := range stages {
		if s.Loop == nil {
			t.follow(s.Value)
			continue
		}
		for step := range s.Loop.Time.Size.Int() {
			if s.Loop.Backwards {
				step = s.Loop.Time.Size.Int() - 1 - step
			}
			t.now = append(t.now, graph.Coordinate{Axis: s.Loop.Time.Axis, Index: graph.At(step)})
			t.run(s.Loop.Body)
			t.now = t.now[:len(t.now)-1]
		}
	}
}

func (t *tracer) follow(v *graph.Value) {
	switch {
	case *t.budget < 0:
	case v.Op == graph.View:
		t.refs[v] = t.of(v.Args[0]).through(v.Maps[0].To)
	case v.Op == graph.Place:
		t.place(v)
	case v.Op == graph.Carry:
		t.carry(v)
	case v.Op == graph.Gather && t.isKnown(v.Args[1]):
		t.gather(v)
	case v.Op == graph.Gather: // any row may be the one
		t.reduce(v, graph.Shape{v.Along})
	case v.Op == graph.Scatter && t.isKnown(v.Args[1]):
		t.scatter(v)
	case v.Op == graph.Scatter || v.Op.Class() == graph.Reduction:
		t.reduce(v, v.Over)
	default:
		t.pointwise(v)
	}
}

// room is where the refs of v go. Within a loop, each step fills its own part.
func (t *tracer) room(v *graph.Value, shape graph.Shape) array[ref] {
	if t.refs[v].items == nil {
		if !t.spend(shape.Len()) {
			shape = nil
		}
		t.refs[v] = newArray[ref](shape)
	}
	return t.refs[v]
}

// each is walk, in the current step of each loop.
func (t *tracer) each(shape graph.Shape, indices []graph.Index, visit func(at []int)) {
	shape = shape.Where(func(a graph.Axis) bool { return !t.now.Has(a) })
	for i, x := range indices {
		indices[i] = t.now.Substitute(x)
	}
	if t.spend(shape.Len()) {
		walk(shape, indices, visit)
	}
}

// sum is the ref of a sum of terms, which it may reorder.
func (t *tracer) sum(terms []scaled) ref {
	if terms = slices.DeleteFunc(terms, func(s scaled) bool { return s.ref == zero || s.by == 0 }); len(terms) == 0 {
		return zero
	}
	return t.combine(terms)
}

// keepsZero reports whether a primitive is zero where all its variables are.
func keepsZero(op graph.Op) bool {
	switch op {
	case graph.Add, graph.Sub, graph.Neg, graph.Mul, graph.Div, graph.IfLess, graph.IfEqual, graph.Guarded, graph.Variable,
		graph.Sum, graph.Gather, graph.Scatter:
		return true
	}
	return false
}

func (t *tracer) pointwise(v *graph.Value) {
	variables := graph.Variables(v)
	args, partials := make([]array[ref], len(variables)), make([]array[float64], len(variables))
	var indices []graph.Index
	for i, arg := range variables {
		args[i], partials[i] = t.of(arg), t.factor(v, i)
		indices = append(indices, args[i].at, partials[i].at)
	}
	shape := used(v.Shape, indices...)
	result, terms, least := t.room(v, shape), make([]scaled, len(args)), constant
	if keepsZero(v.Op) {
		least = zero
	}
	t.each(shape, append(indices, result.at), func(at []int) {
		for i := range terms {
			terms[i] = scaled{args[i].items[at[2*i]], partials[i].items[at[2*i+1]]}
		}
		if to := &result.items[at[len(at)-1]]; v.Op == graph.Mul && terms[1].ref == zero || (v.Op == graph.Mul || v.Op == graph.Div) && terms[0].ref == zero {
			*to = zero
		} else {
			*to = max(least, t.sum(terms))
		}
	})
}

// factor is the derivative of v by its i-th variable if that is known, and else 1.
func (t *tracer) factor(v *graph.Value, i int) array[float64] {
	if partial := t.partial(v, i); t.isKnown(partial) && t.spend(partial.Shape.Len()) {
		return t.elements(partial)
	}
	return uniform(1.0)
}

// reduce lets each element of v depend on all elements of its first argument along some axes.
func (t *tracer) reduce(v *graph.Value, over graph.Shape) {
	arg := t.of(v.Args[0])
	shape, varying := used(v.Args[0].Shape.Without(over), arg.at), used(over, arg.at)
	result, repeats, least := t.room(v, shape), float64(over.Len()/varying.Len()), constant
	if keepsZero(v.Op) {
		least = zero
	}
	if !t.spend(varying.Len()) {
		return
	}
	var offsets []int
	walk(varying, []graph.Index{{Terms: arg.at.Terms}}, func(at []int) { offsets = append(offsets, at[0]) })
	terms := make([]scaled, len(offsets))
	t.each(shape, []graph.Index{result.at, arg.at}, func(at []int) {
		if t.spend(len(offsets)) {
			for i, offset := range offsets {
				terms[i] = scaled{arg.items[at[1]+offset], repeats}
			}
			result.items[at[0]] = max(least, t.sum(terms))
		}
	})
}

// landings collects the terms that are added to each element of an array.
type landings struct {
	array[ref]
	crowded map[int][]scaled
	order   []int // of those
}

func (l *landings) add(at int, r ref) {
	switch {
	case r == zero:
	case l.items[at] == zero:
		l.items[at] = r
	case l.crowded[at] == nil:
		l.crowded[at], l.order = []scaled{{l.items[at], 1}, {r, 1}}, append(l.order, at)
	default:
		l.crowded[at] = append(l.crowded[at], scaled{r, 1})
	}
}

// land lets write add terms to the elements of v, which start as zeros.
func (t *tracer) land(v *graph.Value, shape graph.Shape, write func(*landings)) {
	l := &landings{array: t.room(v, shape), crowded: map[int][]scaled{}}
	write(l)
	for _, at := range l.order {
		l.items[at] = t.sum(l.crowded[at])
	}
}

func (t *tracer) place(v *graph.Value) {
	var passing graph.Shape
	for _, p := range v.Parts() {
		passing = passing.Union(used(p.Value.Shape.Without(p.Over), t.of(p.Value).at))
	}
	t.land(v, passing.Union(v.Over), func(l *landings) {
		if v.Number != 0 {
			t.each(passing.Union(v.Over), []graph.Index{l.at}, func(at []int) { l.items[at[0]] = constant })
		}
		for _, p := range v.Parts() {
			part := t.of(p.Value)
			t.each(passing.Union(p.Over), []graph.Index{p.To.Substitute(l.at), part.at}, func(at []int) { l.add(at[0], part.items[at[1]]) })
		}
	})
}

// atRow splits an index into its stride along an axis, and the rest.
func atRow(x graph.Index, along graph.Axis) (rest graph.Index, stride int) {
	return graph.Coordinates{{Axis: along, Index: graph.At(0)}}.Substitute(x), x.Stride(along)
}

func (t *tracer) gather(v *graph.Value) {
	table, ids := t.of(v.Args[0]), t.elements(v.Args[1])
	rest, stride := atRow(table.at, v.Along.Axis)
	shape := used(v.Shape, rest, ids.at)
	result := t.room(v, shape)
	t.each(shape, []graph.Index{result.at, rest, ids.at}, func(at []int) {
		result.items[at[0]] = table.items[at[1]+stride*int(ids.items[at[2]])]
	})
}

func (t *tracer) scatter(v *graph.Value) {
	values, ids := t.of(v.Args[0]), t.elements(v.Args[1])
	passing := used(v.Shape.Without(graph.Shape{v.Along}), values.at, ids.at)
	t.land(v, passing.Union([]graph.Dim{v.Along}), func(l *landings) {
		rest, stride := atRow(l.at, v.Along.Axis)
		t.each(passing.Union(v.Over), []graph.Index{rest, values.at, ids.at}, func(at []int) {
			l.add(at[0]+stride*int(ids.items[at[2]]), values.items[at[1]])
		})
	})
}

func (t *tracer) carry(v *graph.Value) {
	shape, now := oneSample(v.Shape), t.now.Of(v.Along.Axis).Offset.Int()
	result, from := t.room(v, shape), t.of(v.Args[0])
	if first, _ := v.Ends(); now != first.Int() {
		before := now - 1
		if v.Backwards {
			before = now + 1
		}
		from = t.of(v.Next).through(graph.Coordinates{{Axis: v.Along.Axis, Index: graph.At(before)}})
	}
	t.each(shape, []graph.Index{result.at, from.at}, func(at []int) { result.items[at[0]] = from.items[at[1]] })
}
