package schedule_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// picturePlan is that of some nodes on a picture x with 128 channels. Its sides have sizes, unless they are given.
func picturePlan(t *testing.T, nodes string, sides ...int) *schedule.Plan {
	t.Helper()
	sizes, shape := "sizes = { h = { max = 32 }, w = { max = 32 } }", "'h', 'w'"
	if sides != nil {
		sizes, shape = "", fmt.Sprint(sides[0], ",", sides[1])
	}
	return planWithoutTeam(t, fmt.Sprintf("%s\ninput = [{ name = 'x', shape = [128, %s] }]\n%s", sizes, shape, nodes))
}

// A package for one small size leaves out the taps that meet only padding, and one for a large size takes Winograd's method.
func TestAPackageWithSizesDoesTheWorkOfOneForEach(t *testing.T) {
	const (
		dense     = `node.y = { kind = "conv", from = "x", channels = 128, kernel = 3, padding = 1 }`
		depthwise = `node.y = { kind = "conv", from = "x", channels = 128, groups = 128, kernel = 7, padding = 3 }`
	)
	for _, c := range []struct {
		node          string
		height, width int
		most          float64 // the borders count much in a single layer
	}{{dense, 1, 1, 1.5}, {dense, 3, 3, 1.5}, {dense, 32, 32, 1.5}, {depthwise, 1, 32, 2}} {
		cost := func(plan *schedule.Plan) float64 {
			return fuse.NewMachine(4).CostAt(plan.Functions[0].Program.Steps, func(s shapes.Size) int { return map[string]int{"h": c.height, "w": c.width}[s.Name] })
		}
		sized, fixed := cost(picturePlan(t, c.node)), cost(picturePlan(t, c.node, c.height, c.width))
		if sized > c.most*fixed {
			t.Errorf("%v costs %.0f, and by itself %.0f", c, sized, fixed)
		}
	}
}

// Many nests read the padding here, each in some calls. The product of all their conditions would overflow.
func TestTheConditionsOnPaddingStayShort(t *testing.T) {
	plan := planWithoutTeam(t, `sizes = { h = { min = 32, max = 512, multiple = 32 }, w = { min = 32, max = 512, multiple = 32 } }
		input = [{ name = "x", shape = [48, "h", "w"] }]
		node.a = { kind = "pool", from = "x", kernel = 17, stride = 16 }
		node.y = { kind = "conv", from = "a", channels = 192, kernel = 3, padding = 1 }`)
	for _, e := range kernel.Extents(plan.Functions[0].Program.Steps) {
		if e.Magnitude() > math.MaxInt32 || len(e.String()) > 1000 {
			t.Fatalf("a call works out %v", e)
		}
	}
}

func TestAChoiceOfFormsTakesNoPassOfItsOwn(t *testing.T) {
	p := picturePlan(t, `node.y = { kind = "conv", from = "x", channels = 128, kernel = 3, stride = 2, padding = 1, activation = "relu" }`).Functions[0].Program
	if listing := p.String(); !strings.Contains(listing, "from n×n×128 terms") || strings.Contains(listing, "ifless") || strings.Contains(listing, "max") {
		t.Errorf("the bias and the ReLU are not the end of two products in\n%s", listing)
	}
}

func TestAMatrixIsPackedThoughASplitLeavesLittleOfIt(t *testing.T) {
	p := picturePlan(t, `node.a = { kind = "conv", from = "x", channels = 672, kernel = 1 }
		node.b = { kind = "formula", value = "tanh(a) * sigmoid(a)" }
		node.y = { kind = "conv", from = "b", channels = 1024, kernel = 1 }`).Prediction.Program
	var lanes []int
	for step := range kernel.Kernels(p.Steps) {
		if k := step.Kernel; step.Label.Node == "a" && k.Reduction() >= 0 && k.PanelWidth() > 0 {
			lanes = append(lanes, k.Extent[kernel.Lanes])
		}
	}
	if !slices.Contains(lanes, 672%64) {
		t.Errorf("the packed parts have %v columns in\n%v", lanes, p)
	}
}

func TestAMatrixIsPackedThoughShortSequencesTakeItInParts(t *testing.T) {
	p := planWithoutTeam(t, `sizes = { rows = { max = 16 }, tokens = { max = 256 } }
		input = [{ name = "x", shape = ["rows", "tokens", 384] }]
		node.h = { from = "x", units = 1536, rowwise = true, activation = "gelu" }
		node.y = { from = "h", units = 384, rowwise = true }`).Prediction.Program
	for step := range kernel.Kernels(p.Steps) {
		if k := step.Kernel; k.Reduction() >= 0 && k.PanelWidth() == 0 {
			t.Fatalf("%v is not packed in\n%v", step.Label, p)
		}
	}
}

func TestASmallCallHasItsFilterAsItNeedsIt(t *testing.T) {
	p := planWithoutTeam(t, `sizes.w = { min = 2, max = 200 }
		input = [{ name = "x", shape = [1, 8, "w"] }]
		node.a = { kind = "conv", from = "x", channels = 64, kernel = 3, padding = 1, activation = "relu" }
		node.b = { kind = "conv", from = "a", channels = 128, kernel = 3, padding = 1, activation = "relu" }
		node.c = { kind = "pool", from = "b", kernel = 2, stride = [2, 1], padding = [0, 1] }
		node.y = { kind = "conv", from = "c", channels = 128, kernel = 3, padding = 1 }`).Prediction.Program
	if listing := p.String(); strings.Contains(listing, "transpose: 3×3×64×128") {
		t.Errorf("the filter is repacked in\n%s", listing)
	}
}

// The smallest call does not need it, but all the others do.
func TestWinogradsFilterIsFoldedThoughSomeCallsDoWithout(t *testing.T) {
	if picturePlan(t, `node.y = { kind = "conv", from = "x", channels = 128, kernel = 3, padding = 1 }`).Prediction == nil {
		t.Error("each call transforms the filter")
	}
}

// The first layer and the start of the second could go by channels. But all of the second gains more by rows.
func TestAChainDoesNotCutABetterOneInTwo(t *testing.T) {
	p := planWithoutTeam(t, `sizes = { height = { max = 512, multiple = 32 }, width = { max = 512, multiple = 32 } }
		input = [{ name = "x", shape = [1, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 64, kernel = 5, padding = 2, activation = "relu" }
		node.b = { kind = "conv", from = "a", channels = 64, kernel = 3, padding = 1, activation = "relu" }
		node.y = { kind = "conv", from = "b", channels = 32, kernel = 3, padding = 1 }`).Functions[0].Program
	if listing := p.String(); !strings.Contains(listing, "×64 from 5×5 terms") {
		t.Errorf("the first layer goes by parts of its channels in\n%s", listing)
	}
}
