package fuse

import (
	"slices"

	"github.com/nngen-go/nngen/internal/graph"
	"github.com/nngen-go/nngen/internal/kernel"
)

// nest is a kernel whose axes are still those of the graph.
type nest struct {
	label  graph.Label
	extent graph.Shape
	depth  graph.Axis // of the reduction, if there is one
	exprs  []kernel.Expr
	reads  []read // by Expr.Operand
	writes []write
}

type read struct {
	place
	inTerm bool
}

// write is a store of a nest. Its place has no array while that is still to be made: then it
// goes into the new buffer of a value, from start on.
type write struct {
	place
	expr    int
	mode    Mode
	pad     int
	padAxis graph.Axis

	value *graph.Value
	start int
}

func (w write) isUnplaced() bool { return w.array == nil }

// nester spells out the tasks of a group as expressions.
type nester struct {
	*block
	nest
	inTerm bool
	made   map[occurrence]int
}

type occurrence struct {
	value  *graph.Value
	view   view
	inTerm bool
}

func (b *block) nestOf(tasks []*task) *nest {
	n := &nester{block: b, made: map[occurrence]int{}}
	n.label, n.extent, n.depth = tasks[0].label(), b.extentOf(tasks[0].shape), graph.NoAxis
	unread := map[*graph.Value]int{} // readers of each value, less those in this group
	for _, t := range tasks {
		for _, in := range t.inputs {
			unread[in.value]--
		}
	}
	for i := 0; i < len(tasks); i++ {
		t := tasks[i]
		var expr int
		switch start := b.startOfSum(tasks[i:]); {
		case start != nil:
			expr = n.reduction(t, n.expr(start, direct))
			i++
			t = tasks[i]
		case t.reduces():
			expr = n.reduction(t)
		case t.computes():
			expr = n.apply(t.value, direct.of(t.shape))
		default:
			expr = n.expr(t.value, direct)
		}
		if t.computes() {
			n.made[occurrence{t.value, direct.of(t.shape), false}] = expr
		}
		if !t.computes() || unread[t.value]+b.readers[t.value] > 0 {
			n.writes = append(n.writes, b.writeOf(t, expr))
		}
	}
	return &n.nest
}

// startOfSum finds a sum that is only added to something, which it can as well start from.
func (b *block) startOfSum(tasks []*task) *graph.Value {
	if len(tasks) < 2 || !tasks[0].computes() || !tasks[1].computes() {
		return nil
	}
	sum, add := tasks[0].value, tasks[1].value
	if sum.Op != graph.Sum || add.Op != graph.Add || b.readers[sum] != 1 {
		return nil
	}
	return add.Args[1-slices.Index(add.Args, sum)]
}

func (b *block) writeOf(t *task, expr int) write {
	w := write{expr: expr, value: t.value}
	switch {
	case t.result != nil:
		w.place = b.region(t.result.To).at(direct.of(t.shape))
		w.run, w.mode, w.pad, w.padAxis = 0, t.result.Mode, t.result.Pad, t.result.PadAxis
		if w.padAxis == graph.Row && b.tile.counter == kernel.Direction {
			w.pad = 0
		}
	case t.part != nil:
		w.value, w.start = t.part.of, t.part.start
		if whole, ok := b.places[w.value]; ok {
			w.place = whole.at(w.view(t.shape))
		}
	}
	return w
}

// view is where in its value's buffer w writes.
func (w write) view(shape graph.Shape) view {
	v := direct.of(shape)
	v.start[graph.Unit] = w.start
	return v
}

func (n *nester) reduction(t *task, start ...int) int {
	op, term := graph.Sum, t.term()
	if t.computes() {
		op, n.depth = t.value.Op, t.value.Axis
		n.extent[n.depth] = term.Shape[n.depth]
	} else {
		n.depth, n.extent[graph.Row] = graph.Row, n.tile.rows
	}
	n.inTerm = true
	var expr int
	if t.takesProduct() {
		expr = n.apply(term, direct.of(term.Shape))
	} else {
		expr = n.expr(term, direct)
	}
	n.inTerm = false
	return n.add(kernel.Expr{Op: op, Args: append([]int{expr}, start...)})
}

// expr is the expression for a view of v.
func (n *nester) expr(v *graph.Value, w view) int {
	w = w.of(v.Shape)
	if v.Op.Class() == graph.View {
		return n.expr(v.Args[0], w.through(v))
	}
	key := occurrence{v, w, n.inTerm}
	expr, ok := n.made[key]
	switch {
	case ok:
	case v.Op == graph.Const:
		expr = n.add(kernel.Expr{Op: graph.Const, Number: v.Number})
	case v.Op.Class() == graph.Leaf || isKept(v):
		expr = n.add(kernel.Expr{Op: graph.Read, Operand: len(n.reads)})
		n.reads = append(n.reads, read{n.placeOf(v).at(w), n.inTerm})
	default:
		expr = n.apply(v, w)
	}
	n.made[key] = expr
	return expr
}

func (n *nester) apply(v *graph.Value, w view) int {
	args := make([]int, len(v.Args))
	for i, arg := range v.Args {
		args[i] = n.expr(arg, w)
	}
	return n.add(kernel.Expr{Op: v.Op, Args: args})
}

func (n *nester) add(e kernel.Expr) int {
	n.exprs = append(n.exprs, e)
	return len(n.exprs) - 1
}
