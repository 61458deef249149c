package fuse_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nngen-go/nngen/internal/shapes"
	"github.com/nngen-go/nngen/schedule/internal/fuse"
	"github.com/nngen-go/nngen/schedule/kernel"
)

// Relative positions are picked along the queries for one half of the scores, and along the keys for the other.
func TestGathersThatHeadsShareFillTheLanes(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		sizes.n = { max = 64 }
		input = [{ name = "q", shape = [6, "n", 40] }, { name = "k", shape = [6, "n", 40] }, { name = "at", shape = ["n", "n"] }]
		node.y = { kind = "formula", value = "take_along_axis(q, at[None]) + transpose(take_along_axis(k, at[None]))" }`)
	gathers := doing(p.Steps, "gather")
	if len(gathers) < 2 || slices.ContainsFunc(gathers, func(s *kernel.Step) bool { return s.Kernel.Extent[kernel.Lanes] == 1 }) {
		t.Errorf("the program is\n%v", p)
	}
}

func TestAGatherFromAVectorJoinsItsSum(t *testing.T) {
	const text = `generate = ["forward"]
		input = [{ name = "x", size = 784 }, { name = "w", shape = [24, 256] }, { name = "ids", shape = [24, 256] }]
		node.y = { kind = "formula", value = "sum(w * take(x, ids), axis=0)" }`
	p := programOf(t, "Forward", text)
	if len(p.Steps) != 1 || p.Steps[0].Loop != nil || p.Steps[0].Kernel.String() != "matmul, gather: 256 from 24 terms each" {
		t.Errorf("the sum is\n%v", p)
	}
	if p := programOf(t, "ForwardBatch", text); strings.Contains(p.String(), "with the id") {
		t.Errorf("a batch looks up each id in\n%v", p)
	}
}

func TestSingleNumbersAreGatheredWithoutACallForEach(t *testing.T) {
	for _, formula := range []string{"take_along_axis(x, ids, axis=0)", "take_along_axis(x, ids, axis=1)", "take(x[:, 3], ids)"} {
		p := programOf(t, "Forward", `generate = ["forward"]
			input = [{ name = "x", shape = [64, 64] }, { name = "ids", shape = [64, 64] }]
			node.y = { kind = "formula", value = "`+formula+`" }`)
		if strings.Contains(p.String(), "with the id") {
			t.Errorf("%s is\n%v", formula, p)
		}
	}
}

func TestATableWithASizeIsGatheredWhereAllItsEntriesHaveRoom(t *testing.T) {
	for formula, copies := range map[string]int{"take(x[:n], ids)": 0, "take(x[64 - n:], ids)": 1} {
		p := programOf(t, "Forward", `generate = ["forward"]
			sizes.n = { max = 64 }
			input = [{ name = "x", shape = [64] }, { name = "ids", shape = ["n"] }]
			node.y = { kind = "formula", value = "`+formula+`" }`)
		if len(doing(p.Steps, "gather")) != 1 || len(doing(p.Steps, "copy")) != copies {
			t.Errorf("%s is\n%v", formula, p)
		}
	}
}

func TestAFewIDsDoNotCopyALongColumn(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		input = [{ name = "x", shape = [100000, 3] }, { name = "ids", size = 4 }]
		node.y = { kind = "formula", value = "take(x[:, 1], ids)" }`)
	if cost := fuse.NewMachine(4).Cost(p.Steps); cost > 1000 {
		t.Errorf("four ids cost %.0f:\n%v", cost, p)
	}
}

func TestAJacobianOfAGatherStoresNoIdentity(t *testing.T) {
	p := programOf(t, "JacobianX", `mode = "forward"
		input = [{ name = "x", size = 3000 }]
		node.y = { kind = "formula", value = "take(x, ids)", params = { ids = [5, 2999, 17] }, frozen = true }`)
	if p.Scratch > 30_000 {
		t.Errorf("three rows of 3,000 take %d values of scratch:\n%v", p.Scratch, p)
	}
}

func TestColumnsAreLookedUpInATransposedPicture(t *testing.T) {
	for _, width := range []string{`96`, `"n"`} {
		p := programOf(t, "Forward", `generate = ["forward"]
			sizes.n = { max = 96 }
			input = [{ name = "x", shape = [3, "n", `+width+`] }, { name = "ids", shape = [`+width+`] }]
			node.y = { kind = "formula", value = "take(x, ids, axis=2)" }`)
		isScalar := func(s *kernel.Step) bool { return s.Kernel.Extent[kernel.Lanes] == 1 }
		if len(doing(p.Steps, "transpose")) != 2 || slices.ContainsFunc(doing(p.Steps, "copy"), isScalar) {
			t.Errorf("with a width of %s, the program is\n%v", width, p)
		}
	}
}

func TestAShortCallDoesNotCopyAWholeTable(t *testing.T) {
	p := programOf(t, "Forward", `generate = ["forward"]
		sizes.n = { max = 4096 }
		input = [{ name = "x", shape = [64, 500] }, { name = "ids", shape = ["n"] }]
		node.y = { kind = "formula", value = "take(x, ids, axis=1)" }`)
	if cost := fuse.NewMachine(4).CostAt(p.Steps, func(shapes.Size) int { return 1 }); cost > 1000 {
		t.Errorf("one id costs %.0f:\n%v", cost, p)
	}
}
