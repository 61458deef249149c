package fuse_test

import (
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/kernel"
)

func TestAReshapeWhoseStridesVaryGoesByRows(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		sizes.n = { min = 2, max = 2000 }
		input = [{ name = "x", shape = ["n", "n"] }]
		node.y = { kind = "formula", value = "reshape(reshape(concat(x, x, axis=1), 2 * n, n)[2:], 2 * n - 2, n)" }`)
	for step := range kernel.Kernels(p.Steps) {
		if step.Kernel.Results() == 1 || step.Kernel.Stores[0].Add {
			t.Errorf("%v moves one element at a time, or adds, in\n%v", step.Label, p)
		}
	}
	if p.Scratch > 10*2000*2000 {
		t.Errorf("scratch has %d values", p.Scratch)
	}
}

func TestAShortCallKeepsToTheStartOfScratch(t *testing.T) {
	p := programOf(t, "Forward", `
		generate = ["forward"]
		sizes.n = { max = 64000 }
		input = [{ name = "x", shape = [1, "n"] }]
		node.a = { kind = "conv", from = "x", channels = 32, kernel = 3, padding = 1 }
		node.b = { kind = "conv", from = "a", channels = 32, kernel = 3, padding = 1 }
		node.y = { kind = "conv", from = "b", channels = 32, kernel = 3, padding = 1 }`)
	for step := range kernel.Kernels(p.Steps) {
		for _, r := range step.Refs {
			if start := r.Array.Offset + r.Offset.At(shapes.Scaled(0.01)); r.Array.IsScratch() && start > p.Scratch/8 {
				t.Fatalf("a hundredth of the size reaches %d in\n%v", start, p)
			}
		}
	}
}

func TestANarrowPictureHasItsRowsEndToEnd(t *testing.T) {
	p := programOf(t, "Forward", `
		generate = ["forward"]
		sizes = { height = { max = 1000 }, width = { max = 1000 } }
		input = [{ name = "x", shape = [1, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 32, kernel = 3, padding = 1 }
		node.b = { kind = "conv", from = "a", channels = 32, kernel = 3, padding = 1 }
		node.y = { kind = "conv", from = "b", channels = 32, kernel = 3, padding = 1 }`)
	narrow := func(s shapes.Size) int { return map[string]int{"height": 1000, "width": 10}[s.Name] }
	for step := range kernel.Kernels(p.Steps) {
		for _, r := range step.Refs {
			if start := r.Array.Offset + r.Offset.At(narrow); r.Array.IsScratch() && start > p.Scratch/8 {
				t.Fatalf("a hundredth of the width reaches %d in\n%v", start, p)
			}
		}
	}
}

func TestTilesSpanTheRowsOfANarrowPicture(t *testing.T) {
	p := programOf(t, "Forward", `
		generate = ["forward"]
		sizes = { height = { max = 12 }, width = { max = 12 } }
		input = [{ name = "x", shape = [1, "height", "width"] }]
		node.a = { kind = "conv", from = "x", channels = 128, kernel = 3, padding = 1 }
		node.windows = { kind = "conv", from = "a", channels = 128, kernel = 3, padding = 1 }
		node.points = { kind = "conv", from = "windows", channels = 128, kernel = 1 }
		node.y = { kind = "formula", value = "mean(points)" }`)
	for _, sizes := range []map[string]int{{"height": 12, "width": 1}, {"height": 3, "width": 2}, {"height": 1, "width": 12}} {
		at := func(s shapes.Size) int { return sizes[s.Name] }
		rows := map[string]int{}
		for _, step := range doing(running(p.Steps, at), "matmul") {
			rows[step.Label.Node] = max(rows[step.Label.Node], step.Lengths[0].At(at))
		}
		if all := sizes["height"] * sizes["width"]; rows["windows"] != all || rows["points"] != all {
			t.Errorf("at %v the products have %v rows in\n%v", sizes, rows, p)
		}
	}
}
