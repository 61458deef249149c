package graph

import (
	"fmt"
	"slices"
)

// Evaluation holds every value of a graph, worked out in float64 in the plainest way. It is the
// tests' oracle, and folds weights and the constants of imported models.
type Evaluation struct {
	arrays map[*Value]array
	now    Coordinates // the step of each loop that is running
	single bool        // each value is rounded to float32
}

// array is the elements of a value. A view shares those of its source.
type array struct {
	data []float64
	at   Index
}

func (a array) through(m Coordinates) array { return array{a.data, m.Substitute(a.at)} }

// Evaluate works out the roots, of which no axis may vary. reads holds each array that they read, in row-major order.
func Evaluate(reads map[string][]float64, roots ...*Value) *Evaluation {
	return EvaluateIn(8, reads, roots...)
}

// EvaluateIn rounds each value to a float of so many bytes, as generated code does.
func EvaluateIn(bytes int, reads map[string][]float64, roots ...*Value) *Evaluation {
	e := &Evaluation{arrays: map[*Value]array{}, single: bytes == 4}
	order := Order(roots...)
	needed := map[*Value]bool{} // a product that is only summed is far too large to keep
	for _, v := range order {
		for _, from := range Sources(v) {
			needed[from] = needed[from] || v.Op != Sum
		}
	}
	for _, v := range order {
		switch {
		case v.Op == Const:
			e.arrays[v] = array{data: e.rounded(v.Number)}
		case v.Op == Table:
			e.arrays[v] = array{e.rounded(v.Numbers...), v.Shape.Flat()}
		case v.Op == Read:
			if len(reads[v.Name]) != v.Shape.Len() {
				panic(fmt.Sprintf("graph: %d numbers for %s %v", len(reads[v.Name]), v.Name, v.Shape))
			}
			e.arrays[v] = array{reads[v.Name], v.Shape.Flat()}
			if v.Type == Real {
				e.arrays[v] = array{e.rounded(reads[v.Name]...), v.Shape.Flat()}
			}
		case v.Op == View:
			e.arrays[v] = e.arrays[v.Args[0]].through(v.Maps[0].To)
		case v.Op == Custom || v.Op == Variable || v.Op == Narrow:
			e.arrays[v] = e.arrays[v.Args[0]]
		case v.Op != Mul || needed[v] || slices.Contains(roots, v):
			e.arrays[v] = array{make([]float64, v.Shape.Len()), v.Shape.Flat()}
		}
	}
	e.run(Stages(order))
	return e
}

// Numbers lists a root in the row-major order of a shape that covers its own.
func (e *Evaluation) Numbers(v *Value, shape Shape) []float64 {
	result := array{make([]float64, shape.Len()), shape.Flat()}
	e.each(shape, func(x []*float64) { *x[0] = *x[1] }, result, e.arrays[v])
	return result.data
}

func (e *Evaluation) run(stages []Stage) {
	for _, s := range stages {
		if s.Loop == nil {
			e.compute(s.Value)
			continue
		}
		for step := range s.Loop.Time.Size.Int() {
			if s.Loop.Backwards {
				step = s.Loop.Time.Size.Int() - 1 - step
			}
			e.now = append(e.now, Coordinate{s.Loop.Time.Axis, At(step)})
			e.run(s.Loop.Body)
			e.now = e.now[:len(e.now)-1]
		}
	}
}

// rounded is the numbers of a leaf, which belong to the caller, as e holds them.
func (e *Evaluation) rounded(numbers ...float64) []float64 {
	if e.single {
		numbers = slices.Clone(numbers)
		e.round(numbers)
	}
	return numbers
}

func (e *Evaluation) round(numbers []float64) {
	for i := 0; e.single && i < len(numbers); i++ {
		numbers[i] = float64(float32(numbers[i]))
	}
}

func (e *Evaluation) compute(v *Value) {
	result, kept := e.arrays[v]
	if !kept || v.Op == View || v.Op == Custom || v.Op == Variable || v.Op == Narrow || v.Op.Class() == Leaf {
		return
	}
	arrays := []array{result}
	for _, arg := range v.Args {
		arrays = append(arrays, e.arrays[arg])
	}
	switch {
	case v.Op == Place:
		e.place(v)
	case v.Op == Pack:
		e.pack(v)
	case v.Op == Carry:
		e.carry(v)
	case v.Op == Gather || v.Op == Scatter:
		e.lookUp(v, result, arrays[1], arrays[2])
	case v.Op == Overwrite:
		e.each(v.Shape, func(x []*float64) { *x[0] = *x[1] }, result, arrays[1])
		e.lookUp(v, result, arrays[2], arrays[3])
	case v.Op == Guarded:
		e.each(v.Shape, func(x []*float64) { *x[0] = IfEqual.Eval(*x[1], 0, 0, *x[2]) }, arrays...)
	case v.Op.Class() == Reduction:
		e.reduce(v)
	default:
		numbers := make([]float64, len(v.Args))
		e.each(v.Shape, func(x []*float64) {
			for i := range numbers {
				numbers[i] = *x[1+i]
			}
			*x[0] = v.Op.Eval(numbers...)
		}, arrays...)
	}
	if v.Stored() == Real {
		e.round(result.data)
	}
}

func (e *Evaluation) reduce(v *Value) {
	step, start := v.Op.Fold()
	result, term, domain := e.arrays[v], v.Args[0], v.Shape.Union(v.Over)
	e.each(v.Shape, func(x []*float64) { *x[0] = start }, result)
	if terms, kept := e.arrays[term]; kept {
		pair := make([]float64, 2)
		e.each(domain, func(x []*float64) { pair[0], pair[1] = *x[0], *x[1]; *x[0] = step.Eval(pair...) }, result, terms)
		return
	}
	e.addProducts(domain, v.Over, result, e.arrays[term.Args[0]], e.arrays[term.Args[1]])
}

// addProducts has a plain loop for the last axis of terms, since a fold may take a billion.
func (e *Evaluation) addProducts(domain, terms Shape, result, a, b array) {
	last := terms[len(terms)-1]
	count, aStride, bStride := last.Size.Int(), a.at.Stride(last.Axis), b.at.Stride(last.Axis)
	e.eachAt(domain.Without(Shape{last}), func(at []int) {
		sum := result.data[at[0]]
		for k := range count {
			sum += float64(a.data[at[1]+k*aStride] * b.data[at[2]+k*bStride])
		}
		result.data[at[0]] = sum
	}, result, a, b)
}

func (e *Evaluation) place(v *Value) {
	result := e.arrays[v]
	e.each(v.Shape, func(x []*float64) { *x[0] = v.Number }, result)
	put := func(x []*float64) { *x[0] += *x[1] }
	if v.Number != 0 || v.Disjoint() {
		put = func(x []*float64) { *x[0] = *x[1] }
	}
	for _, p := range v.Parts() {
		e.each(v.Shape.Without(v.Over).Union(p.Over), put, result.through(p.To), e.arrays[p.Value])
	}
}

func (e *Evaluation) carry(v *Value) {
	from, now := e.arrays[v.Args[0]], e.now.Of(v.Along.Axis).Offset.Int()
	if first, _ := v.Ends(); now != first.Int() {
		before := now - 1
		if v.Backwards {
			before = now + 1
		}
		from = e.arrays[v.Next].through(Coordinates{{v.Along.Axis, At(before)}})
	}
	e.each(v.Shape, func(x []*float64) { *x[0] = *x[1] }, e.arrays[v], from)
}

// lookUp goes through the ids, and for each through the rest of the elements.
func (e *Evaluation) lookUp(v *Value, result, source, ids array) {
	domain, put := v.Shape, func(x []*float64) { *x[0] += *x[1] }
	if v.Op != Gather {
		domain = v.Shape.Without(Shape{v.Along}).Union(v.Over)
	}
	if v.Op == Overwrite {
		put = func(x []*float64) { *x[0] = *x[1] }
	}
	idShape := v.Args[len(v.Args)-1].Shape
	positions := make([]float64, idShape.Len())
	for i := range positions {
		positions[i] = float64(i)
	}
	e.each(idShape, func(x []*float64) {
		var at Coordinates
		for rest, i := int(*x[1]), len(idShape)-1; i >= 0; rest, i = rest/idShape[i].Size.Int(), i-1 {
			at = append(at, Coordinate{idShape[i].Axis, At(rest % idShape[i].Size.Int())})
		}
		row, to, from := Coordinates{{v.Along.Axis, At(int(*x[0]))}}, result, source
		if v.Op != Gather {
			to = to.through(row)
		} else {
			from = from.through(row)
		}
		e.each(domain.Without(idShape), put, to.through(at), from.through(at))
	}, ids, array{positions, idShape.Flat()})
}

// each calls visit with the elements of some arrays at each point of a shape, in the current step of each loop.
func (e *Evaluation) each(shape Shape, visit func(elements []*float64), arrays ...array) {
	elements := make([]*float64, len(arrays))
	e.eachAt(shape, func(offsets []int) {
		for i, offset := range offsets {
			elements[i] = &arrays[i].data[offset]
		}
		visit(elements)
	}, arrays...)
}

// eachAt is each with the places of those elements.
func (e *Evaluation) eachAt(shape Shape, visit func(offsets []int), arrays ...array) {
	shape = shape.Where(func(a Axis) bool { return !e.now.Has(a) })
	offsets, strides := make([]int, len(arrays)), make([][]int, len(shape))
	for i, a := range arrays {
		offsets[i] = e.now.Substitute(a.at).Offset.Int()
		for k, d := range shape {
			strides[k] = append(strides[k], a.at.Stride(d.Axis))
		}
	}
	for position := make([]int, len(shape)); ; {
		visit(offsets)
		for k := len(shape) - 1; ; k-- {
			if k < 0 {
				return
			}
			steps := 1
			position[k]++
			if position[k] == shape[k].Size.Int() {
				position[k], steps = 0, 1-shape[k].Size.Int()
			}
			for i, stride := range strides[k] {
				offsets[i] += steps * stride
			}
			if steps == 1 {
				break
			}
		}
	}
}
