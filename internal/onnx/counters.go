package onnx

import (
	"fmt"
	"slices"

	"github.com/nngen-go/nngen/internal/onnx/draft"
	"github.com/nngen-go/nngen/internal/onnx/interval"
	"github.com/nngen-go/nngen/internal/onnx/onnxfile"
	"github.com/nngen-go/nngen/internal/shapes"
)

// foresight is what is known of a loop before it runs: its turns, and the carried values that follow from those, as counters and conditions do.
type foresight struct {
	count   draft.Extent
	last    []*value // after the last turn; nil for a value that only running the loop tells
	columns []*value // before each turn, along a new first axis; nil for a value that keeps its start
}

func (f foresight) has(carried int) bool { return f.last[carried] != nil }

// addUnchanged adds the values that a turn hands on as it gets them, and reports whether there are any. states has those that f lacks.
func (f foresight) addUnchanged(starts []*value, states []draft.Carry) (found bool) {
	for i, start := range starts {
		if f.has(i) {
			continue
		}
		if states[0].After.Same(states[0].Before) {
			f.last[i], found = start, true
		}
		states = states[1:]
	}
	return found
}

// counters evaluates only the whole numbers that a loop carries, as far as they follow from constants and sizes.
type counters struct {
	repetition
	known     []bool
	variables []*value // stand for the carried values that are not known
	anyRows   []*value
}

func (r repetition) foresee() foresight {
	c := counters{repetition: r}
	for _, v := range r.starts {
		c.known = append(c.known, !v.dtype.IsFloat() && v.tensor.IsSymbolic())
		c.variables = append(c.variables, r.typed(v.tensor.Carried(integerOf(v.dtype).Range()), v.dtype))
	}
	for _, v := range r.scanned {
		c.anyRows = append(c.anyRows, r.typed(v.tensor.Row(), v.dtype))
	}
	if r.isLoop {
		c.anyRows = []*value{r.typed(r.number(0).Carried(interval.NonNegative), onnxfile.Int64)}
	}
	starts := c.masked(r.starts)
	next := c.masked(r.turn(starts, c.anyRows, c.known))
	if slices.EqualFunc(next, starts, isSame) && (!r.obeys || r.scalar(next[0].tensor) != 0) {
		return c.foresight(r.count, starts)
	}
	if r.count.Varies() {
		return c.byInduction(r.count)
	}
	if limit := c.limit(); limit.Varies() && limit.Min() > 0 && limit.AtMost(r.count) {
		return c.byInduction(limit)
	}
	return c.turnByTurn()
}

func isSame(a, b *value) bool {
	x, y := a.tensor, b.tensor
	return x.Exists() && slices.Equal(x.Shape, y.Shape) && (x.Same(y) || x.IsConstant() && y.IsConstant() && x.Equals(y))
}

func isFollowed(v *value) bool { return !isNoArray(v) && v.tensor.IsSymbolic() }

// masked has a variable in the place of each carried value that is not known.
func (c counters) masked(values []*value) []*value {
	values = slices.Clone(values[:len(c.known)])
	for i, known := range c.known {
		if !known {
			values[i] = c.variables[i]
		}
	}
	return values
}

// after gives the carried values after a turn.
func (c counters) after(turn draft.Extent, before []*value) []*value {
	rows := c.anyRows
	if c.isLoop {
		rows = []*value{c.typed(c.length(turn), onnxfile.Int64)}
	}
	return c.masked(c.turn(c.masked(before), rows, c.known))
}

// drop gives up the known values that fail a test, and reports whether any did.
func (c counters) drop(fails func(i int) bool) (dropped bool) {
	for i, known := range c.known {
		if known && fails(i) {
			c.known[i], dropped = false, true
		}
	}
	return dropped
}

func (c counters) foresight(count draft.Extent, last []*value) foresight {
	f := foresight{count, make([]*value, len(c.known)), make([]*value, len(c.known))}
	for i, known := range c.known {
		if known {
			f.last[i] = last[i]
		}
	}
	return f
}

// turnByTurn serves where no size decides the turns.
func (c counters) turnByTurn() foresight {
	var turns [][]*value
	carried := c.masked(c.starts)
	for c.goesOn(len(turns), carried) {
		turns, carried = append(turns, carried), c.after(shapes.Of(len(turns)), carried)
		if c.drop(func(i int) bool { return !isFollowed(carried[i]) }) {
			turns, carried = nil, c.masked(c.starts)
		}
	}
	f := c.foresight(shapes.Of(len(turns)), carried)
	for i, start := range c.starts {
		if f.has(i) && slices.ContainsFunc(turns, func(before []*value) bool { return !isSame(before[i], start) }) {
			f.columns[i] = c.column(turns, i)
		}
	}
	return f
}

// limit is a length that the condition reads, as in time < tokens, or else a constant.
func (c counters) limit() draft.Extent {
	if !c.obeys {
		return draft.Zero
	}
	carried := slices.Clone(c.variables)
	for i, start := range c.starts {
		if start.tensor.IsSymbolic() && !start.tensor.IsConstant() {
			carried[i] = start
		}
	}
	if condition := c.turn(carried, c.anyRows, []bool{true})[0].tensor; condition.Exists() && !condition.ReadsInputs() {
		return condition.SizesIn()
	}
	return draft.Zero
}

// byInduction shows that a loop takes count turns, at whatever sizes. It knows the values that rise by equal steps.
func (c counters) byInduction(count draft.Extent) foresight {
	// A size of its own makes one turn stand for all but the last. It is then plain that the next one is below count.
	left := shapes.Size{Name: fmt.Sprintf("turns left of %p", c.node), Min: 1, Max: max(count.Max()-1, 1), Multiple: 1}
	lastTurn := count.Shifted(-1)
	turn := lastTurn.Minus(left.Extent())

	second := c.after(draft.Zero, c.starts)
	if c.isLoop {
		second[0] = c.starts[0] // a condition that changed would end the loop
	}
	c.drop(func(i int) bool {
		return !isFollowed(second[i]) || !slices.Equal(second[i].tensor.Shape, c.starts[i].tensor.Shape)
	})
	before := func(turn draft.Extent) []*value {
		values := c.masked(c.starts)
		for i, known := range c.known {
			if known {
				values[i] = c.progression(c.starts[i], second[i], c.length(turn))
			}
		}
		return values
	}
	var last []*value
	for settled := false; !settled; {
		next, expected := c.after(turn, before(turn)), before(turn.Shifted(1))
		last = c.after(lastTurn, before(lastTurn))
		settled = !c.drop(func(i int) bool { return !isFollowed(last[i]) || !isFollowed(next[i]) || !isSame(next[i], expected[i]) })
	}
	endsThere := count == c.count || last[0].tensor.Is(0)
	if !endsThere || c.obeys && (!c.known[0] || c.starts[0].tensor.Is(0)) {
		draft.RefuseSize(count, "its condition may end it at any turn")
	}
	f := c.foresight(count, last)
	for i, start := range c.starts {
		if f.has(i) && !isSame(second[i], start) {
			f.columns[i] = c.progression(start, second[i], lyingAlong(c.draft.Positions(count), 0, 1+start.tensor.Rank()))
		}
	}
	return f
}

// progression is what a value is before some turns, if each adds what the first one does.
func (c counters) progression(first, second *value, turns tensor) *value {
	return c.typed(c.draft.In(integerOf(onnxfile.Int64), func() tensor {
		return draft.Compute("first + (second - first) * turns", first.tensor, second.tensor, turns)
	}), first.dtype)
}
