package emit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/oracle"
	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// at makes the next calls have some sizes, and returns the description that is fixed at those.
func (s *suite) at(d *desc.Description, sizes ...int) *desc.Description {
	values := map[string]int{}
	for i, size := range d.Sizes {
		values[size.Name] = sizes[i]
	}
	fixed, err := d.At(values)
	s.must(err)
	s.structs = structs{sizes, map[string][]int{}}
	for name, nodes := range map[string][]*desc.Node{"Input": fixed.Inputs, "Output": fixed.Outputs} {
		for _, n := range nodes {
			s.structs.Lengths[name] = append(s.structs.Lengths[name], n.Size)
		}
	}
	return fixed
}

// exerciseAt holds a package with sizes to the network that is fixed at some. Before each call comes one at the
// greatest sizes on NaN, which fills the room that is then unused.
func (s *suite) exerciseAt(plan *schedule.Plan, seed uint64, sizes ...int) {
	d, fixed := plan.Description, *plan
	var greatest []int
	for _, size := range d.Sizes {
		greatest = append(greatest, size.Max)
	}
	fixed.Description, fixed.Trained = s.at(d, sizes...), nil
	weights := plan.Trained
	if weights == nil {
		weights = randnet.Weights(d, seed)
	}
	for _, c := range oracle.Cases(&fixed, weights, seed) {
		s.at(d, greatest...)
		nan := [][]float64{c.Args[0].Before}
		for _, param := range plan.Function(c.Function).Params {
			length := map[schedule.Type]int{schedule.Input: d.NumInputs(), schedule.Output: d.NumOutputs(), schedule.Weights: plan.Layout.Length}
			nan = append(nan, slices.Repeat([]float64{math.NaN()}, length[param.Type]))
		}
		s.call(c.Function, nan, func([][]float64) error { return nil })
		s.at(d, sizes...)
		s.expect([]oracle.Case{c})
	}
}

func TestRandomNetworksWithSizes(t *testing.T) {
	s := newSuite(t)
	for i := range *numSeeds {
		seed := *firstSeed + i
		d, random := randnet.Sized(seed), rand.New(rand.NewPCG(seed, 0))
		plan := s.add(d, nil)
		for trial := range 4 {
			var sizes []int
			for _, size := range d.Sizes {
				between := size.Min + random.IntN(size.Max-size.Min+1)/size.Multiple*size.Multiple
				sizes = append(sizes, []int{size.Min, between, between, size.Max}[trial])
			}
			s.exerciseAt(plan, seed, sizes...)
		}
	}
	s.run()
}

// The rows of these pictures lie as close together as each call allows, and the first is read in its own slice.
func TestPicturesOfAnyHeightAndWidth(t *testing.T) {
	s := newSuite(t)
	plan := s.add(s.parse("pictures", `
		generate = ["forward", "vjp"]
		sizes = { height = { max = 9 }, width = { max = 21 } }
		input = [{ name = "x", shape = [2, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 9, kernel = 3, padding = 1, activation = "tanh" }
		node.b = { kind = "conv", from = "a", channels = 9, groups = 9, kernel = 3, padding = 1 }
		node.c = { kind = "formula", value = "a + b * sigmoid(mean(mean(b, axis=1, keepdims=true), axis=2, keepdims=true))" }
		node.d = { kind = "pool", from = "c", by = "mean", kernel = 3, stride = 2, padding = 1 }
		node.y = { kind = "conv", from = "d", channels = 2, kernel = 2, stride = 2, transposed = true }`), nil)
	if fields := plan.Function("Forward").Program.Fields; fields["x0"] != kernel.InPlace || fields["y0"] != kernel.InPlace {
		t.Errorf("Forward copies a picture: %v", fields)
	}
	for _, sizes := range [][]int{{1, 1}, {9, 2}, {4, 17}, {9, 21}} {
		s.exerciseAt(plan, 1, sizes...)
	}
	s.run()
}

// Columns are looked up in a transposed copy, and their derivatives are added up by the same ids.
func TestPicturesAreResizedAlongTheirRows(t *testing.T) {
	s := newSuite(t)
	plan := s.add(s.parse("resized", `
		generate = ["forward", "vjp"]
		sizes = { height = { max = 33 }, width = { max = 21 } }
		input = [{ name = "x", shape = [2, "height", "width"] }]
		node.y = { kind = "formula", value = "resize(x, 2 * width + 1, mode='linear')" }`), nil)
	if program := plan.Function("Forward").Program.String(); !strings.Contains(program, "transpose") {
		t.Errorf("Forward is\n%s", program)
	}
	for _, sizes := range [][]int{{1, 1}, {33, 2}, {4, 17}, {33, 21}} {
		s.exerciseAt(plan, 1, sizes...)
	}
	s.run()
}

// The last row lies one back from a multiple of the size. For one of these widths, that step back ends just where the frame begins.
func TestTheLastRowOfScratchOnTheStack(t *testing.T) {
	s := newSuite(t)
	for width := 64; width <= 112; width += 16 {
		s.exerciseAt(s.add(s.parse("last", fmt.Sprintf(`
			generate = ["forward"]
			sizes.n = { max = 5 }
			input = [{ name = "x", shape = ["n", %d] }]
			node.a = { kind = "formula", value = "tanh(x)" }
			node.y = { kind = "formula", value = "a * a[-1]" }`, width)), nil), 1, 3)
	}
	s.run()
}
