package emit_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/nngen-go/nngen/emit"
	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// gathering is a network whose output y is a formula of a vector x, and of ids that fall all over it.
func (s *suite) gathering(precision desc.Precision, entries int, ids, formula string) *desc.Description {
	d := s.parse(formula, fmt.Sprintf(`generate = ["forward", "gradient"]
		outputs = ["y"]
		input = [{ name = "x", size = %d }, { name = "w", shape = %s }]
		node.ids = { kind = "formula", value = "%g * sin(7 * w)" }
		node.h = { from = "x", units = %[1]d, activation = "tanh" }
		node.y = { kind = "formula", value = %[4]q }`, entries, ids, float64(entries)-0.6, formula))
	d.Precision = precision
	return d
}

func TestGathersFromVectors(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		entries      int
		ids, formula string
	}{
		{5, "[3]", "take(h, ids)"}, // a small program, whose table must reach memory
		{3, "[1]", "take(h, ids) + take(x, ids)"},
		{7, "[7]", "h * take(h, ids) + take(h[:4], ids / 3)"},
		{37, "[5, 43]", "tanh(sum(w * take(h, ids), axis=0))"},
		{37, "[6, 27]", "sum(w * take(h, ids), axis=1) + amax(take(x, ids), axis=1)"},
		{41, "[19]", "take(h[::-2], ids / 3) + take(h, 9 * take(h, ids))"},
		{36, "[4, 11]", "take_along_axis(reshape(h, [4, 9]), ids / 5, axis=1) + take(x[1::3], ids / 4)"},
		{36, "[13, 3]", "sum(take_along_axis(reshape(h, [12, 3]), ids / 4, axis=0), axis=0)"},
		{23, "[21]", "scatter_add(h, ids, w * take(h[::2], ids / 3))"},
	} {
		s.exercise(s.gathering(precisions[i%2], c.entries, c.ids, c.formula), 1, 3, 37)
		d := s.gathering(precisions[1-i%2], c.entries, c.ids, c.formula)
		d.Generate = []desc.Product{desc.GenForward}
		s.exercise(d, 2, 3)
	}
	s.run()
}

func TestGathersInFewRegisters(t *testing.T) {
	emit.LimitRegisters(t, 5)
	s := newSuite(t)
	s.exercise(s.gathering(desc.Float32, 29, "[9, 45]", "sum(take(x, ids) * take(h, ids), axis=0)"), 1, 3)
	s.run()
}

// The ids are followed by huge numbers, which the last register of them loads too.
func TestStrayIDsGiveNaN(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	table := []float64{10, 11, 12, 13, 14}
	ids, want := []float64{4, 5, -5, -6, nan, 1.6, inf, -inf, 3e9, -1, 0}, []float64{14, nan, 10, nan, nan, 12, nan, nan, nan, 14, 10}
	after := []float64{1e9, -1e9, nan, 3e38, 1e6}
	s := newSuite(t)
	for _, precision := range precisions {
		d := s.parse("stray", `generate = ["forward"]
			input = [{ name = "x", size = 5 }, { name = "ids", size = 16 }]
			node.y = { kind = "formula", value = "take(x, ids[:11])" }`)
		d.Precision = precision
		s.add(d, nil)
		s.call("Forward", [][]float64{nil, make([]float64, len(ids)), slices.Concat(table, ids, after)}, func(arrays [][]float64) error {
			if slices.Compare(arrays[1], want) != 0 { // which takes NaN to equal itself
				return fmt.Errorf("got %v, want %v", arrays[1], want)
			}
			return nil
		})
	}
	s.run()
}

// A step gathers from the state as it was, and as it has just become.
func TestGathersFromAState(t *testing.T) {
	s := newSuite(t)
	for i, next := range []string{"concat(x, past[3:])", "scatter(past, ids, x)", "scatter_add(past, ids, x)", "take(past, arange(19) - 3) + x[0]"} {
		d := s.parse(next, fmt.Sprintf(`generate = ["forward"]
			outputs = ["y"]
			input = [{ name = "x", size = 3 }]
			state = [{ name = "past", size = 19, next = "now" }]
			node.ids = { kind = "formula", value = "4 * sin(7 * x)" }
			node.now = { kind = "formula", value = %q }
			node.y = { kind = "formula", value = "take(past, ids) + 2 * take(now, ids)" }`, next))
		d.Precision = precisions[i%2]
		s.exercise(d, 1, 5)
	}
	s.run()
}

func TestGathersAtAVaryingNumberOfIDs(t *testing.T) {
	s := newSuite(t)
	plan := s.add(s.parse("varying", `generate = ["forward"]
		sizes.n = { min = 1, max = 70 }
		input = [{ name = "x", size = 13 }, { name = "w", shape = ["n"] }]
		node.y = { kind = "formula", value = "take(x, 12 * sin(7 * w)) + sum(w * take(x, 12 * cos(w)))" }`), nil)
	for _, n := range []int{1, 7, 33, 70} {
		s.exerciseAt(plan, 1, n)
	}
	s.run()
}

// The first table is narrow and has many ids. The other two have a row for each row of ids, which their heads share.
func TestGathersAtRelativePositions(t *testing.T) {
	s := newSuite(t)
	plan := s.addTrained(s.parse("relative", `generate = ["forward"]
		sizes.n = { max = 130 }
		input = [{ name = "q", shape = [3, "n", 9] }]
		[node]
		at = { kind = "formula", value = "clip(arange(n) - arange(n)[:, None] + 4, 0, 8)" }
		bias = { kind = "embedding", from = "at", count = 9, units = 3 }
		y = { kind = "formula", value = "transpose(bias, 2, 0, 1) + take_along_axis(q, at[None]) + transpose(take_along_axis(sin(q), at[None]))" }`))
	s.expectKernel(plan.Function("Forward"), "gather: 3×n×n")
	for _, n := range []int{1, 7, 33} {
		s.compare(plan, s.at(plan.Description, n), "Predict")
	}
	s.run()
}
