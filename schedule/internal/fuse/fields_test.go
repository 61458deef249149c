package fuse_test

import (
	"maps"
	"testing"

	"github.com/nngen-go/nngen/schedule/kernel"
)

func TestAFieldIsCopiedOnlyIfItMustBe(t *testing.T) {
	const spaced, dense, inPlace = kernel.Spaced, kernel.Dense, kernel.InPlace
	for name, c := range map[string]struct {
		source string
		want   map[string]kernel.Access
	}{
		"rows of a product": {
			`input = [{ name = "x", shape = ["n", 32] }]
			node.y = { from = "x", units = 32, rowwise = true }`,
			map[string]kernel.Access{"x0": inPlace, "y0": inPlace},
		},
		"a picture that a transposition stores": {
			`input = [{ name = "x", shape = ["n", "m", 32] }]
			node.y = { kind = "formula", value = "transpose(x, 2, 0, 1)" }`,
			map[string]kernel.Access{"x0": inPlace, "y0": inPlace},
		},
		"a picture that it loads": {
			`input = [{ name = "x", shape = [32, "n", "m"] }]
			node.y = { kind = "formula", value = "transpose(x, 1, 2, 0)" }`,
			map[string]kernel.Access{"x0": spaced, "y0": inPlace},
		},
		"whole numbers, and a few values": {
			`input = [{ name = "x", shape = ["n", 32], type = "uint8" }]
			node.y = { kind = "formula", value = "sum(x, axis=0)" }`,
			map[string]kernel.Access{"x0": dense, "y0": dense},
		},
		"a mask that each row reads to its ragged end": {
			`input = [{ name = "x", shape = ["m", "n"] }, { name = "mask", shape = ["n"] }]
			node.y = { kind = "formula", value = "x * mask" }`,
			map[string]kernel.Access{"x0": inPlace, "x1": dense, "y0": inPlace},
		},
	} {
		p := programOf(t, "Forward", "generate = ['forward']\nsizes = { n = { max = 99 }, m = { max = 99 } }\n"+c.source)
		if !maps.Equal(p.Fields, c.want) {
			t.Errorf("%s: got %v, want %v in\n%v", name, p.Fields, c.want, p)
		}
	}
}
