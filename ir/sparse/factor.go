package sparse

import (
	"math"
	"slices"

	"github.com/nngen-go/nngen/ir/graph"
)

// Many functions copy their inputs to small pieces, work on each piece alone, and add up the results: the stages of a
// horizon, the pairs of atoms, the cells of a grid. The copying and the adding have constant derivatives. So only the
// work between them needs sweeps, and its colours are those of one piece, however the pieces overlap.

// factors is a derivative as offset + after · core · before, of which only core changes with the inputs.
type factors struct {
	y                *graph.Value // the function, made of the values that the sweeps go through
	sources, results blocks       // the columns and the rows of core
	core             Pattern
	// variable is the same for columns that are one function of the inputs and lie in one piece. It is the first of them.
	variable []int32
	// asymmetric is set for the core of a Hessian whose rows cannot be read off its columns.
	asymmetric bool

	before [][]Link // to the inputs, for each column of core
	after  [][]Link // to the outputs, for each row of core
	offset [][]Link // to the inputs, for each output; it may be nil
}

// whole has all the work in its core.
func (a *analysis) whole() (*factors, error) {
	f := &factors{y: a.Y, sources: blocks{}.with(a.X, a.X.Shape)}
	f.results = a.resultsOf(f)
	f.before, f.after, f.variable = identity(f.sources.len()), identity(f.results.len()), make([]int32, f.sources.len())
	for k := range f.variable {
		f.variable[k] = int32(k)
	}
	s := newSets(&a.budget)
	t, err := a.trace(s, f.sources, always, always, f.results.values()...)
	if err != nil {
		return nil, err
	}
	rows, width := t.rows(f.results), f.sources.len()
	if a.Lower {
		a.pattern, err = s.pattern(rows, width, func(row int) int32 { return int32(row + 1) }, MaxPlaces)
		if err != nil {
			return nil, err
		}
		f.core, err = s.pattern(rows, width, wholeRow, maxTerms)
		return f, err
	}
	f.core, err = s.pattern(rows, width, wholeRow, MaxPlaces)
	a.pattern = f.core
	return f, err
}

func wholeRow(int) int32 { return math.MaxInt32 }

func identity(n int) [][]Link {
	rows, links := make([][]Link, n), make([]Link, n)
	for i := range rows {
		links[i] = Link{int32(i), 1}
		rows[i] = links[i : i+1]
	}
	return rows
}

// resultsOf is y for a Jacobian, and for a Hessian the gradient by each source.
func (a *analysis) resultsOf(f *factors) (results blocks) {
	if !a.isHessian() {
		return results.with(f.y, a.Outputs)
	}
	for i, gradient := range a.gradient(f.y, f.sources.values()...) {
		results = results.with(gradient, f.sources[i].shape)
	}
	return results
}

// inPieces leaves the linear work at both ends out of the core.
func (a *analysis) inPieces() (*factors, error) {
	f, inputs, linear := a.lifted(), blocks{}.with(a.X, a.X.Shape), newForms(&a.budget)
	front, err := a.linearForms(linear, inputs, always, f.sources.values()...)
	if err != nil {
		return nil, err
	}
	formOf := front.rows(f.sources)
	f.before, f.results = linear.rows(formOf), a.resultsOf(f)
	s := newSets(&a.budget)
	t, err := a.trace(s, f.sources, func(k int) bool { return formOf[k] >= firstRef }, always, f.results.values()...)
	if err != nil {
		return nil, err
	}
	if a.isHessian() {
		f.after, f.asymmetric = f.before, f.splitsADerivative()
	} else if err := a.leaveOutSums(f, t, s); err != nil {
		return nil, err
	}
	f.core, err = s.pattern(t.rows(f.results), f.sources.len(), wholeRow, maxTerms)
	if err != nil {
		return nil, err
	}
	f.core = f.core.where(func(i, _ int32) bool { return len(f.after[i]) > 0 })
	f.variable = variables(f.core, formOf, a.isHessian())
	return f, nil
}

// splitsADerivative reports whether that of some Custom value reads a source other than through its variable, as GELU's
// reads x/√2. The gradient by the sources is then that of no function of them, though it adds up to the right one.
func (f *factors) splitsADerivative() bool {
	order, isSource := graph.Order(f.y), map[*graph.Value]bool{}
	for _, v := range f.sources.values() {
		isSource[v] = true
	}
	active := graph.Dependents(order, graph.Variables, func(v *graph.Value) bool { return isSource[v] })
	return slices.ContainsFunc(order, func(custom *graph.Value) bool {
		if custom.Op != graph.Custom {
			return false
		}
		x, derivative := custom.Args[1], custom.Args[2]
		read := graph.OrderBy(func(v *graph.Value) []*graph.Value {
			if v == x || !active[v] {
				return nil
			}
			return graph.Variables(v)
		}, derivative)
		return slices.ContainsFunc(read, func(v *graph.Value) bool { return v != x && isSource[v] })
	})
}

// linearForms traces only what is linear in the sources.
func (a *analysis) linearForms(in *forms, sources blocks, live func(column int) bool, results ...*graph.Value) (*tracer, error) {
	active := dependents(sources.values(), results...)
	return a.trace(in, sources, live, func(v *graph.Value) bool { return active[v] && a.isLinear(v, active) }, results...)
}

// dependents marks what has a derivative by some sources, on the way to the results.
func dependents(sources []*graph.Value, results ...*graph.Value) map[*graph.Value]bool {
	isSource := map[*graph.Value]bool{}
	for _, v := range sources {
		isSource[v] = true
	}
	return graph.Dependents(graph.Order(results...), graph.Variables, func(v *graph.Value) bool { return isSource[v] })
}

// lifted makes the function anew, with a variable for each linear function of x that other work reads.
// One that is only added to the outputs stays as it is.
func (a *analysis) lifted() *factors {
	order, active := graph.Order(a.Y), dependents([]*graph.Value{a.X}, a.Y)
	moved := graph.Dependents(order, graph.Sources, func(v *graph.Value) bool { return v == a.X })
	affine := map[*graph.Value]bool{a.X: true}
	for _, v := range order {
		isCurved := func(arg *graph.Value) bool { return active[arg] && !affine[arg] }
		affine[v] = affine[v] || active[v] && a.isLinear(v, active) && !slices.ContainsFunc(graph.Variables(v), isCurved)
	}
	var sources []*graph.Value
	variables := map[*graph.Value]*graph.Value{}
	lift := func(v *graph.Value) *graph.Value {
		if variables[v] == nil {
			variables[v] = a.Variable(v, nil)
			sources = append(sources, variables[v])
		}
		return variables[v]
	}
	var carries []*graph.Value
	core := a.Rewrite(order, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if affine[v] || !moved[v] {
			return v
		}
		for i, arg := range v.Args {
			if affine[arg] && active[v] {
				args[i] = lift(arg)
			}
		}
		if v.Op == graph.Carry && affine[v.Next] {
			carries = append(carries, v)
		}
		return a.Rebuild(v, args)
	})
	for _, v := range carries {
		core[v].Tie(lift(v.Next))
	}
	tail := a.Rewrite(order, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if affine[v] || !active[v] || !a.isLinear(v, active) {
			return core[v]
		}
		return a.Rebuild(v, args)
	})
	f, read := &factors{y: tail[a.Y]}, map[*graph.Value]bool{}
	for _, v := range graph.Order(f.y) {
		read[v] = true
	}
	for _, v := range sources {
		if read[v] {
			f.sources = f.sources.with(v, v.Shape)
		}
	}
	return f
}

// leaveOutSums has the core end before the linear work at the end of y that joins the results of several pieces.
func (a *analysis) leaveOutSums(f *factors, t *tracer, s *sets) error {
	active, longest, joins := dependents(f.sources.values(), f.y), map[*graph.Value]int{}, map[*graph.Value]bool{}
	for _, v := range graph.Order(f.y) {
		if !active[v] {
			continue
		}
		for _, r := range t.of(v).items {
			longest[v] = max(longest[v], s.count(r, math.MaxInt32))
		}
		before := 0
		for _, arg := range graph.Variables(v) {
			before, joins[v] = max(before, longest[arg]), joins[v] || joins[arg]
		}
		joins[v] = (joins[v] || before > 0 && longest[v] >= 2*before) && a.isLinear(v, active)
	}
	isLeftOut := func(v *graph.Value) bool {
		isScaled := v.Op == graph.Neg || v.Op == graph.Mul && len(v.Args[0].Shape)*len(v.Args[1].Shape) == 0
		return joins[v] || (v.Op.Class() == graph.Movement || isScaled) && a.isLinear(v, active)
	}
	f.results = nil
	for _, v := range graph.OrderBy(func(v *graph.Value) []*graph.Value {
		if active[v] && isLeftOut(v) {
			return graph.Variables(v)
		}
		return nil
	}, f.y) {
		if active[v] && !isLeftOut(v) {
			f.results = f.results.with(v, v.Shape)
		}
	}
	outputs, linear := blocks{}.with(f.y, a.Outputs), newForms(&a.budget)
	back, err := a.linearForms(linear, f.results, always, f.y)
	if err != nil {
		return err
	}
	f.after = transposed(linear.rows(back.rows(outputs)), f.results.len())
	ends := blocks{}.with(a.X, a.X.Shape)
	inputs := ends.len()
	for _, s := range f.sources { // what comes through them is in the core
		ends = ends.with(s.value, s.shape)
	}
	direct, err := a.linearForms(linear, ends, func(k int) bool { return k < inputs }, f.y)
	if err != nil {
		return err
	}
	f.offset = linear.rows(direct.rows(outputs))
	return nil
}

func transposed(rows [][]Link, width int) [][]Link {
	return buckets(width, func(yield func(int32, Link) bool) {
		for i, row := range rows {
			for _, l := range row {
				if !yield(l.Source, Link{int32(i), l.Weight}) {
					return
				}
			}
		}
	})
}

// variables finds the pieces, as the columns that rows connect. In a symmetric pattern, each row is a column too.
func variables(core Pattern, formOf []ref, symmetric bool) []int32 {
	parent := make([]int32, core.Width)
	for k := range parent {
		parent[k] = int32(k)
	}
	piece := func(k int32) int32 {
		for parent[k] != k {
			parent[k] = parent[parent[k]]
			k = parent[k]
		}
		return k
	}
	for i, row := range core.Rows() {
		for _, k := range row {
			if parent[piece(k)] = piece(row[0]); symmetric {
				parent[piece(i)] = piece(k)
			}
		}
	}
	type identity struct {
		piece int32
		form  ref
	}
	first, variable := map[identity]int32{}, make([]int32, core.Width)
	for k := range int32(core.Width) {
		key := identity{piece(k), formOf[k]}
		if _, ok := first[key]; !ok {
			first[key] = k
		}
		variable[k] = first[key]
	}
	return variable
}
