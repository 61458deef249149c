package oracle

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// walk records the elements of a graph's values on a tape, each when it is first asked for.
// What only moves or chooses elements leaves no entry.
type walk struct {
	*Point
	reads  map[string][]scalar
	values map[*graph.Value]*elements
}

// elements are those of a value, in row-major order.
type elements struct {
	known []scalar // 0 until it is asked for
	find  func(i int) scalar
}

func (e *elements) at(i int) scalar {
	if e.known[i] == 0 {
		e.known[i] = e.find(i)
	}
	return e.known[i]
}

func (w *walk) of(v *graph.Value) *elements {
	if w.values[v] == nil {
		w.values[v] = &elements{known: make([]scalar, v.Shape.Len())}
		w.values[v].find = w.finder(v)
	}
	return w.values[v]
}

// all lists v over a shape that covers its own.
func (w *walk) all(v *graph.Value, shape graph.Shape) []scalar {
	scalars := make([]scalar, shape.Len())
	for i := range scalars {
		scalars[i] = w.of(v).at(locate(v.Shape.Flat(), shape, i))
	}
	return scalars
}

// locate is the value of x at the i-th point of a shape. Along other axes the position is 0.
func locate(x graph.Index, shape graph.Shape, i int) int {
	at := x.Offset.Int()
	for _, d := range slices.Backward(shape) {
		at, i = at+i%d.Size.Int()*x.Stride(d.Axis), i/d.Size.Int()
	}
	return at
}

func (w *walk) finder(v *graph.Value) func(i int) scalar {
	flats := make([]graph.Index, len(v.Args))
	for k, arg := range v.Args {
		flats[k] = arg.Shape.Flat()
	}
	switch v.Op {
	case graph.Const:
		return func(int) scalar { return w.tape.constant(v.Number) }
	case graph.Table:
		return func(i int) scalar { return w.tape.constant(v.Numbers[i]) }
	case graph.Read:
		return func(i int) scalar { return w.reads[v.Name][i] }
	case graph.View:
		source, through := w.of(v.Args[0]), v.Maps[0].To.Substitute(flats[0])
		return func(i int) scalar { return source.at(locate(through, v.Shape, i)) }
	case graph.Place:
		return w.place(v)
	case graph.Carry:
		return w.carry(v)
	case graph.Gather:
		return w.gather(v)
	case graph.Scatter:
		return w.scatter(v)
	case graph.Overwrite:
		return w.overwrite(v)
	case graph.Sum, graph.Product, graph.Maximum:
		source := w.of(v.Args[0])
		return func(i int) scalar {
			terms, start := make([]scalar, v.Over.Len()), locate(flats[0], v.Shape, i)
			for j := range terms {
				terms[j] = source.at(start + locate(flats[0], v.Over, j))
			}
			step, _ := v.Op.Fold()
			return w.fold(step, terms)
		}
	}
	return func(i int) scalar {
		return w.elementwise(v, func(k int) scalar { return w.of(v.Args[k]).at(locate(flats[k], v.Shape, i)) })
	}
}

func (w *walk) value(s scalar) float64 { return w.tape[s].value }

func (w *walk) elementwise(v *graph.Value, arg func(k int) scalar) scalar {
	a := arg(0)
	switch v.Op {
	case graph.IfLess, graph.IfEqual:
		b := arg(1)
		w.noteKink(w.value(a), w.value(b))
		return arg(int(v.Op.Eval(w.value(a), w.value(b), 2, 3)))
	case graph.Min, graph.Max:
		return w.fold(v.Op, []scalar{a, arg(1)})
	case graph.Custom:
		return w.tape.record(w.value(a), graph.Custom, arg(1), arg(2))
	case graph.Variable:
		return a
	case graph.Guarded:
		product := arg(1)
		return w.tape.record(graph.IfEqual.Eval(w.value(a), 0, 0, w.value(product)), graph.Variable, product, 0)
	case graph.Abs:
		w.noteKink(w.value(a), 0)
	case graph.Round:
		w.noteKink(w.value(a), math.Floor(w.value(a))+0.5)
	}
	if len(v.Args) == 1 {
		return w.tape.apply(v.Op, a, 0)
	}
	return w.tape.apply(v.Op, a, arg(1))
}

func (w *walk) fold(step graph.Op, terms []scalar) scalar {
	if step == graph.Min || step == graph.Max {
		return w.extreme(step, terms)
	}
	total := terms[0]
	for _, term := range terms[1:] {
		total = w.tape.apply(step, total, term)
	}
	return total
}

// extreme has the derivative of the mean of the terms that tie for it.
func (w *walk) extreme(step graph.Op, terms []scalar) scalar {
	best := w.value(terms[0])
	for _, term := range terms {
		best = step.Eval(best, w.value(term))
	}
	ties := slices.DeleteFunc(terms, func(term scalar) bool {
		w.noteKink(w.value(term), best)
		return w.value(term) != best
	})
	if len(ties) == 0 {
		return w.tape.constant(best)
	}
	return w.tape.record(best, graph.Custom, w.fold(graph.Add, ties), w.tape.constant(1/float64(len(ties))))
}

func (w *walk) place(v *graph.Value) func(int) scalar {
	type landing struct {
		from *elements
		at   int
	}
	landings := make([][]landing, v.Shape.Len())
	for _, p := range v.Parts() {
		domain, to, from := v.Shape.Without(v.Over).Union(p.Over), p.To.Substitute(v.Shape.Flat()), p.Value.Shape.Flat()
		for j := range domain.Len() {
			i := locate(to, domain, j)
			landings[i] = append(landings[i], landing{w.of(p.Value), locate(from, domain, j)})
		}
	}
	return func(i int) scalar {
		if landings[i] == nil {
			return w.tape.constant(v.Number)
		}
		var terms []scalar
		for _, l := range landings[i] {
			terms = append(terms, l.from.at(l.at))
		}
		return w.fold(graph.Add, terms)
	}
}

func (w *walk) carry(v *graph.Value) func(int) scalar {
	first, _ := v.Ends()
	time, back := graph.Along(v.Along.Axis), -1
	if v.Backwards {
		back = 1
	}
	start := v.Args[0].Shape.Flat()
	earlier := graph.Coordinates{{Axis: v.Along.Axis, Index: time.Shifted(back)}}.Substitute(v.Next.Shape.Flat())
	return func(i int) scalar {
		if locate(time, v.Shape, i) == first.Int() {
			return w.of(v.Args[0]).at(locate(start, v.Shape, i))
		}
		return w.of(v.Next).at(locate(earlier, v.Shape, i))
	}
}

func (w *walk) gather(v *graph.Value) func(int) scalar {
	table, ids, others := v.Args[0].Shape.Flat(), v.Args[1].Shape.Flat(), v.Args[0].Shape.Without(graph.Shape{v.Along})
	firstRow := table.Within(others)
	return func(i int) scalar {
		id := int(w.value(w.of(v.Args[1]).at(locate(ids, v.Shape, i))))
		return w.of(v.Args[0]).at(locate(firstRow, v.Shape, i) + id*table.Stride(v.Along.Axis))
	}
}

// sentTo lists the values that a Scatter or an Overwrite sends to its i-th element.
func (w *walk) sentTo(v *graph.Value, i int) (sent []scalar) {
	passing, last := v.Shape.Without(graph.Shape{v.Along}), len(v.Args)-1
	arg := func(k, j int) scalar {
		flat := v.Args[k].Shape.Flat()
		return w.of(v.Args[k]).at(locate(flat.Within(passing), v.Shape, i) + locate(flat, v.Over, j))
	}
	for j := range v.Over.Len() {
		if int(w.value(arg(last, j))) == locate(graph.Along(v.Along.Axis), v.Shape, i) {
			sent = append(sent, arg(last-1, j))
		}
	}
	return sent
}

func (w *walk) scatter(v *graph.Value) func(int) scalar {
	return func(i int) scalar { return w.fold(graph.Add, append([]scalar{w.tape.constant(0)}, w.sentTo(v, i)...)) }
}

func (w *walk) overwrite(v *graph.Value) func(int) scalar {
	return func(i int) scalar {
		if sent := w.sentTo(v, i); sent != nil {
			return sent[len(sent)-1]
		}
		return w.of(v.Args[0]).at(locate(v.Args[0].Shape.Flat(), v.Shape, i))
	}
}
