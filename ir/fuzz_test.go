package ir_test

import (
	"testing"

	"github.com/nngen-go/nngen/internal/dev/randnet"
	"github.com/nngen-go/nngen/internal/frontend/desc"
	"github.com/nngen-go/nngen/ir"
	"github.com/nngen-go/nngen/ir/cost"
	"github.com/nngen-go/nngen/ir/graph"
)

// requireLowers checks that whatever the reader accepts gives a sound graph, and can be differentiated.
func requireLowers(t *testing.T, src string) {
	d, err := desc.Parse("net.toml", []byte(src))
	if err != nil || ir.Check(d) != nil {
		return
	}
	m := ir.Lower(d)
	if err := graph.Verify(m.Y, m.Loss); err != nil || !m.Target.Shape.Covers(m.Y.Shape) || len(m.Loss.Shape) > 0 {
		t.Fatalf("the output has the shape %v and the loss %v; %v", m.Y.Shape, m.Loss.Shape, err)
	}
	cost.Of(d)
}

func FuzzDescription(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(string(randnet.Options{MaxNodes: 2, MaxWidth: 5}.New(seed).Source))
	}
	f.Fuzz(requireLowers)
}

func FuzzFormula(f *testing.F) {
	for text := range formulas {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		requireLowers(t, `
			input = [{ name = "v", size = 3 }, { name = "m", shape = [2, 3] }, { name = "ids", size = 2 }]
			node.y = { kind = "formula", params.t.shape = [2, 2, 2], value = "`+text+`" }`)
	})
}
