package emit_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

// The terms here fill less than a word of marks, whole words, and words and registers with some left over.
func TestProductsThatSkipZeros(t *testing.T) {
	s := newSuite(t)
	for i, c := range []struct {
		terms, units int
		keys         string
	}{{40, 203, ""}, {128, 64, ""}, {213, 77, ""}, {67, 130, ""}, {150, 96, ", stored.weight = 'int8'"}} {
		d := s.parse("zeros", fmt.Sprintf(`
			generate = ["forward"]
			precision = %q
			input = [{ name = "x", size = %d }]
			node.h = { kind = "formula", value = "relu(x)" }
			node.y = { from = "h", units = %d%s }`, precisions[i%2], c.terms, c.units, c.keys))
		plan := s.addTrained(d)
		if p := plan.Functions[0].Program; !strings.Contains(p.String(), "but for zeros") {
			t.Errorf("no zeros are skipped in\n%v", p)
		}
		s.compareWithin(1e-5, plan, d, "Forward", "Predict")

		weights, negative := laidOut(plan, plan.Trained), slices.Repeat([]float64{-1}, c.terms)
		s.call("Forward", [][]float64{weights, make([]float64, c.units), negative}, func(arrays [][]float64) error {
			return allNear(arrays[1], plan.Trained["y.bias"], 1e-6)
		})
		for _, at := range []int{0, 31, c.terms - 1} {
			x := slices.Clone(negative)
			x[at] = math.NaN()
			s.call("Forward", [][]float64{weights, make([]float64, c.units), x}, func(arrays [][]float64) error {
				if slices.ContainsFunc(arrays[1], func(y float64) bool { return !math.IsNaN(y) }) {
					return errors.New("a NaN among zeros is lost")
				}
				return nil
			})
		}
	}
	s.run()
}
