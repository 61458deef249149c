package schedule_test

import (
	"fmt"
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
)

// A package for one small size leaves out the taps that meet only padding, and one for a large size takes Winograd's method.
func TestAPackageWithSizesDoesTheWorkOfOneForEach(t *testing.T) {
	cost := func(sizes, shape string, side int) float64 {
		d := mustParse(t, fmt.Sprintf(`
			generate = ["forward"]
			%s
			input = [{ name = "x", shape = [128, %s] }]
			node.y = { kind = "conv", from = "x", channels = 128, kernel = 3, padding = 1 }`, sizes, shape))
		plan, err := schedule.Build(d, randnet.Weights(d, 1))
		if err != nil {
			t.Fatal(err)
		}
		return fuse.NewMachine(4).CostAt(plan.Functions[0].Program.Steps, func(shapes.Size) int { return side })
	}
	for _, side := range []int{1, 3, 32} {
		sized := cost("sizes = { h = { max = 32 }, w = { max = 32 } }", "'h', 'w'", side)
		if fixed := cost("", fmt.Sprint(side, ",", side), side); sized > 1.6*fixed { // the borders and the choice count much in a single layer
			t.Errorf("a side of %d costs %.0f, and by itself %.0f", side, sized, fixed)
		}
	}
}
