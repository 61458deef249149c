package onnx

import (
	"maps"
	"math"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// repetition is a Loop or a Scan. Its body takes the values that it carries and a row of each of some tensors, and
// gives the next values and what it yields. A Loop's condition is one more carried value, and its one row is the turn's number.
type repetition struct {
	*node
	starts  []*value
	scanned []*value
	isLoop  bool
	count   draft.Extent   // the most turns
	lists   map[int]*value // the starts of the sequences that it only adds to, by their places among all that it carries; starts lacks them
	obeys   bool           // it ends when the first carried value is 0
}

// endless is the count of a Loop that has none. No import gets that far.
const endless = 1 << 40

func (n *node) loop() []*value {
	r := repetition{node: n, isLoop: true, obeys: n.has(1), starts: []*value{n.typed(n.optional(1, 1), onnxfile.Bool)}}
	if count := n.optional(0, endless); !count.IsConstant() && count.IsSymbolic() && count.IsLone() {
		r.count = count.Lengths()[0]
	} else {
		r.count = shapes.Of(int(max(0, min(math.Ceil(n.scalar(count)), endless))))
	}
	for i := 2; i < len(n.reads); i++ {
		r.starts = append(r.starts, n.read(i))
	}
	if results := r.run(); results != nil {
		return results[1:]
	}
	return nil
}

func (n *node) scan() []*value {
	if n.opset() < 9 {
		refuse("it is of opset 8, where it has a batch axis of its own; export the model with a later opset")
	}
	count := n.positive("num_scan_inputs", 0)
	first := len(n.reads) - index(count-1, len(n.reads)) - 1
	axes, backwards := n.each("scan_input_axes", count, -draft.MaxRank, 0), n.each("scan_input_directions", count, 0, 0)
	r := repetition{node: n, starts: []*value{}}
	for i := range first {
		r.starts = append(r.starts, n.read(i))
	}
	for i := range count {
		x := n.input(first + i)
		x = flipped(x.Move(index(axes[i], x.Rank()), 0), backwards[i])
		if i > 0 && x.Shape[0] != r.count {
			refuse("it scans %v rows of one input, and %v of another", r.count, x.Shape[0])
		}
		r.scanned, r.count = append(r.scanned, n.typed(x, n.dtype(first+i))), x.Shape[0]
	}
	results := r.run()
	yields := results[min(first, len(results)):]
	axes, backwards = n.each("scan_output_axes", len(yields), -draft.MaxRank, 0), n.each("scan_output_directions", len(yields), 0, 0)
	for i, v := range yields {
		yields[i] = n.typed(flipped(v.tensor, backwards[i]).Move(0, index(axes[i], v.tensor.Rank())), v.dtype)
	}
	return results
}

func flipped(x tensor, direction int) tensor {
	if direction != 0 {
		return x.Flip(0)
	}
	return x
}

// run gives the last carried values and then all that is yielded, or nil if the body fails.
func (r repetition) run() (results []*value) {
	if raised := try(func() { results = r.yieldingItems() }); raised != nil && raised.Exhausted {
		panic(*raised)
	}
	if results != nil {
		return results
	}
	if r.count.Varies() {
		draft.Count(draft.Shape{r.count}) // refuses a loop that takes no turn at some size
	}
	return r.writtenOut()
}

// yieldingItems is asScan, also for a body that adds an item to some sequences, as TorchScript collects the steps of a recurrence.
func (r repetition) yieldingItems() []*value {
	all := r.starts
	r.starts, r.lists = nil, map[int]*value{}
	for i, v := range all {
		if v.tensor.Exists() {
			r.starts = append(r.starts, v)
		} else {
			r.lists[i] = v
		}
	}
	results := r.asScan()
	if results == nil {
		return nil
	}
	results, added := slices.Clip(results[:len(results)-len(r.lists)]), results[len(results)-len(r.lists):]
	for k, i := range slices.Sorted(maps.Keys(r.lists)) {
		rows := added[k].tensor
		if start := all[i].list; start.start != nil {
			return nil
		} else if start.rows.Exists() || len(start.items) > 0 {
			rows = draft.Concat(0, start.stack(), rows)
		}
		results = slices.Insert(results, i, &value{dtype: added[k].dtype, list: list{rows: rows}})
	}
	return results
}

// turn evaluates the body. It gives nil for each carried value that is not wanted, and without yields if any is not.
// What it adds to the lists comes last.
func (r repetition) turn(carried, rows []*value, wanted []bool) []*value {
	places := slices.Sorted(maps.Keys(r.lists))
	for _, i := range places {
		carried = slices.Insert(slices.Clone(carried), i, &value{dtype: r.lists[i].dtype, list: list{start: r.lists[i]}})
		if i < len(wanted) {
			wanted = slices.Insert(slices.Clone(wanted), i, false)
		}
	}
	args := slices.Concat(carried, rows)
	if r.isLoop {
		args = slices.Concat(rows, carried)
	}
	results := r.someOfSubgraph("body", func(i int) bool { return wanted == nil || i < len(wanted) && wanted[i] }, args...)
	if len(results) < len(carried) {
		refuse("its body gives fewer values than it carries")
	}
	for moved, i := range places {
		v := results[i-moved]
		if v != nil {
			if v.list.start != r.lists[i] || len(v.list.items) != 1 {
				refuse("its body does not add one item to each sequence")
			}
			v = r.typed(v.list.items[0], v.dtype)
		}
		results = append(slices.Delete(results, i-moved, i-moved+1), v)
	}
	return results
}

func (r repetition) rowsAt(turn int) (rows []*value) {
	if r.isLoop {
		return []*value{r.typed(r.node.count(turn), onnxfile.Int64)}
	}
	for _, v := range r.scanned {
		rows = append(rows, r.typed(v.tensor.At(0, turn), v.dtype))
	}
	return rows
}

func (r repetition) goesOn(turn int, carried []*value) bool {
	if r.obeys && !carried[0].tensor.Exists() {
		refuse("its body gives no condition")
	}
	return turn < draft.Fixed(r.count) && (!r.obeys || r.scalar(carried[0].tensor) != 0)
}

// writtenOut evaluates the body for each turn. That serves where no scan can, and folds a loop of constants.
func (r repetition) writtenOut() []*value {
	carried, yielded := r.starts, [][]*value(nil)
	for turn := 0; r.goesOn(turn, carried); turn++ {
		results := r.turn(carried, r.rowsAt(turn), nil)
		if slices.ContainsFunc(results, hasFailed) {
			r.reads = append(r.reads, results...)
			return nil
		}
		carried, yielded = results[:len(carried):len(carried)], append(yielded, results[len(carried):])
	}
	for i := 0; yielded != nil && i < len(yielded[0]); i++ {
		carried = append(carried, r.column(yielded, i))
	}
	return carried
}

// column stacks the i-th value of each turn.
func (r repetition) column(turns [][]*value, i int) *value {
	rows := make([]tensor, len(turns))
	for k, values := range turns {
		rows[k] = values[i].tensor
		if !rows[k].Exists() {
			refuse("its body yields what is not a tensor")
		}
	}
	return r.typed(stacked(0, rows...), turns[0][i].dtype)
}

// asScan evaluates the body once for all turns. It gives nil, or is refused, where they differ in more than values.
func (r repetition) asScan() []*value {
	if r.count.Max() < 2 || r.count.Min() < 1 || slices.ContainsFunc(r.starts, isNoArray) {
		return nil
	}
	known := r.foresee()
	r.count = known.count
	if r.count.Max() < 2 || r.count.Max() == endless {
		return nil
	}
	spans := make([]interval.Interval, len(r.starts))
	for i, v := range r.starts {
		spans[i] = integerOf(v.dtype).Range()
	}
	loop, results := r.body(known, spans)
	// TensorFlow's exporter carries the weights too, which must stay constants to make layers.
	if results != nil && known.addUnchanged(r.starts, loop.States) {
		loop, results = r.body(known, spans)
	}
	// Whole numbers are carried as floats, and so must stay small whatever they were before.
	const largest = 1 << 20
	narrowed := false
	for i, v := range r.starts {
		if results != nil && !known.has(i) && !v.dtype.IsFloat() {
			spans[i], narrowed = v.tensor.Range().Hull(results[i].tensor.Range()), true
			if spans[i].Magnitude() > largest {
				return nil
			}
		}
	}
	if narrowed {
		loop, results = r.body(known, spans)
	}
	var all []tensor
	for i, v := range results {
		switch {
		case i >= len(r.starts):
			all = append(all, loop.Each(v.tensor))
		case known.has(i):
			all = append(all, known.last[i].tensor)
		default:
			all = append(all, loop.Last(v.tensor))
		}
		results[i] = r.typed(all[i], v.dtype)
	}
	if !r.count.Varies() && loop.IsClosed(all...) {
		return nil
	}
	return results
}

func isNoArray(v *value) bool { return !v.tensor.Exists() || v.tensor.IsEmpty() }

// body evaluates one turn for all.
func (r repetition) body(known foresight, spans []interval.Interval) (draft.Loop, []*value) {
	loop := draft.Loop{Count: r.count}
	rowOf := func(v *value) *value {
		loop.Rows = append(loop.Rows, v.tensor.Slice(0, draft.Zero, r.count, 1).Row())
		return r.typed(loop.Rows[len(loop.Rows)-1], v.dtype)
	}
	var rows []*value
	for _, v := range r.scanned {
		rows = append(rows, rowOf(v))
	}
	if r.isLoop {
		rows = []*value{rowOf(r.typed(r.draft.Positions(r.count), onnxfile.Int64))}
	}
	carried := slices.Clone(r.starts)
	for i, v := range r.starts {
		if !known.has(i) {
			carried[i] = r.typed(v.tensor.Carried(spans[i]), v.dtype)
		} else if known.columns[i] != nil {
			carried[i] = rowOf(known.columns[i])
		}
	}
	results := r.turn(carried, rows, nil)
	if slices.ContainsFunc(results, isNoArray) {
		return loop, nil
	}
	for i, before := range carried {
		if known.has(i) {
			continue
		}
		if !slices.Equal(before.tensor.Shape, results[i].tensor.Shape) {
			return loop, nil
		}
		loop.States = append(loop.States, draft.Carry{Before: before.tensor, After: results[i].tensor})
	}
	var needed []tensor
	for i, v := range results {
		if i >= len(r.starts) || !known.has(i) {
			needed = append(needed, v.tensor)
		}
	}
	loop.KeepRowsOf(needed)
	return loop, results
}
