package desc_test

import (
	"testing"

	"github.com/nngen-go/nngen/internal/frontend/desc"
)

// The product of the sides is far beyond the limit of values, until it is divided.
func TestAllPairsOfPatchesHaveALength(t *testing.T) {
	d, err := desc.Parse("pairs.toml", []byte(`sizes = { h = { max = 512, multiple = 16 }, w = { max = 512, multiple = 16 } }
		input = [{ name = "x", shape = ["h", "w"] }]
		node.patches = { kind = "formula", value = "reshape(x[::16, ::16], -1)" }
		node.y = { kind = "formula", value = "reshape(patches[:, None] * patches, h*h*w*w/65536)" }`))
	if err != nil || d.NumOutputs() != 1<<20 {
		t.Fatalf("got %v and the error %v", d, err)
	}
}
