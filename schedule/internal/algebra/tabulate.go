package algebra

import (
	"slices"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/ir/graph"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Attention by relative positions multiplies the code of each by a matrix. With fixed sizes that is folded. Here a call
// decides which positions there are, but not what each one gives. So it reads its rows of a table that has them all.

// tabled is a value as some rows of a table, which follows from the weights alone.
type tabled struct {
	table *graph.Value
	row   graph.Dim
	at    graph.Index // the row, by the axes that vary
	over  graph.Shape // those axes
	// matrix is the length of the largest one that has gone into the table.
	matrix   int
	isCostly bool // a lookup or a costly primitive has
}

// isWorthFolding holds if the table saves a product, is small or not much larger than its matrix, and takes gen a second or so.
// Or else a short row must stand for costly work on many pairs of positions, which a call would have to store.
func (t tabled) isWorthFolding() bool {
	const mostProducts, mostForPairs, small = 1 << 30, 1 << 20, 1 << 16
	if t.matrix == 0 {
		return t.isCostly && len(t.at.Terms) > 1 && t.table.Shape.Len() <= mostForPairs
	}
	return t.table.Shape.Len() <= max(mostGrowth*t.matrix, small) && t.matrix <= mostProducts/t.row.Size.Int()
}

type tabulator struct {
	*graph.Graph
	known  map[*graph.Value]int
	ramps  map[*graph.Value]ramp
	tables map[*graph.Value]tabled
}

// withTables returns the new form of each root, and the tables that those may read, which must be folded.
func withTables(g *graph.Graph, weights map[string][]float64, roots []*graph.Value) (results, tables []*graph.Value) {
	order := graph.Order(roots...)
	if !slices.ContainsFunc(order, dependsOnSizes) {
		return roots, nil
	}
	t := tabulator{g, knownValues(order, weights), rampsIn(order), map[*graph.Value]tabled{}}
	narrow, rows := narrowSources(order), map[*graph.Value]*graph.Value{}
	for _, v := range order {
		g.Label = v.Label
		found, ok := t.tabulate(v)
		if !ok {
			continue
		}
		t.tables[v] = found
		if v.Op != graph.View && found.isWorthFolding() && narrow[v] == 0 {
			rows[v] = g.View(found.table, reading(found.row.Axis, found.at, found.over...))
			tables = append(tables, found.table)
		}
	}
	if len(rows) == 0 {
		return roots, nil
	}
	return rewritten(g, roots, func(v *graph.Value, args []*graph.Value) *graph.Value {
		if rows[v] != nil {
			return rows[v]
		}
		return g.Rebuild(v, args)
	}), tables
}

func (t tabulator) tabulate(v *graph.Value) (_ tabled, ok bool) {
	varying := v.Shape.Varying()
	r, isRamp := t.ramps[v]
	switch class := v.Op.Class(); {
	case len(varying) == 0 || v.Stored() != graph.Real:
		return tabled{}, false
	case isRamp && !r.negativeZero && len(varying) == len(v.Shape) && len(r.Terms) == len(varying):
		return t.ofRamp(r.Index, varying), true
	case v.Op == graph.View:
		return t.ofView(v, varying)
	case v.Op.IsExact() && !movesAlongSizes(v) && (class == graph.Elementwise || class == graph.Reduction || v.Op == graph.Place),
		v.Op == graph.Gather && t.known[v.Args[0]] > 0:
		return t.ofArguments(v)
	}
	return tabled{}, false
}

// rowsFor has a row for each value of an index, from the least at any size on.
func (t tabulator) rowsFor(at graph.Index, over graph.Shape) (_ tabled, least int) {
	low, high := at.Range(over)
	return tabled{row: t.NewAxis(graph.Inner, shapes.Of(high.Max()-low.Min()+1)), at: at.Shifted(-low.Min()), over: over}, low.Min()
}

// ofRamp has its rows in the order in which a call reads them.
func (t tabulator) ofRamp(numbers graph.Index, over graph.Shape) tabled {
	if numbers.Terms[len(numbers.Terms)-1].Stride < 0 {
		found, least := t.rowsFor(numbers.Times(-1), over)
		found.table = t.Sub(t.Const(float64(-least)), t.Iota(found.row))
		return found
	}
	found, least := t.rowsFor(numbers, over)
	found.table = t.Add(t.Const(float64(least)), t.Iota(found.row))
	return found
}

// ofView takes one whose varying axes only choose the row.
func (t tabulator) ofView(v *graph.Value, varying graph.Shape) (found tabled, ok bool) {
	source, m := v.Args[0], v.Maps[0]
	fixed := graph.Map{Over: m.Over.Without(varying)}
	var moving graph.Coordinates
	for _, c := range m.To {
		switch {
		case !source.Shape.Size(c.Axis).Varies() && !c.Offset.Varies() && len(c.Within(varying).Terms) == 0:
			fixed.To = append(fixed.To, c)
		case c.Within(varying).Equal(c.Index):
			moving = append(moving, c)
		default:
			return found, false
		}
	}
	if found, ok = t.tables[source]; ok {
		found.table, found.at, found.over = t.View(found.table, fixed), moving.Substitute(found.at), varying
		return found, !slices.ContainsFunc(moving, func(c graph.Coordinate) bool { return !source.Shape.Size(c.Axis).Varies() })
	}
	if t.known[source] == 0 || len(moving) != 1 {
		return found, false
	}
	found, least := t.rowsFor(moving[0].Index, varying)
	rows := reading(moving[0].Axis, graph.Along(found.row.Axis).Shifted(least), found.row)
	if !rows.To[0].StaysWithin(rows.Over, source.Shape.Size(moving[0].Axis)) {
		return found, false
	}
	found.table = t.View(source, graph.Map{Over: fixed.Over.Union(rows.Over), To: append(fixed.To, rows.To...)})
	return found, true
}

// ofArguments does to their tables what v does to them, if a call reads the same rows of each.
func (t tabulator) ofArguments(v *graph.Value) (found tabled, ok bool) {
	args, matrix, isCostly := slices.Clone(v.Args), 0, v.Op == graph.Gather || v.Op.IsElementwise() && kernel.IsCostly(v.Op)
	for i, arg := range v.Args {
		own, isTabled := t.tables[arg]
		switch {
		case t.known[arg] > 0:
			continue
		case !isTabled || ok && (own.row.Size != found.row.Size || !own.at.Equal(found.at)):
			return found, false
		case !ok:
			found, ok = own, true
		}
		args[i], matrix = t.Rename(own.table, own.row.Axis, found.row.Axis), max(matrix, own.matrix)
		isCostly = isCostly || own.isCostly
	}
	if !ok {
		return found, false
	}
	if isSumOfProducts(v) {
		for _, factor := range v.Args[0].Args {
			matrix = max(matrix, min(t.known[factor], factor.Shape.Len()))
		}
	}
	found.table, found.matrix, found.isCostly = t.Rebuild(v, args), matrix, isCostly
	return found, true
}
